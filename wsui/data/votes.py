"""The items x sources matrix of votes, stored sparsely whether the sources are three models or a crowd."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from wsui.data.limits import check_limit

Selection = np.ndarray | Sequence[int] | slice | None
"""Positions, a mask or a slice; ``None`` takes all."""
_BLOCK = 4_096
_VOTES_AT_ONCE = 2**18
"""Few enough to stay in the processor's cache."""


def row_blocks(n_rows: int, size: int = _BLOCK) -> list[slice]:
    """Slices that cover the rows. Fresh memory for a temporary copy of a million rows costs more than the work."""
    return [slice(first, first + size) for first in range(0, n_rows, size)]


class VoteList(NamedTuple):
    """Three arrays with an entry for each vote that was cast, ordered by item."""

    item: np.ndarray
    source: np.ndarray
    label: np.ndarray


@dataclass(frozen=True, eq=False)
class Patterns:
    """Items grouped by their row of votes: ``votes`` has a row per group, and ``of_item`` names each item's group."""

    votes: Votes
    of_item: np.ndarray
    sizes: np.ndarray


@dataclass(frozen=True, eq=False)
class Votes:
    """Immutable votes. Derived forms are computed once, so never write into one.

    ``soft`` holds the items x sources x classes probabilities where sources give them (all zero to abstain). The hard
    votes are then the likeliest classes.

    >>> votes = Votes.from_dense(np.array([[0, 1, 1], [-1, -1, 0]]), n_classes=2)
    >>> votes.counts.tolist()
    [[1.0, 2.0], [1.0, 0.0]]
    >>> votes.dense(sources=[0]).tolist()
    [[0], [-1]]
    """

    _matrix: sp.csr_array
    """Class + 1, and nothing where a source abstains. No other module reads it."""
    n_classes: int
    soft: np.ndarray | None = None

    @classmethod
    def from_dense(cls, votes: np.ndarray, n_classes: int, soft: np.ndarray | None = None) -> Votes:
        """From valid class numbers, where -1 abstains."""
        blocks = row_blocks(len(votes))
        starts = np.zeros(len(votes) + 1, np.int32 if votes.size < 2**31 else np.int64)
        for block in blocks:
            starts[1:][block] = np.count_nonzero(votes[block] >= 0, axis=1)
        np.cumsum(starts, out=starts)
        columns, values = np.empty(starts[-1], starts.dtype), np.empty(starts[-1], np.int16)
        for block in blocks:
            cast = np.flatnonzero(votes[block] >= 0)
            place = slice(starts[block.start], starts[block.start] + len(cast))
            columns[place] = cast % votes.shape[1]
            np.add(votes[block].take(cast), 1, out=values[place], dtype=np.int16, casting="unsafe")
        return cls(sp.csr_array((values, columns, starts), shape=votes.shape), n_classes, soft)

    @classmethod
    def from_list(cls, votes: VoteList, shape: tuple[int, int], n_classes: int) -> Votes:
        """From votes in any order, at most one for each item and source."""
        index = np.int32 if len(votes.item) < 2**31 else np.int64
        places = (votes.item.astype(index), votes.source.astype(index))
        return cls(sp.csr_array((votes.label.astype(np.int16) + 1, places), shape=shape), n_classes)

    @classmethod
    def from_sparse(cls, votes: sp.sparray, n_classes: int, soft: np.ndarray | None = None) -> Votes:
        """From a valid array in the form of ``to_sparse``: class + 1 for each vote, and nothing to abstain."""
        return cls(sp.csr_array(votes, dtype=np.int16), n_classes, soft)

    @property
    def shape(self) -> tuple[int, int]:
        return self._matrix.shape

    @property
    def count(self) -> int:
        """How many votes there are in all."""
        return self._matrix.nnz

    @property
    def per_item(self) -> np.ndarray:
        """How many votes each item has."""
        return np.diff(self._matrix.indptr)

    @property
    def hard(self) -> Votes:
        """The same votes without their probabilities."""
        return self if self.soft is None else self._without_soft

    @cached_property
    def _without_soft(self) -> Votes:
        return Votes(self._matrix, self.n_classes)

    def to_list(self, items: Selection = None) -> VoteList:
        """The hard votes on some items, which are numbered from 0 in the order given.

        >>> [part.tolist() for part in Votes.from_dense(np.array([[0, 1], [-1, 0]]), 2).to_list([1])]
        [[0], [1], [0]]
        """
        part = self.hard.take(items)
        item = np.repeat(np.arange(part.shape[0], dtype=part._matrix.indices.dtype), part.per_item)
        return VoteList(item, part._matrix.indices, part._matrix.data - 1)

    def keep(self, kept: np.ndarray) -> Votes:
        """Only the votes that ``kept``, a mask over ``to_list()``, marks. The others become abstentions."""
        cast, soft = self.to_list(), self.soft
        if soft is not None:
            soft = soft.copy()
            soft[cast.item[~kept], cast.source[~kept]] = 0
        remaining = VoteList(*(part[kept] for part in cast))
        return Votes(Votes.from_list(remaining, self.shape, self.n_classes)._matrix, self.n_classes, soft)

    def reindexed(self, rows: np.ndarray) -> Votes:
        """The votes of these rows, where -1 gives an item on which every source abstains."""
        matrix = sp.vstack([self._matrix, sp.csr_array((1, self.shape[1]), dtype=np.int16)], format="csr")
        soft = None if self.soft is None else np.pad(self.soft, ((0, 1), (0, 0), (0, 0)))
        return Votes(matrix, self.n_classes, soft).take(rows)

    def beside(self, other: Votes) -> Votes:
        """These sources, followed by other sources on the same items."""
        parts, soft = (self, other), None
        if self.soft is not None or other.soft is not None:
            check_limit("cells in a table", self.shape[0] * (self.shape[1] + other.shape[1]) * self.n_classes)
            dense = [part.mass.toarray().reshape(*part.shape, self.n_classes) for part in parts]
            soft = np.concatenate(dense, axis=1, dtype=np.float32)
        return Votes(sp.hstack([part._matrix for part in parts], format="csr"), self.n_classes, soft)

    def to_sparse(self) -> sp.csr_array:
        """The hard votes in the sparse form that ``Dataset.from_arrays`` takes and that files store."""
        return self._matrix

    @cached_property
    def _by_source(self) -> sp.csc_array:
        """``_matrix`` stored column by column."""
        return self._matrix.tocsc()

    def of_source(self, source: int, alone: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The items that a source votes on, and its class for each.

        A source that is asked for ``alone`` is searched for, which saves sorting all the votes by source.
        """
        if alone and "_by_source" not in vars(self):
            if self.count == self.shape[0] * self.shape[1] and self._matrix.has_sorted_indices:
                return np.arange(self.shape[0]), self._matrix.data[source :: self.shape[1]] - 1
            places = np.flatnonzero(self._matrix.indices == source).astype(self._matrix.indptr.dtype)
            return self._matrix.indptr.searchsorted(places, "right") - 1, self._matrix.data[places] - 1
        columns = self._by_source
        cast = slice(columns.indptr[source], columns.indptr[source + 1])
        return columns.indices[cast].astype(np.intp), columns.data[cast] - 1

    def take(self, items: Selection = None, sources: Selection = None) -> Votes:
        """The votes of some sources on some items."""
        matrix, soft = self._matrix, self.soft
        if items is not None:
            rows = _index(items)
            matrix, soft = matrix[rows], None if soft is None else soft[rows]
        if sources is not None:
            columns = _index(sources)
            matrix = (self._by_source if items is None else matrix.tocsc())[:, columns].tocsr()
            soft = None if soft is None else soft[:, columns]
        return Votes(matrix, self.n_classes, soft)

    def renumbered(self, source_of: np.ndarray, class_of: np.ndarray, n_sources: int, n_classes: int) -> Votes:
        """The votes under new numbers for the sources and classes. A source numbered -1 is dropped."""
        if np.array_equal(source_of, range(n_sources)) and np.array_equal(class_of, range(n_classes)):
            return self
        kept, named = np.flatnonzero(source_of >= 0), np.flatnonzero(class_of >= 0)
        cast = self._by_source[:, kept].tocoo()
        entries = ((class_of[cast.data - 1] + 1).astype(np.int16), (cast.row, source_of[kept][cast.col]))
        soft = None
        if self.soft is not None:
            soft = np.zeros((self.shape[0], n_sources, n_classes), np.float32)
            soft[:, source_of[kept, None], class_of[named]] = self.soft[:, kept[:, None], named]
        return Votes(sp.csr_array(entries, shape=(self.shape[0], n_sources)), n_classes, soft)

    def with_classes(self, class_of: np.ndarray, n_classes: int) -> Votes:
        """The votes under new class numbers. Classes that get the same number add up their probabilities."""
        if self.soft is None:
            cast = self.to_list()
            return Votes.from_list(cast._replace(label=class_of[cast.label]), self.shape, n_classes)
        soft = self.soft @ np.eye(n_classes, dtype=np.float32)[class_of]
        return Votes.from_dense(np.where(soft.any(axis=2), soft.argmax(axis=2), -1), n_classes, soft)

    def dense(self, items: Selection = None, sources: Selection = None) -> np.ndarray:
        """Class numbers, with -1 to abstain. Select first where the crowd is large."""
        labels = self.hard.take(items, sources)._matrix.toarray()
        labels -= 1
        return labels

    @cached_property
    def one_hot(self) -> sp.csr_array:
        """Items x (sources * classes): a 1 in column ``source * n_classes + class`` for each vote."""
        matrix = self._matrix
        columns = matrix.indices * self.n_classes
        columns += matrix.data
        columns -= 1
        shape = (self.shape[0], self.shape[1] * self.n_classes)
        return sp.csr_array((np.ones(matrix.nnz), columns, matrix.indptr), shape=shape)

    @cached_property
    def mass(self) -> sp.csr_array:
        """Like ``one_hot``, with the probabilities where the votes are soft."""
        return self.one_hot if self.soft is None else sp.csr_array(self.soft.reshape(self.shape[0], -1))

    @cached_property
    def counts(self) -> np.ndarray:
        """Items x classes: how many sources vote for each class."""
        counts = np.empty((self.shape[0], self.n_classes), np.float32)
        for rows, starts, _, codes in self._blocks():
            entries = (np.ones(len(codes), np.float32), codes - 1, starts)
            counts[rows] = sp.csr_array(entries, shape=counts[rows].shape).toarray()
        return counts

    @cached_property
    def contested(self) -> np.ndarray:
        """Per item, whether its votes name more than one class."""
        contested = np.zeros(self.shape[0], bool)
        for rows, starts, _, codes in self._blocks():
            voted, changes = np.flatnonzero(np.diff(starts)), np.empty(len(codes), bool)
            np.not_equal(codes[1:], codes[:-1], out=changes[1:])
            changes[starts[voted]] = False
            contested[rows][voted] = np.logical_or.reduceat(changes, starts[voted])
        return contested

    @cached_property
    def totals(self) -> np.ndarray:
        """Sources x classes: how many votes each source casts for each class."""
        totals = np.zeros(self.shape[1] * self.n_classes, np.int64)
        for _, _, sources, codes in self._blocks():
            np.add.at(totals, sources * self.n_classes + (codes - 1), 1)
        return totals.reshape(-1, self.n_classes)

    @property
    def cast(self) -> np.ndarray:
        """How many votes each source casts."""
        return self.totals.sum(axis=1)

    def cast_by_group(self, groups: np.ndarray, n_groups: int) -> np.ndarray:
        """Groups x sources: how many votes each source casts on each group, given a group number per item."""
        counts = np.zeros(n_groups * self.shape[1], np.int64)
        for rows, starts, sources, _ in self._blocks():
            cells = np.repeat(groups[rows].astype(np.intp) * self.shape[1], np.diff(starts))
            cells += sources
            counts += np.bincount(cells, minlength=len(counts))
        return counts.reshape(n_groups, -1)

    def distinct(self) -> Patterns:
        """The distinct rows, probabilities included, in an order that does not depend on the order of the items."""
        example, of_item, sizes = self._equal_rows()
        return Patterns(self.take(example), of_item, sizes)

    @cached_property
    def patterns(self) -> Patterns:
        """The distinct rows of hard votes, in the order of the items.

        Where nearly all of many rows differ, each item is a group of its own, which saves a copy of the matrix.
        """
        example, of_item, sizes = self.hard._equal_rows()
        if len(sizes) > max(_BLOCK, 0.99 * len(of_item)):
            return Patterns(self.hard, np.arange(len(of_item)), np.ones(len(of_item), np.intp))
        order = np.argsort(example)
        return Patterns(self.hard.take(example[order]), np.argsort(order)[of_item], sizes[order])

    def _equal_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Group the items by a 64-bit hash of their row: an item of each group, each item's group, and the sizes."""
        keys = np.random.default_rng(0).integers(0, 2**64, self.shape[1] * self.n_classes, dtype=np.uint64)
        hashes = np.empty(self.shape[0], np.uint64)
        for rows, starts, sources, codes in self._blocks():
            running = np.cumulative_sum(keys.take(sources * self.n_classes + (codes - 1)), include_initial=True)
            hashes[rows] = np.diff(running[starts])
            if self.soft is not None:
                hashes[rows] += self.soft[rows].astype(np.float32).view(np.uint32).reshape(len(starts) - 1, -1) @ keys
        _, of_item, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        example = np.empty(len(sizes), np.intp)
        example[of_item] = np.arange(len(of_item))
        return example, of_item, sizes

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray]]:
        """For runs of items: their rows, where each one's votes start, and those votes' sources and class + 1."""
        matrix, n_items = self._matrix, self.shape[0]
        for rows in row_blocks(
            n_items, max(1, _VOTES_AT_ONCE * n_items // max(matrix.nnz, n_items * self.n_classes, 1))
        ):
            starts = matrix.indptr[rows.start : rows.stop + 1]
            cast = slice(starts[0], starts[-1])
            yield rows, starts - starts[0], matrix.indices[cast], matrix.data[cast]


def _index(selection: np.ndarray | Sequence[int] | slice) -> np.ndarray | slice:
    if isinstance(selection, slice):
        return selection
    positions = np.asarray(selection)
    return positions if positions.size else positions.astype(np.intp)
