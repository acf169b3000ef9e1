"""Rules out, in bulk, the subsets whose pairwise program is infeasible.

The truth and the sources are signs. A sum of them with whole weights of odd total is odd, so its mean square is at
least 1. For up to five sources these *hypermetric* inequalities decide feasibility; for more they nearly do.
Without this, searches of AwA2 tasks take up to 15 times as long.
"""

from functools import cache
from itertools import product

import numpy as np

TOLERANCE = 1e-9


def plausible_pairs(correlation: np.ndarray, members: tuple[int, ...]) -> np.ndarray:
    """Sources x sources: the pairs that can join the members. In ``correlation`` the truth comes before the sources."""
    known = np.r_[0, np.add(members, 1)]
    inner, outer = correlation[np.ix_(known, known)], correlation[known, 1:]
    odd, even = _weights(len(known))
    fits = (_squares(even, inner) + 2 * even @ outer).min(axis=0) >= -TOLERANCE
    fits[list(members)] = False
    free = np.flatnonzero(fits)
    outer, between = outer[:, free], correlation[np.ix_(free + 1, free + 1)]

    # The first of the pair has the weight 1, or with five sources also 2, and the second has 1 or -1.
    families = [(odd, 1), *([(even[(np.abs(even) == 1).all(axis=1)], 2)] if len(known) == 4 else [])]
    slack = np.full(between.shape, np.inf)
    for (weights, first), second in product(families, (1, -1)):
        cross = 2 * weights @ outer
        base = _squares(weights, inner) + first * cross + first**2
        least = (base[:, :, None] + second * cross[:, None, :]).min(axis=0)
        slack = np.minimum(slack, least + 2 * first * second * between)
    allowed = np.zeros((len(fits),) * 2, bool)
    allowed[np.ix_(free, free)] = np.minimum(slack, slack.T) >= -TOLERANCE
    return allowed


@cache
def _weights(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of small weights with an odd total, and with an even one. Long vectors have three weights at most."""
    weights = np.array(list(product((-1.0, 0.0, 1.0), repeat=count)))
    if count == 4:
        ones = weights[(weights != 0).all(axis=1)]
        weights = np.vstack([weights, *(ones * (1 + place) for place in np.eye(count))])
    weights = weights[np.count_nonzero(weights, axis=1) <= (count if count < 8 else 3)]
    odd = weights.sum(axis=1) % 2 == 1
    return weights[odd], weights[~odd]


def _squares(weights: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    return ((weights @ correlation) * weights).sum(axis=1, keepdims=True)
