"""Votes in the form that probabilistic label models compute on: distinct rows, each standing for some items."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.data.votes import Votes, row_blocks

ENOUGH_VOTES = 300_000
ENOUGH_VOTES_PER_CELL = 200
"""Estimates gain nothing from more votes than both of these; a cell is an entry of a source's confusion matrix."""
RULE_VOTES = 20
CELLS_AT_ONCE = 2**22
"""The most cells of a temporary rows x classes table."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of votes, each of which stands for ``sizes`` items.

    ``mass`` is rows x (sources * classes): 1, or a soft vote's probability, where a source votes for a class.
    """

    mass: sp.csr_array
    sizes: np.ndarray
    n_classes: int

    @classmethod
    def of(cls, votes: Votes, sizes: np.ndarray | None = None, soft: bool = False) -> Rows:
        """A row for each row of ``votes``. A soft vote goes to its likeliest class unless ``soft`` keeps it."""
        mass = votes.mass if soft else votes.one_hot
        exact = sp.csr_array((mass.data.astype(float, copy=False), mass.indices, mass.indptr), shape=mass.shape)
        return cls(exact, np.ones(mass.shape[0]) if sizes is None else sizes.astype(float), votes.n_classes)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def n_sources(self) -> int:
        return self.mass.shape[1] // self.n_classes

    def take(self, rows: np.ndarray | slice) -> Rows:
        """Some of the rows."""
        if not isinstance(rows, slice) or rows.step:
            return Rows(self.mass[rows], self.sizes[rows], self.n_classes)
        # A view of the same memory. SciPy's slicing and its constructor would both copy.
        first, end, _ = rows.indices(len(self))
        starts, part = self.mass.indptr[first : end + 1], sp.csr_array((end - first, self.mass.shape[1]))
        cast = slice(starts[0], starts[-1])
        part.data, part.indices, part.indptr = self.mass.data[cast], self.mass.indices[cast], starts - starts[0]
        return Rows(part, self.sizes[rows], self.n_classes)

    @cached_property
    def by_column(self) -> sp.csc_array:
        """``mass`` transposed."""
        return self.mass.T

    @cached_property
    def by_class(self) -> sp.csc_array:
        """(Rows * classes) x sources: the same votes, with the class moved from the column to the row."""
        sources, places = np.divmod(self.mass.indices, self.n_classes)
        places += np.repeat(np.arange(len(self), dtype=places.dtype) * self.n_classes, np.diff(self.mass.indptr))
        return sp.csc_array((self.mass.data, (places, sources)), shape=(len(self) * self.n_classes, self.n_sources))

    @cached_property
    def _by_class_transposed(self) -> sp.csr_array:
        return self.by_class.T

    @property
    def _too_large_to_copy(self) -> bool:
        """With few classes, a second copy of so many votes costs more than it saves."""
        return self.n_classes <= 8 and self.mass.nnz > 500_000

    def weighted_votes(self, weights: np.ndarray) -> np.ndarray:
        """Rows x classes: the summed ``weights`` of the sources that vote for each class."""
        if self._too_large_to_copy:
            return self.mass @ np.kron(weights[:, None], np.eye(self.n_classes))
        return (self.by_class @ weights).reshape(len(self), self.n_classes)

    def source_scores(self, scores: np.ndarray) -> np.ndarray:
        """Per source: the summed ``scores`` (rows x classes) of the classes that it votes for."""
        if self._too_large_to_copy:
            return np.einsum("skk->s", (self.by_column @ scores).reshape(-1, self.n_classes, self.n_classes))
        return self._by_class_transposed @ scores.ravel()

    @cached_property
    def totals(self) -> np.ndarray:
        """Sources x classes: the votes cast, over all items."""
        return (self.by_column @ self.sizes).reshape(-1, self.n_classes)

    @cached_property
    def rules(self) -> np.ndarray:
        """Which sources are rules: they vote for one class only, and not just for lack of votes."""
        cast, one_class = self.totals.sum(axis=1), np.count_nonzero(self.totals, axis=1) == 1
        return one_class & ((cast >= RULE_VOTES) | (cast[one_class].sum() > cast.sum() / 2))

    @cached_property
    def hashes(self) -> np.ndarray:
        """A number per row that looks random, and that no order of the items or the sources changes.

        A column of ``mass`` is hashed from its class and from the totals of the columns that it occurs with, never from
        its position. A row's hash is the sum of its columns' hashes.
        """
        salt = np.tile(np.sqrt(np.arange(self.n_classes) + 2), self.n_sources)
        co_votes = self.by_column @ (self.sizes * (self.mass @ np.round(np.sin(self.totals.ravel().round(2)) * 99)))
        return self.mass @ np.round(np.sin(co_votes.round(2) * salt) * 2**30)

    def sample(self) -> tuple[Rows, np.ndarray]:
        """Enough rows to estimate the sources from, resized to stand for all the items; and which they are.

        With very many classes, memory limits them to about what shows each source's accuracy.
        """
        enough = max(ENOUGH_VOTES, ENOUGH_VOTES_PER_CELL * self.mass.shape[1] * self.n_classes)
        affordable = self.mass.nnz * 4 * CELLS_AT_ONCE // max(len(self) * self.n_classes, 1)
        enough = min(enough, max(affordable, ENOUGH_VOTES_PER_CELL * self.n_sources))
        if self.mass.nnz <= enough:
            return self, np.arange(len(self))
        chosen, sizes = systematic(self.hashes, self.sizes, 1 + len(self) * enough // self.mass.nnz)
        return Rows(self.mass[chosen], sizes, self.n_classes), chosen


def distinct_rows(data: Dataset) -> tuple[Rows, np.ndarray]:
    """The dataset's distinct rows of hard votes, and each item's row."""

    def find() -> tuple[Rows, np.ndarray]:
        patterns = data.votes.patterns
        return Rows.of(patterns.votes, patterns.sizes), patterns.of_item

    return data.memo("distinct rows", find)


def gold_counts(data: Dataset, of_item: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have gold items, and how many of each class they have."""
    rows, row_of = np.unique(of_item[data.gold_items], return_inverse=True)
    counts = np.zeros((len(rows), len(data.classes)))
    np.add.at(counts, (row_of, data.gold[data.gold_items]), 1)
    return rows, counts


def systematic(keys: np.ndarray, sizes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """At most ``count`` rows, evenly spaced in the order of ``keys`` by their ``sizes``; and what each stands for.

    >>> [part.tolist() for part in systematic(np.array([3, 2, 1, 0]), np.array([5.0, 1, 1, 1]), 2)]
    [[2, 0], [4.0, 4.0]]
    """
    order = np.argsort(keys)
    if len(order) <= count:
        return order, sizes[order]
    ends = np.cumsum(sizes[order])
    step = ends[-1] / count
    hit, times = np.unique(np.searchsorted(ends, (np.arange(count) + 0.5) * step), return_counts=True)
    return order[hit], times * step


def cell_blocks(n_rows: int, n_classes: int, small: bool = False) -> list[slice]:
    """Slices that cover the rows of a table. ``small`` ones suit long chains of arithmetic, as memory is reused."""
    return row_blocks(n_rows, max(CELLS_AT_ONCE // (8 if small else 1) // n_classes, 1))


def row_sums(values: np.ndarray) -> np.ndarray:
    """The sums as a column. Several times quicker than ``sum(axis=1)`` on a few classes."""
    return (values @ np.ones(values.shape[1]))[:, None]


def below_top(logits: np.ndarray) -> np.ndarray:
    """The logits less the largest in each row. With few classes, column by column is much quicker."""
    return logits - (logits.max(axis=1) if logits.shape[1] > 8 else reduce(np.maximum, logits.T))[:, None]


def probabilities(logits: np.ndarray) -> np.ndarray:
    """The softmax of each row."""
    proba = below_top(logits)
    np.exp(proba, out=proba)
    proba /= row_sums(proba)
    return proba
