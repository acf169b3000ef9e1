"""One step of a search: the plug-in value of a subset with each pair of further sources.

A step gives infinity for a pair that is infeasible, or that is proved to do no better than the ceiling. Sources are
columns of the tally.
"""

from functools import cache
from itertools import product

import numpy as np

from wsui.methods.subsets import bulk, closed_form, pairwise
from wsui.methods.subsets.distribution import Distribution
from wsui.methods.subsets.solver import Solver
from wsui.methods.subsets.tally import Tally

EPSILON = 1e-9
FEW = 8
"""So few programs are solved sooner one by one than in bulk."""


def grown(members: tuple[int, ...], compatible: np.ndarray) -> np.ndarray:
    """A row for the members with each further pair, where ``compatible`` allows every two of them."""
    free = compatible[list(members)].all(axis=0)
    free[list(members)] = False
    return _with_pairs(members, compatible & free & free[:, None])


class PairwiseStep:
    """Screens out the infeasible pairs, bounds the rest from below, and solves what is left."""

    def __init__(self, tally: Tally, differ: np.ndarray) -> None:
        self._tally, self._differ = tally, differ
        self._programs: dict[int, pairwise.Pairwise] = {}
        self._correlation = np.ones((len(differ) + 1,) * 2)
        self._correlation[1:, 1:] = 1 - 2 * differ
        self._correlation[0, 1:] = self._correlation[1:, 0] = 1 - 2 * tally.rates

    def __call__(self, members: tuple[int, ...], ceiling: float) -> tuple[np.ndarray, np.ndarray]:
        subsets, size = _with_pairs(members, self._plausible(members)), len(members) + 2
        totals = pairwise.moments(self._tally.rates, self._differ, subsets)
        if size in closed_form.VERTICES:
            return subsets, closed_form.values(size, totals)
        least = np.zeros(len(subsets))
        if len(subsets) > FEW and not self._tally.sampled:
            # A labeling of the real items with exactly these error rates is a feasible point of the pairwise program.
            least = np.nan_to_num(two_class_values(self._tally, subsets, exact=True), posinf=0)
        values = np.full(len(subsets), np.inf)
        for row in np.argsort(least, kind="stable"):
            if least[row] > ceiling + EPSILON:
                break
            if size not in self._programs:
                self._programs[size] = pairwise.Pairwise(size)
            if (value := self._programs[size].value(totals[row])) is not None:
                values[row], ceiling = value, min(ceiling, value)
        return subsets, values

    def _plausible(self, members: tuple[int, ...]) -> np.ndarray:
        """Sources x sources: the further pairs that break no hypermetric inequality.

        The truth and the sources are signs. A sum of them with whole weights of odd total is odd, so its mean square
        is at least 1. For up to five sources these inequalities decide feasibility; for more they nearly do.
        """
        known, allowed = np.r_[0, np.add(members, 1)], np.zeros(self._differ.shape, bool)
        inner, outer = self._correlation[np.ix_(known, known)], self._correlation[known, 1:]
        odd, even = _weights(len(known))
        fits = (_squares(even, inner) + 2 * even @ outer).min(axis=0) >= -EPSILON
        fits[list(members)] = False
        free = np.flatnonzero(fits)
        outer, between = outer[:, free], self._correlation[np.ix_(free + 1, free + 1)]
        lowest = np.full(between.shape, np.inf)
        for weights, first in [(odd, 1), *([(even[(np.abs(even) == 1).all(axis=1)], 2)] if len(known) == 4 else [])]:
            cross = 2 * weights @ outer
            base = _squares(weights, inner) + first * cross + first**2
            for sign in (1, -1):
                lowest = np.minimum(lowest, _min_plus(base, sign * cross) + 2 * first * sign * between)
        allowed[np.ix_(free, free)] = np.minimum(lowest, lowest.T) >= -EPSILON
        return allowed


