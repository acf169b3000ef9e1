"""Majority votes of subsets of the sources, and the one rule that settles ties."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from wsui.analysis.rows import cell_blocks
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes, row_blocks

TIE_RULE = (
    "A tie, or an item with no vote, goes to the most common gold class if that is among the tied; "
    "otherwise to the tied class with the most votes overall, then to the first by name."
)
TIE_MARGIN = 1e-7


@dataclass(frozen=True)
class Subset:
    """Sources that vote together, by position. Those in ``flipped`` have their two classes swapped."""

    members: tuple[int, ...]
    flipped: frozenset[int] = frozenset()

    def counts(self, votes: Votes) -> np.ndarray:
        """Items x classes: the members' hard votes for each class."""
        if not self.flipped and len(self.members) == votes.shape[1]:
            return votes.counts
        counts = np.zeros((votes.shape[0], votes.n_classes), np.float32)
        for source in self.members:
            items, classes = votes.of_source(source, alone=len(self.members) == 1)
            counts.ravel()[items * votes.n_classes + (1 - classes if source in self.flipped else classes)] += 1
        return counts

    def counts_by_block(self, votes: Votes) -> Iterator[tuple[slice, np.ndarray]]:
        """The ``counts`` for runs of items, so that many classes never take a whole table's memory."""
        blocks = cell_blocks(votes.shape[0], votes.n_classes)
        for rows in blocks:
            yield rows, self.counts(votes if len(blocks) == 1 else votes.hard.take(rows))


def errors_on_gold(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Per source: its wrong votes on the gold items, and all its votes on them."""
    item, source, label = data.votes.to_list(data.gold_items)
    wrong, n_sources = label != data.gold[data.gold_items].take(item), len(data.sources)
    return np.bincount(source[wrong], minlength=n_sources), np.bincount(source, minlength=n_sources)


def with_flips(data: Dataset, members: Iterable[int]) -> Subset:
    """The subset in which, with two classes, a source is flipped if most of its votes on the gold are wrong."""
    ordered = tuple(sorted({int(source) for source in members}))
    if len(data.classes) != 2:
        return Subset(ordered)
    wrong, cast = errors_on_gold(data)
    return Subset(ordered, frozenset(source for source in ordered if 2 * wrong[source] > cast[source]))


def tie_order(data: Dataset) -> np.ndarray:
    """The classes in the order in which they win ties. Only the first place depends on the gold."""
    order = data.memo("tie order", lambda: np.lexsort((np.array(data.classes), -data.votes.totals.sum(axis=0))))
    first = np.bincount(data.gold[data.gold_items], minlength=len(order))[order].argmax()
    return np.r_[order[first], np.delete(order, first)]


def decide(scores: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The class with the highest score for each item, with ties going to the earliest in ``order``.

    >>> decide(np.array([[2, 1, 0], [1, 0, 1], [0, 0, 0]]), np.array([1, 2, 0])).tolist()
    [0, 2, 1]
    """
    labels, ranks = np.empty(len(scores), np.int32), np.arange(len(order), 0, -1, dtype=np.int16)[:, None]
    for block in row_blocks(len(scores), max(2**16 // len(order), 1)):
        by_class = scores[block].T[order]
        is_top = by_class >= by_class.max(axis=0) - TIE_MARGIN
        labels[block] = order[-(is_top * ranks).max(axis=0)]  # Far quicker than argmax down a few rows.
    return labels


def tied(scores: np.ndarray) -> np.ndarray:
    """Which items have several classes with the highest score."""
    ties = np.empty(len(scores), bool)
    for block in row_blocks(len(scores)):
        by_class = np.ascontiguousarray(scores[block].T)
        ties[block] = (by_class >= by_class.max(axis=0) - TIE_MARGIN).sum(axis=0) > 1
    return ties


def majority(data: Dataset, subset: Subset) -> np.ndarray:
    """The subset's label for every item, gold or not."""
    labels, order = np.empty(len(data), np.int32), tie_order(data)
    for rows, counts in subset.counts_by_block(data.votes):
        labels[rows] = decide(counts, order)
    return labels
