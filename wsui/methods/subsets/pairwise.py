"""The pairwise program: the worst error of a majority vote, given each source's error and each pair's disagreement.

Its variables are the masses of the 2^k ways in which k sources can be right and wrong on an item. The error rates
and disagreements fix how often each source, and each pair, is wrong: these *moments* are the right-hand side.
"""

from functools import cache

import numpy as np

from wsui.methods.subsets.solver import Solver, entries_of

MOST_SOURCES = 11
SCALE = 1e3
"""Masses are scaled up, so that the solver's absolute tolerance is far below one item's share."""


@cache
def outcomes(size: int) -> np.ndarray:
    """2^size x size: 1 where a source is wrong."""
    return (np.arange(2**size)[:, None] >> np.arange(size)[::-1]) & 1


@cache
def pairs(size: int) -> tuple[np.ndarray, ...]:
    """Both members of every pair, in the order of the moments."""
    return np.triu_indices(size, 1)


@cache
def outcome_moments(size: int) -> np.ndarray:
    """The program's matrix, with a row per moment and a column per outcome."""
    wrong, (first, second) = outcomes(size), pairs(size)
    return np.vstack([np.ones(2**size), wrong.T, (wrong[:, first] * wrong[:, second]).T])


def vote_fails(size: int) -> np.ndarray:
    """Per outcome: whether the vote is wrong. The program knows no classes, so a tie counts as wrong."""
    return 2 * outcomes(size).sum(axis=1) >= size


def moments(rates: np.ndarray, differ: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """A right-hand side per row of ``subsets``: 1, the error rates, and how often each pair is wrong together."""
    first, second = pairs(subsets.shape[1])
    together = (rates[:, None] + rates - differ) / 2
    return np.column_stack([np.ones(len(subsets)), rates[subsets], together[subsets[:, first], subsets[:, second]]])


class Pairwise:
    """The program for one size. Only the right-hand side changes between subsets, so each solve starts warm.

    >>> rates, differ = np.full(3, 0.2), 0.3 * (1 - np.eye(3))
    >>> round(Pairwise(3).value(moments(rates, differ, np.array([[0, 1, 2]]))[0]), 6)
    0.15
    """

    def __init__(self, size: int) -> None:
        matrix, gain = outcome_moments(size), vote_fails(size).astype(float)
        self._solver = Solver().load(gain, np.full(len(gain), np.inf), [entries_of(matrix)], np.zeros(len(matrix)))

    def value(self, totals: np.ndarray) -> float | None:
        """The worst error at these moments, or None where no labeling has them."""
        self._solver.require(SCALE * totals)
        value = self._solver.maximum()
        return None if value is None else min(max(value / SCALE, 0.0), 1.0)

    @property
    def masses(self) -> np.ndarray:
        """The adversary's share of the items for each outcome, at the last value."""
        return self._solver.solution / SCALE
