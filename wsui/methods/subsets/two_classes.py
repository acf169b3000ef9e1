"""The two-class distribution programs of a subset with each of many further pairs, set up for the bulk simplex."""

from itertools import product

import numpy as np

from wsui.methods.subsets import bulk
from wsui.methods.subsets.statistics import PatternCounts


class TwoClassPrograms:
    """For rows of ``subsets`` of an odd size that differ only in their last two members.

    All of them share one matrix, with a column per vote pattern. Only the patterns' sizes and the caps differ.
    """

    def __init__(self, counted: PatternCounts, subsets: np.ndarray) -> None:
        signs = (counted.votes == counted.order[0]).view(np.int8) - (counted.votes == counted.order[1]).view(np.int8)
        if signs.all():
            signs = signs * signs[:, subsets[0, :1]]  # Without ties, a pattern and its opposite are one to the program.
        patterns, self._sizes = _patterns(signs, counted.sizes, subsets)
        self._agrees = patterns * np.where(patterns.sum(axis=1) >= 0, 1.0, -1.0)[:, None]
        self._room = counted.allowed[subsets] - self._sizes @ (self._agrees < 0)
        self._items = counted.sizes.sum()
        self.work = self._sizes.size * subsets.shape[1] / 16

    def values(self) -> np.ndarray:
        """The worst error of each vote. Infinity where infeasible, and NaN where it is left to the solver."""
        return bulk.maxima(self._agrees.T, self._sizes, self._room) / self._items


def _patterns(signs: np.ndarray, sizes: np.ndarray, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The patterns that occur, and subsets x patterns: their sizes.

    Within each pattern of the shared members, one matrix product counts the joint votes of every further pair.
    """
    members, levels = subsets[0, :-2], [1, -1] if signs.all() else [1, -1, 0]
    codes = (signs[:, members] + 1) @ 3 ** np.arange(len(members))
    order = np.argsort(codes)
    starts = np.unique(codes[order], return_index=True)[1]
    marks = np.hstack([signs[order] == level for level in levels]).astype(np.float32)
    weighted = marks * sizes[order, None].astype(np.float32)

    tails, shift = np.array(list(product(levels, repeat=2))), np.arange(len(levels))[:, None] * signs.shape[1]
    cells = ((shift + subsets[:, -2])[:, None] * marks.shape[1] + shift + subsets[:, -1]).reshape(len(tails), -1)
    groups = zip(np.split(weighted, starts[1:]), np.split(marks, starts[1:]), strict=True)
    counts = np.vstack([(left.T @ right).ravel()[cells] for left, right in groups])
    heads = np.repeat(signs[order[starts]][:, members], len(tails), axis=0)
    used = counts.any(axis=1)
    return np.hstack([heads, np.tile(tails, (len(starts), 1))])[used], counts[used].T.astype(float, order="C")
