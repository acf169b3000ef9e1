"""From the errors in a random sample to a limit on the errors among the items that were not drawn.

Both limits are for sampling without replacement. They take the logarithm of the failure probability, which a union
over many subsets makes too small for a float.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from math import lgamma, log

import numpy as np
from scipy.special import gammaln


@lru_cache(maxsize=4096)
def most_errors(errors: int, drawn: int, rest: int, log_alpha: float) -> int:
    """The exact hypergeometric limit on the errors among ``rest`` items, where ``drawn`` was fixed beforehand.

    >>> most_errors(errors=5, drawn=100, rest=1000, log_alpha=np.log(0.05))
    104
    """
    log_chances = log_hypergeometric(np.arange(errors + 1), drawn, rest)
    return _largest_plausible(rest, lambda unseen: np.logaddexp.reduce(log_chances(errors + unseen)) <= log_alpha)


@lru_cache(maxsize=4096)
def most_errors_anytime(errors: int, drawn: int, rest: int, log_alpha: float) -> int:
    """A limit that holds at every sample size at once, so the drawing may stop for any reason.

    Against a supposed total of K errors, take the mean likelihood of the draws under totals of 0 to K, over their
    likelihood under K. If K is true that ratio is a supermartingale, and by Ville's inequality it ever reaches
    1 / alpha with probability at most alpha. The sum of the likelihoods is a hypergeometric tail with one more draw.

    >>> most_errors_anytime(errors=5, drawn=100, rest=1000, log_alpha=np.log(0.05))
    138
    """
    log_chance = log_hypergeometric(np.array([errors]), drawn, rest)
    log_tail = log_hypergeometric(np.arange(errors + 1, drawn + 2), drawn + 1, rest)

    def refuted(unseen: int) -> bool:
        total = errors + unseen
        log_mean = np.logaddexp.reduce(log_tail(total + 1)) + log((drawn + rest + 1) / (drawn + 1) / (total + 1))
        return log_mean - log_chance(total)[0] >= -log_alpha

    return _largest_plausible(rest, refuted)


def log_hypergeometric(counts: np.ndarray, drawn: int, rest: int) -> Callable[[int], np.ndarray]:
    """The log probability of drawing each of ``counts`` marked items, as a function of the marked items in all."""
    total = drawn + rest
    fixed = lgamma(drawn + 1) + lgamma(rest + 1) - lgamma(total + 1) - gammaln(counts + 1) - gammaln(drawn - counts + 1)

    def given(marked: int) -> np.ndarray:
        left = marked - counts
        return fixed + lgamma(marked + 1) + lgamma(total - marked + 1) - gammaln(left + 1) - gammaln(rest - left + 1)

    return given


def _largest_plausible(rest: int, refuted: Callable[[int], bool]) -> int:
    return bisect_left(range(1, rest + 1), True, key=refuted)
