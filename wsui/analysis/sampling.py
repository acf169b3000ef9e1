"""From the errors in a random sample to a limit on the errors among the items that were not drawn.

Both limits are for sampling without replacement. They take the logarithm of the failure probability, which a union
over many subsets makes too small for a float.
"""

from bisect import bisect_left
from functools import lru_cache
from math import lgamma

import numpy as np
from scipy.special import gammaln

_RATIOS = np.array([0.02, 0.15, 0.3, 0.45, 0.58, 0.7, 0.8, 0.88, 0.94])
_LOG_STAKES = np.log([0.14, 0.14, 0.16, 0.16, 0.14, 0.11, 0.08, 0.04, 0.03])


@lru_cache(maxsize=4096)
def most_errors(errors: int, drawn: int, rest: int, log_alpha: float) -> int:
    """The exact hypergeometric limit on the errors among ``rest`` items, where ``drawn`` was fixed beforehand.

    >>> most_errors(errors=5, drawn=100, rest=1000, log_alpha=np.log(0.05))
    104
    """
    total = drawn + rest
    seen = np.arange(errors + 1)
    orders = lgamma(drawn + 1) - gammaln(seen + 1) - gammaln(drawn - seen + 1)
    orders += lgamma(rest + 1) - lgamma(total + 1)

    def refuted(unseen: int) -> bool:
        wrong = errors + unseen
        terms = orders - gammaln(wrong - seen + 1) - gammaln(rest - wrong + seen + 1)
        return bool(np.logaddexp.reduce(terms) + lgamma(wrong + 1) + lgamma(total - wrong + 1) <= log_alpha)

    return bisect_left(range(1, rest + 1), True, key=refuted)


@lru_cache(maxsize=4096)
def most_errors_anytime(errors: int, drawn: int, rest: int, log_alpha: float) -> int:
    """A limit that holds at every sample size at once, so the drawing may stop for any reason.

    Against each supposed number of errors, bet that the next draw is wrong only ``r`` times as often as supposed, with
    the stake spread over several ``r``. If the supposition is true the wealth is a martingale, and by Ville's
    inequality it ever reaches 1 / alpha with probability at most alpha. The wealth is least when the errors come
    first, and that order gives the closed form.

    >>> most_errors_anytime(errors=5, drawn=100, rest=1000, log_alpha=np.log(0.05))
    139
    """
    right = drawn - errors
    after_errors = _LOG_STAKES + errors * np.log(_RATIOS)

    def refuted(unseen: int) -> bool:
        gains = gammaln(rest + right + 1 - _RATIOS * unseen) - gammaln(rest + 1 - _RATIOS * unseen)
        odds = lgamma(rest + right + 1 - unseen) - lgamma(rest + 1 - unseen)
        return bool(np.logaddexp.reduce(after_errors + gains) - odds >= -log_alpha)

    return bisect_left(range(1, rest + 1), True, key=refuted)
