"""How sources relate two by two: where they overlap, disagree and err together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.analysis.metrics import share
from wsui.analysis.sources import source_votes
from wsui.data.dataset import Dataset
from wsui.data.votes import VoteList, Votes, row_blocks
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
    """How often each two sources differ, among the items that both vote on.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    pandas.DataFrame
        Sources x sources, with NaN where two share no item.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 0], [1, -1]], sources=["a", "b"])
    >>> disagreement(data).loc["a", "b"].item()
    0.5
    """
    counts = pair_counts(data)
    return _square(data, share(counts.differ, counts.both))


def overlap(data: Dataset) -> pd.DataFrame:
    """The share of all items on which each two sources both vote.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    pandas.DataFrame
        Sources x sources, with each source's coverage on the diagonal.

    Examples
    --------
    >>> overlap(Dataset.from_arrays([[0, 0], [1, -1]])).to_numpy().tolist()
    [[1.0, 0.5], [0.5, 0.5]]
    """
    return _square(data, pair_counts(data).both / len(data))


def repeats(data: Dataset) -> pd.DataFrame:
    """Sources x sources: the share of the row's votes that the column casts too.

    >>> repeats(Dataset.from_arrays([[0, 0], [1, -1]])).to_numpy().tolist()
    [[1.0, 0.5], [1.0, 1.0]]
    """
    counts = pair_counts(data)
    return _square(data, share(counts.both - counts.differ, counts.both.diagonal()[:, None]))


def shared_errors(data: Dataset) -> pd.DataFrame:
    """How much more often each two sources are both wrong than independent errors would make them.

    Over the gold items that both vote on: the share with both wrong, less the product of the two error rates.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    pandas.DataFrame
        Sources x sources, with NaN on the diagonal and where two share no gold item.

    Examples
    --------
    >>> shared_errors(Dataset.from_arrays([[0, 0], [1, 1]], [0, 0], sources=["a", "b"])).loc["a", "b"].item()
    0.25
    """
    _check_size(data)
    n, (item, source, label) = len(data.sources), data.votes.to_list(data.gold_items)
    wrong, shape = label != data.gold[data.gold_items][item], (len(data.gold_items), n)
    # Each source enters twice: as "right" or "wrong", and as always "right", which differs from another's errors.
    marked, all_right = (Votes.from_list(VoteList(item, source, marks), shape, 2) for marks in (wrong, 0 * label))
    counts = count_pairs(marked.beside(all_right))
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
    beside = data.votes.to_list(votes >= 0)
    agreements = np.bincount(beside.source[beside.label == votes[votes >= 0][beside.item]], minlength=len(data.sources))
    agreements[position] += 1
    return np.argsort(-agreements, kind="stable")[:count]


def pair_counts(data: Dataset) -> PairCounts:
    """The counts behind ``overlap`` and ``disagreement``."""
    _check_size(data)
    return data.memo("pair counts", lambda: count_pairs(data.votes))


def _check_size(data: Dataset) -> None:
    if len(data.sources) > MOST_SOURCES:
        raise InputError(
            f"A table of all pairs takes at most {MOST_SOURCES:,} sources, and there are {len(data.sources):,}. "
            "Choose some with data.take_sources."
        )


def _square(data: Dataset, values: np.ndarray) -> pd.DataFrame:
    names = pd.Index(data.sources, name="source")
    return pd.DataFrame(values, index=names, columns=names.rename(None), copy=False)


def count_pairs(votes: Votes) -> PairCounts:
    """Count by whichever of the two routes is quicker for these votes."""
    n_items, n_sources = votes.shape
    vote_pairs = np.square(votes.per_item, dtype=float).sum()
    words = n_items / 64 * n_sources**2 / 2 * (1 + (votes.n_classes - 1).bit_length())
    return _count_packed(votes) if words < WORDS_PER_SPARSE_PAIR * vote_pairs else _count_sparse(votes)


def _count_sparse(votes: Votes) -> PairCounts:
    """For crowds: visit only the pairs of votes that share an item."""
    item, source, label = votes.to_list()

    def together(group: np.ndarray) -> np.ndarray:
        members = sp.csr_array(
            (np.ones(len(group), np.int32), (group, source)), (group.max(initial=0) + 1, votes.shape[1])
        )
        return (members.T @ members).toarray()

    both = together(item)
    return PairCounts(
        both, both - together(np.unique(item * np.int64(votes.n_classes) + label, return_inverse=True)[1])
    )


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
    """Planes x sources x words: whether the source votes, then the low binary digits of its class."""
    n_items, n_sources = votes.shape
    n_digits = (votes.n_classes - 1).bit_length()
    planes = np.zeros((1 + n_digits, n_sources, -(-n_items // 64) * 8), np.uint8)
    for rows in row_blocks(n_items, max(8, 2**19 // n_sources // 8 * 8)):
        block, start = np.ascontiguousarray(votes.dense(rows).T), rows.start // 8
        for plane, bits in zip(
            planes, [block >= 0, *(block & (1 << digit) != 0 for digit in range(n_digits))], strict=True
        ):
            packed = np.packbits(bits, axis=1)
            plane[:, start : start + packed.shape[1]] = packed
    return planes.view(np.uint64)
