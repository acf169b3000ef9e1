"""The distribution program: the worst error of a majority vote, given the vote patterns and caps on the errors.

The adversary starts from the vote's own labels and *moves* items of a pattern to another true class. Each moved item
is an error of the vote. Patterns that differ only by the names of their classes are one pattern to the program, and
the classes that nobody voted for are one move.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from wsui.analysis.voting import decide
from wsui.methods.subsets.solver import Solver, entries_of
from wsui.methods.subsets.statistics import PatternCounts


@dataclass(frozen=True, eq=False)
class WorstLabeling:
    """The vote's worst error, and per pattern the vote's label and the share of its items on which that is wrong."""

    value: float
    labels: np.ndarray
    wrong: np.ndarray


class Distribution:
    """The program for one subset.

    ``sizes`` counts the items of each merged pattern. Each move has its ``pattern``, and a ``spread``: how many classes
    it stands for. ``added_errors``, sources x moves, is what moving an item adds to a source's wrong votes, and
    ``room`` is how many more each source may have.

    >>> votes, sizes = np.array([[0, 0, 0], [0, 0, 1]]), np.array([70.0, 30.0])
    >>> Distribution(PatternCounts(votes, sizes, np.array([0.1, 0.2, 0.3]), np.arange(2))).worst_labeling().value
    0.1
    """

    def __init__(self, patterns: PatternCounts, solver: Solver | None = None) -> None:
        self._solver = solver or Solver()
        counts, self._labels, shapes = _shapes(patterns)
        _, example, self._group = np.unique(shapes, return_index=True, return_inverse=True)
        self.sizes = np.bincount(self._group, patterns.sizes)
        votes, counts, labels = patterns.votes[example], counts[example], self._labels[example]

        rival, unvoted = counts > 0, counts == 0
        rival[np.arange(len(labels)), labels] = unvoted[np.arange(len(labels)), labels] = False
        spare = np.flatnonzero(unvoted.any(axis=1))
        rival[spare, unvoted[spare].argmax(axis=1)] = True
        self.pattern, target = np.nonzero(rival)
        self.spread = np.where(counts[self.pattern, target] > 0, 1, unvoted.sum(axis=1)[self.pattern])

        agrees = votes == labels[:, None]
        self.added_errors = (agrees[self.pattern].astype(np.int8) - (votes[self.pattern] == target[:, None])).T
        self.room = patterns.allowed - self.sizes @ ((votes >= 0) & ~agrees)

    def worst_labeling(self) -> WorstLabeling | None:
        """The labeling on which the vote does worst, or None where no labeling respects the error rates."""
        moves, blocks, high = len(self.pattern), [entries_of(self.added_errors)], self.room
        if moves > len(self.sizes):
            blocks.append((len(high) + self.pattern, np.arange(moves), np.ones(moves)))
            high = np.r_[high, self.sizes]
        moved = self._solver.load(np.ones(moves), self.sizes[self.pattern], blocks, high).maximum()
        if moved is None:
            return None
        wrong = np.bincount(self.pattern, self._solver.solution, len(self.sizes)) / self.sizes
        return WorstLabeling(min(max(moved / float(self.sizes.sum()), 0.0), 1.0), self._labels, wrong[self._group])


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
