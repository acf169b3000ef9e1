"""The distribution program: the worst error of a majority vote, given the vote patterns and caps on the errors.

The adversary starts from the vote's own labels and *moves* items of a pattern to another true class. Each moved item
is an error of the vote. Patterns that differ only by the names of their classes are one pattern to the program, and
the classes that nobody voted for are one move.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from wsui.analysis.voting import decide
from wsui.methods.subsets.solver import Entries, Solver, entries_of
from wsui.methods.subsets.statistics import PatternCounts


@dataclass(frozen=True, eq=False)
class WorstLabeling:
    """The adversary's labeling. Per pattern of the patterns: the vote's label and the share of its items made wrong."""

    value: float
    labels: np.ndarray
    turned: np.ndarray


class Distribution:
    """The program for one subset.

    >>> votes, sizes = np.array([[0, 0, 0], [0, 0, 1]]), np.array([70.0, 30.0])
    >>> Distribution(PatternCounts(votes, sizes, np.array([0.1, 0.2, 0.3]), np.arange(2))).attack().value
    0.1
    """

    def __init__(self, patterns: PatternCounts, solver: Solver | None = None) -> None:
        self._solver = solver or Solver()
        counts, self._labels, shapes = _shapes(patterns)
        _, example, self._group = np.unique(shapes, return_index=True, return_inverse=True)
        self._sizes = np.bincount(self._group, patterns.sizes)
        votes, counts, labels = patterns.votes[example], counts[example], self._labels[example]

        rival, unvoted = counts > 0, counts == 0
        rival[np.arange(len(labels)), labels] = unvoted[np.arange(len(labels)), labels] = False
        spare = np.flatnonzero(unvoted.any(axis=1))
        rival[spare, unvoted[spare].argmax(axis=1)] = True
        self._pattern, target = np.nonzero(rival)
        self.moves = len(target)
        self._spread = np.where(counts[self._pattern, target] > 0, 1, unvoted.sum(axis=1)[self._pattern])

        agrees = votes == labels[:, None]
        self._errors = entries_of((agrees[self._pattern].astype(np.int8) - (votes[self._pattern] == target[:, None])).T)
        self._room = patterns.allowed - self._sizes @ ((votes >= 0) & ~agrees)

    def attack(self) -> WorstLabeling | None:
        """The labeling on which the vote does worst, or None where no labeling respects the error rates."""
        moves, blocks, high = self.moves, [self._errors], self._room
        if moves > len(self._sizes):
            blocks.append((len(high) + self._pattern, np.arange(moves), np.ones(moves)))
            high = np.r_[high, self._sizes]
        moved = self._solver.load(np.ones(moves), self._sizes[self._pattern], blocks, high).maximum()
        if moved is None:
            return None
        turned = np.bincount(self._pattern, self._solver.solution, len(self._sizes)) / self._sizes
        return WorstLabeling(self._share(moved), self._labels, turned[self._group])

    def floor(self) -> float | None:
        """The lowest worst case that any rule can have: at best it is right on each pattern's largest class."""
        sources, moves, patterns = len(self._room), self.moves, len(self._sizes)
        move, pattern = np.arange(moves), np.arange(patterns)
        # A further variable per pattern holds its errors: at most the moved items, and at most those not in one class.
        blocks: list[Entries] = [
            self._errors,
            (sources + self._pattern, move, np.ones(moves)),
            (sources + patterns + self._pattern, move, -np.ones(moves)),
            (sources + patterns + pattern, moves + pattern, np.ones(patterns)),
            (sources + 2 * patterns + move, move, 1 / self._spread),
            (sources + 2 * patterns + move, moves + self._pattern, np.ones(moves)),
        ]
        high = np.r_[self._room, self._sizes, np.zeros(patterns), self._sizes[self._pattern]]
        gain, most = np.r_[np.zeros(moves), np.ones(patterns)], np.r_[self._sizes[self._pattern], self._sizes]
        errors = self._solver.load(gain, most, blocks, high).maximum()
        return None if errors is None else self._share(errors)

    def _share(self, items: float) -> float:
        return min(max(items / float(self._sizes.sum()), 0.0), 1.0)


def _shapes(patterns: PatternCounts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per pattern: the votes per class, the label, and a hash of who agrees with whom and with the label."""
    (n_patterns, sources), width = patterns.votes.shape, len(patterns.order) + 1
    cells = (np.arange(n_patterns)[:, None] * width + patterns.votes + 1).ravel()
    counts = np.bincount(cells, minlength=n_patterns * width).reshape(n_patterns, width)[:, 1:]
    labels = decide(counts, patterns.order)
    voters = np.zeros(n_patterns * width, np.uint64)  # For each class, a hash of the set of sources that vote for it.
    np.add.at(voters, cells, np.tile(_keys(sources), n_patterns))
    voters = voters.reshape(n_patterns, width)[:, 1:]
    mixed = (voters ^ (voters >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return counts, labels, (mixed ^ (mixed >> np.uint64(32))).sum(axis=1) + voters[np.arange(n_patterns), labels]


@cache
def _keys(sources: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 2**64, sources, dtype=np.uint64)
