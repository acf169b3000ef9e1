"""How sources relate two by two: where they overlap, disagree and err together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.analysis.sources import share, source_votes
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.errors import InputError

MOST_SOURCES = 10_000
WORDS_PER_SPARSE_PAIR = 4
"""How many 64-item words the packed count handles in the time the sparse one takes for one pair of votes."""
WORDS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class PairCounts:
    """Sources x sources: the items on which ``both`` vote, and those of them on which they ``differ``."""

    both: np.ndarray
    differ: np.ndarray


def disagreement(data: Dataset) -> pd.DataFrame:
    """Sources x sources: how often two differ, among the items that both vote on. NaN where there are none.

    >>> data = Dataset.from_arrays([[0, 0], [1, 0], [1, -1]], sources=["a", "b"])
    >>> disagreement(data).loc["a", "b"].item()
    0.5
    """
    counts = pair_counts(data)
    return _square(data, share(counts.differ, counts.both))


def overlap(data: Dataset) -> pd.DataFrame:
    """Sources x sources: the share of all items that both vote on."""
    return _square(data, pair_counts(data).both / len(data))


def repeats(data: Dataset) -> pd.DataFrame:
    """Sources x sources: the share of the row's votes that the column casts too.

    >>> repeats(Dataset.from_arrays([[0, 0], [1, -1]])).to_numpy().tolist()
    [[1.0, 0.5], [1.0, 1.0]]
    """
    counts = pair_counts(data)
    return _square(data, share(counts.both - counts.differ, counts.both.diagonal()[:, None]))


def shared_errors(data: Dataset) -> pd.DataFrame:
    """Sources x sources: how much more often both are wrong than independent errors would make them.

    Over the gold items that both vote on: the share with both wrong, less the product of the two error rates.
    NaN on the diagonal, and where there is no such item.
    """
    _check_size(data)
    n, on_gold = len(data.sources), data.votes.matrix[data.gold_items]
    wrong = on_gold.data - 1 != np.repeat(data.gold[data.gold_items], np.diff(on_gold.indptr))
    # Each source enters twice: as "right" or "wrong", and as always "right", which differs from another's errors.
    halves = [_like(on_gold, marks.astype(np.int16) + 1) for marks in (wrong, np.zeros_like(wrong))]
    counts = _count(Votes(sp.hstack(halves, format="csr"), 2))
    both, one_wrong, errors = counts.both[:n, :n], counts.differ[:n, :n], counts.differ[:n, n:]
    excess = share((errors + errors.T - one_wrong) / 2, both) - share(errors, both) * share(errors.T, both)
    np.fill_diagonal(excess, np.nan)
    return _square(data, excess)


def cluster_order(data: Dataset) -> np.ndarray:
    """The sources in an order that puts those that vote alike side by side: average linkage on disagreement."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(data.sources) < 3:
        return np.arange(len(data.sources))
    counts = pair_counts(data)
    distance = (counts.differ + 1 - 1 / len(data.classes)) / (counts.both + 1)
    return leaves_list(linkage(distance[np.triu_indices_from(distance, 1)], "average"))


def neighbours(data: Dataset, source: str, count: int) -> np.ndarray:
    """Positions of a source and those that most often cast the same vote as it does, ``count`` in all."""
    votes, (position,) = source_votes(data, source), data.source_numbers([source])
    beside = data.votes.matrix[np.flatnonzero(votes >= 0)]
    same = beside.data - 1 == np.repeat(votes[votes >= 0], np.diff(beside.indptr))
    agreements = np.bincount(beside.indices[same], minlength=len(data.sources))
    agreements[position] += 1
    return np.argsort(-agreements, kind="stable")[:count]


def pair_counts(data: Dataset) -> PairCounts:
    """The counts behind ``overlap`` and ``disagreement``."""
    _check_size(data)
    return data.memo("pair counts", lambda: _count(data.votes))


def _check_size(data: Dataset) -> None:
    if len(data.sources) > MOST_SOURCES:
        raise InputError(
            f"A table of all pairs takes at most {MOST_SOURCES:,} sources, and there are {len(data.sources):,}. "
            "Choose some with data.take_sources."
        )


def _square(data: Dataset, values: np.ndarray) -> pd.DataFrame:
    names = pd.Index(data.sources, name="source")
    return pd.DataFrame(values, index=names, columns=names.rename(None), copy=False)


def _like(matrix: sp.csr_array, values: np.ndarray) -> sp.csr_array:
    return sp.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _count(votes: Votes) -> PairCounts:
    n_items, n_sources = votes.shape
    vote_pairs = np.square(np.diff(votes.matrix.indptr), dtype=float).sum()
    words = n_items / 64 * n_sources**2 / 2 * (1 + (votes.n_classes - 1).bit_length())
    return _count_packed(votes) if words < WORDS_PER_SPARSE_PAIR * vote_pairs else _count_sparse(votes)


def _count_sparse(votes: Votes) -> PairCounts:
    """For crowds: visit only the pairs of votes that share an item."""
    cast = votes.matrix.tocoo()
    ballots, ballot = np.unique(cast.row.astype(np.int64) * (votes.n_classes + 1) + cast.data, return_inverse=True)
    ones = np.ones(cast.nnz, np.int32)
    voted = _like(votes.matrix, ones)
    chose = sp.csr_array((ones, (ballot, cast.col)), shape=(len(ballots), votes.shape[1]))
    both = (voted.T @ voted).toarray()
    return PairCounts(both, both - (chose.T @ chose).toarray())


def _count_packed(votes: Votes) -> PairCounts:
    """For dense votes: compare 64 items at a time, one bit of the class number after another."""
    voted, *digits = _bit_planes(votes)
    n_sources = len(voted)
    both, differ = np.zeros((2, n_sources, n_sources), np.int32)
    step = max(1, WORDS_AT_ONCE // voted.shape[1])
    for source in range(n_sources):
        for start in range(source, n_sources, step):
            others = slice(start, start + step)
            shared = voted[source] & voted[others]
            unlike = digits[0][source] ^ digits[0][others]
            for digit in digits[1:]:
                unlike |= digit[source] ^ digit[others]
            unlike &= shared
            both[source, others] = np.bitwise_count(shared).sum(axis=1, dtype=np.int32)
            differ[source, others] = np.bitwise_count(unlike).sum(axis=1, dtype=np.int32)
    return PairCounts(np.maximum(both, both.T), np.maximum(differ, differ.T))


def _bit_planes(votes: Votes) -> np.ndarray:
    """Planes x sources x words: whether the source votes, then the low binary digits of class + 1."""
    n_items, n_sources = votes.shape
    n_digits = (votes.n_classes - 1).bit_length()
    planes = np.zeros((1 + n_digits, n_sources, -(-n_items // 64) * 8), np.uint8)
    step = max(8, 2**19 // n_sources // 8 * 8)
    for start in range(0, n_items, step):
        block = np.ascontiguousarray(votes.matrix[start : start + step].toarray().T)
        for plane, mask in zip(planes, [-1, *(1 << digit for digit in range(n_digits))], strict=True):
            packed = np.packbits(block & mask != 0, axis=1)
            plane[:, start // 8 : start // 8 + packed.shape[1]] = packed
    return planes.view(np.uint64)
