"""One step of a search: the plug-in value of a subset with each pair of further sources.

A step gives infinity for a pair that is infeasible, or that is proved to do no better than the ceiling. Sources are
numbered as in the shortlist. ``work`` counts the arithmetic done, in units of about a microsecond, so that a search
can be limited in a way that gives the same result on every machine.
"""

import numpy as np

from wsui.methods.subsets import closed_form, lower_bounds, pairwise
from wsui.methods.subsets.distribution import Distribution
from wsui.methods.subsets.screen import plausible_pairs
from wsui.methods.subsets.solver import Solver
from wsui.methods.subsets.statistics import PatternCounts
from wsui.methods.subsets.two_classes import TwoClassPrograms

EPSILON = 1e-9
FEW = 8
"""So few programs are solved sooner one by one than in bulk."""


def grown(members: tuple[int, ...], allowed: np.ndarray) -> np.ndarray:
    """A row for the members with each further pair that ``allowed``, sources x sources, admits."""
    (first, second), free = np.nonzero(allowed), np.ones(len(allowed), bool)
    free[list(members)] = False
    kept = (first < second) & free[first] & free[second]
    subsets = np.empty((np.count_nonzero(kept), len(members) + 2), np.intp)
    subsets[:, :-2], subsets[:, -2], subsets[:, -1] = members, first[kept], second[kept]
    return subsets


class PairwiseStep:
    """Screens out the infeasible pairs, then those that are provably worse than the ceiling, and solves the rest."""

    def __init__(self, rates: np.ndarray, differ: np.ndarray) -> None:
        self._rates, self._differ, self.work = rates, differ, 0.0
        self._programs: dict[int, pairwise.Pairwise] = {}
        self._correlation = np.ones((len(differ) + 1,) * 2)
        self._correlation[1:, 1:] = 1 - 2 * differ
        self._correlation[0, 1:] = self._correlation[1:, 0] = 1 - 2 * rates

    def __call__(self, members: tuple[int, ...], ceiling: float) -> tuple[np.ndarray, np.ndarray]:
        subsets, size = grown(members, plausible_pairs(self._correlation, members)), len(members) + 2
        totals = pairwise.moments(self._rates, self._differ, subsets)
        if size in closed_form.VERTICES:
            return subsets, closed_form.values(size, totals)
        values, doubtful = np.full(len(subsets), np.inf), np.ones(len(subsets), bool)
        if len(subsets) > FEW and ceiling < 1:
            doubtful = ~lower_bounds.exceed(size, totals, ceiling)
            self.work += len(subsets) * 2**size / 3
        values[doubtful] = [self._value(size, row) for row in totals[doubtful]]
        return subsets, values

    def _value(self, size: int, totals: np.ndarray) -> float:
        if size not in self._programs:
            self._programs[size] = pairwise.Pairwise(size)
        self.work += 1.4 * 2**size
        value = self._programs[size].value(totals)
        return np.inf if value is None else value


class DistributionStep:
    """Solves two-class programs in bulk, and others one by one until a lower bound rules the rest out."""

    def __init__(self, patterns: PatternCounts) -> None:
        self._patterns, self._solver, self.work = patterns, Solver(), 0.0
        self._known: dict[frozenset[int], float] = {}
        self._compatible = patterns.conflicts() <= patterns.allowed[:, None] + patterns.allowed + EPSILON

    def __call__(self, members: tuple[int, ...], ceiling: float) -> tuple[np.ndarray, np.ndarray]:
        free, unvoted = self._compatible[list(members)].all(axis=0), self._unvoted(members)
        subsets = grown(members, self._compatible & free & free[:, None] & (unvoted <= ceiling + EPSILON))
        least, values = unvoted[subsets[:, -2], subsets[:, -1]], np.full(len(subsets), np.nan)
        if len(self._patterns.order) == 2 and len(subsets) > FEW:
            programs = TwoClassPrograms(self._patterns, subsets)
            values, self.work = programs.values(), self.work + programs.work
        unsolved = np.flatnonzero(np.isnan(values))
        for row in unsolved[np.argsort(least[unsolved], kind="stable")]:
            values[row] = self._value(subsets[row].tolist()) if least[row] <= ceiling + EPSILON else np.inf
            ceiling = min(ceiling, values[row])
        return subsets, values

    def _unvoted(self, members: tuple[int, ...]) -> np.ndarray:
        """For each further pair: the share of the items with no vote, all of which the adversary takes."""
        patterns = self._patterns
        left = (patterns.votes[:, members] < 0).all(axis=1)
        silent = patterns.votes[left] < 0
        return (silent.T * patterns.sizes[left]) @ silent / patterns.sizes.sum()

    def _value(self, subset: list[int]) -> float:
        if (key := frozenset(subset)) not in self._known:
            program = Distribution(self._patterns.of(subset), self._solver)
            worst = program.worst_labeling()
            self._known[key] = np.inf if worst is None else worst.value
            cells = len(self._patterns.sizes) * (len(subset) + len(self._patterns.order))
            self.work += 400 + cells / 50 + 3 * len(program.pattern)
        return self._known[key]
