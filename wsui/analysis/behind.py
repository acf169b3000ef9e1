"""The items behind each figure about a source or a pair of sources, as positions."""

import numpy as np

from wsui.analysis.sources import source_votes
from wsui.data.dataset import Dataset


def source_items(data: Dataset, source: str) -> dict[str, np.ndarray]:
    """The items on which a source is wrong or right, votes, overlaps, conflicts or abstains.

    Parameters
    ----------
    data : Dataset
    source : str
        The source's name.

    Returns
    -------
    dict of numpy.ndarray
        Item positions under "wrong", "right", "votes", "overlaps", "conflicts" and "abstains".

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 0], [1, -1]], [1, 1, -1], sources=["a", "b"])
    >>> [source_items(data, "a")[kind].tolist() for kind in ("wrong", "right", "overlaps", "conflicts")]
    [[0], [1], [0, 1], [1]]
    """
    votes = source_votes(data, source)
    cast = votes >= 0
    masks = {
        "wrong": cast & (data.gold >= 0) & (votes != data.gold),
        "right": cast & (votes == data.gold),
        "votes": cast,
        "overlaps": cast & (data.votes.per_item > 1),
        "conflicts": cast & data.votes.contested,
        "abstains": ~cast,
    }
    return {kind: np.flatnonzero(mask) for kind, mask in masks.items()}


def confusion_items(data: Dataset, source: str, gold: int, vote: int) -> np.ndarray:
    """The items in a cell of a source's confusion matrix. A ``vote`` of -1 is an abstention."""
    return np.flatnonzero((data.gold == gold) & (source_votes(data, source) == vote))


def pair_items(data: Dataset, first: str, second: str) -> dict[str, np.ndarray]:
    """The items on which two sources disagree, both vote, and are both wrong. Gold items come first."""
    one, other = source_votes(data, first), source_votes(data, second)
    both, known = (one >= 0) & (other >= 0), data.gold >= 0
    masks = {
        "disagree": both & (one != other),
        "both vote": both,
        "both wrong": both & known & (one != data.gold) & (other != data.gold),
    }
    return {kind: np.r_[np.flatnonzero(mask & known), np.flatnonzero(mask & ~known)] for kind, mask in masks.items()}


def vote_summary(data: Dataset, item: int, most: int = 3) -> str:
    """An item's votes in words, the most common class first.

    >>> vote_summary(Dataset.from_arrays([[0, 1, 1, -1]], classes=["ham", "spam"]), 0)
    '2 for spam, 1 for ham'
    """
    counts = np.bincount(data.votes.to_list([item]).label)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    words = [f"{counts[label]} for {data.classes[label]}" for label in order[:most]]
    return ", ".join(words + ["…"] * (len(order) > most)) or "none"