class DistributionStep:
    """Solves two-class programs in bulk, and others one by one until a lower bound rules the rest out."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._solver = tally, Solver()
        self._known: dict[frozenset[int], float] = {}
        allowed = tally.allowed
        self._compatible = tally.conflicts() <= allowed[:, None] + allowed + EPSILON

    def __call__(self, members: tuple[int, ...], ceiling: float) -> tuple[np.ndarray, np.ndarray]:
        tally, subsets = self._tally, grown(members, self._compatible)
        least = self._unvoted(members)[subsets[:, -2], subsets[:, -1]]
        subsets, least = subsets[least <= ceiling + EPSILON], least[least <= ceiling + EPSILON]
        in_bulk = len(tally.order) == 2 and len(subsets) > FEW
        values = two_class_values(tally, subsets) if in_bulk else np.full(len(subsets), np.nan)
        unsolved = np.flatnonzero(np.isnan(values))
        for row in unsolved[np.argsort(least[unsolved], kind="stable")]:
            values[row] = self._value(subsets[row].tolist()) if least[row] <= ceiling + EPSILON else np.inf
            ceiling = min(ceiling, values[row])
        return subsets, values

    def _unvoted(self, members: tuple[int, ...]) -> np.ndarray:
        """For each further pair: the share of the items with no vote, all of which the adversary takes."""
        tally = self._tally
        left = (tally.votes[:, members] < 0).all(axis=1)
        silent = tally.votes[left] < 0
        return (silent.T * tally.sizes[left]) @ silent / tally.sizes.sum()

    def _value(self, subset: list[int]) -> float:
        if (key := frozenset(subset)) not in self._known:
            attack = Distribution(self._tally.of(subset), self._solver).attack()
            self._known[key] = np.inf if attack is None else attack.value
        return self._known[key]


def two_class_values(tally: Tally, subsets: np.ndarray, exact: bool = False) -> np.ndarray:
    """The distribution program of odd subsets that differ only in their last two members. See ``bulk.maxima``."""
    first, second, members = subsets[:, -2], subsets[:, -1], subsets[0, :-2]
    signs = (tally.votes == tally.order[0]).view(np.int8) - (tally.votes == tally.order[1]).view(np.int8)
    levels = [1, -1] if signs.all() else [1, -1, 0]
    if len(levels) == 2:
        signs = signs * signs[:, members[:1]]  # Without ties, a pattern and its opposite are one to the program.
    codes = (signs[:, members] + 1) @ 3 ** np.arange(len(members))
    order = np.argsort(codes)
    starts = np.unique(codes[order], return_index=True)[1]
    marks = np.hstack([signs[order] == level for level in levels]).astype(np.float32)
    weighted = marks * tally.sizes[order, None].astype(np.float32)
    tails, shift = np.array(list(product(levels, repeat=2))), np.arange(len(levels)) * signs.shape[1]
    cells = ((shift[:, None, None] + first) * marks.shape[1] + shift[:, None] + second).reshape(len(tails), -1)
    groups = zip(np.split(weighted, starts[1:]), np.split(marks, starts[1:]), strict=True)
    sizes = np.vstack([(left.T @ right).ravel()[cells] for left, right in groups])
    patterns = np.hstack([np.repeat(signs[order[starts]][:, members], len(tails), 0), np.tile(tails, (len(starts), 1))])

    used = sizes.any(axis=1)
    sizes, patterns = sizes[used].T.astype(float), patterns[used]
    agrees = patterns * np.where(patterns.sum(axis=1) >= 0, 1.0, -1.0)[:, None]
    room = tally.allowed[subsets] - sizes @ (agrees < 0)
    return bulk.maxima(agrees.T, sizes, room, exact) / tally.sizes.sum()


def _with_pairs(members: tuple[int, ...], allowed: np.ndarray) -> np.ndarray:
    further = np.argwhere(np.triu(allowed, 1))
    return np.hstack([np.tile(members, (len(further), 1)), further])


@cache
def _weights(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of small weights with an odd total, and with an even one."""
    weights = np.array(list(product((-1.0, 0.0, 1.0), repeat=count)))
    if count == 4:
        ones = weights[(weights != 0).all(axis=1)]
        weights = np.vstack([weights, *(ones * (1 + place) for place in np.eye(count))])
    weights = weights[np.count_nonzero(weights, axis=1) <= (count if count < 8 else 3)]
    odd = weights.sum(axis=1) % 2 == 1
    return weights[odd], weights[~odd]


def _squares(weights: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    return ((weights @ correlation) * weights).sum(axis=1, keepdims=True)


def _min_plus(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left[:, :, None] + right[:, None, :]).min(axis=0)
