"""What each source does by itself: how much it votes, how often it is contradicted, and how right it is."""

import numpy as np
import pandas as pd

from wsui.analysis.intervals import exact_interval
from wsui.analysis.metrics import class_scores, confusion_with_abstentions, share
from wsui.analysis.voting import errors_on_gold
from wsui.data.dataset import Dataset


def source_report(data: Dataset, confidence: float = 0.95) -> pd.DataFrame:
    """How much each source votes, how often others contradict it, and how right it is on the gold.

    Parameters
    ----------
    data : Dataset
    confidence : float
        The level of each accuracy's exact interval.

    Returns
    -------
    pandas.DataFrame
        A row per source. ``coverage``, ``overlap`` and ``conflict`` are the shares of all items on which it votes,
        votes with another source, and is contradicted by one. ``accuracy`` is ``gold_right`` of its ``gold_votes``,
        from ``accuracy_low`` to ``accuracy_high``, and NaN with no such vote. ``votes`` counts all its votes.
        ``flattered`` marks a source that was made when some of the gold was known, so its accuracy may be too high.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 0], [1, -1], [-1, -1]], [0, 1, -1, 1], sources=["a", "b"])
    >>> source_report(data)[["coverage", "overlap", "conflict", "accuracy"]].to_numpy().tolist()
    [[0.75, 0.5, 0.25, 1.0], [0.5, 0.5, 0.25, 0.5]]
    """
    alone, agreed, contested = data.memo(
        "votes alone, agreed and contested",
        lambda: data.votes.cast_by_group((data.votes.per_item > 1).astype(np.int8) + data.votes.contested, 3),
    )
    votes = alone + agreed + contested
    wrong, cast = errors_on_gold(data)
    low, high = exact_interval(cast - wrong, cast, confidence)
    columns = {
        "coverage": votes / len(data),
        "overlap": (agreed + contested) / len(data),
        "conflict": contested / len(data),
        "accuracy": share(cast - wrong, cast),
        "accuracy_low": low,
        "accuracy_high": high,
        "gold_right": cast - wrong,
        "gold_votes": cast,
        "votes": votes,
        "flattered": data.seen_gold > 0,
    }
    return pd.DataFrame(columns, index=pd.Index(data.sources, name="source"), copy=False)


def committee_potential(data: Dataset, labels: np.ndarray | None = None) -> float:
    """What a weighted vote could gain if the sources erred independently (Berend and Kontorovich, 2015).

    The sum over sources of ``coverage * (p - 1/K) * log((K - 1) p / (1 - p))``, for accuracy p and K classes: with
    two classes and no abstentions, the thesis's formula. Accuracy is held a fraction of a vote away from 0 and 1.

    Parameters
    ----------
    data : Dataset
    labels : numpy.ndarray, optional
        The class numbers, or -1, on which accuracy is measured. By default the gold that each source cannot have seen.

    Returns
    -------
    float
        NaN where no source votes on a labeled item.

    Examples
    --------
    >>> round(committee_potential(Dataset.from_arrays([[0], [0], [1], [1]], [0, 0, 1, 0])), 4)
    0.2747
    """
    report = source_report(data.for_fit() if labels is None else data.with_gold(labels))
    report = report[report["gold_votes"] > 0]
    others, margin = len(data.classes) - 1, 1 / (len(data.classes) * report["gold_votes"].to_numpy())
    p = np.clip(report["accuracy"].to_numpy(), margin, 1 - others * margin)
    terms = report["coverage"] * (p - 1 / len(data.classes)) * np.log(others * p / (1 - p))
    return float(terms.sum(min_count=1))


def source_votes(data: Dataset, source: str) -> np.ndarray:
    """The named source's class number for every item, or -1."""
    return data.votes.dense(sources=data.source_numbers([source]))[:, 0]


def source_confusion(data: Dataset, source: str) -> np.ndarray:
    """Counts of gold items: a row per gold class, a column per class voted, and a last column for abstentions."""
    return confusion_with_abstentions(source_votes(data, source), data.gold, len(data.classes))


def class_report(data: Dataset, source: str) -> pd.DataFrame:
    """One source's precision and recall on the gold, class by class. Abstaining counts as a miss.

    Parameters
    ----------
    data : Dataset
    source : str
        The source's name.

    Returns
    -------
    pandas.DataFrame
        A row per class. ``precision`` is ``gold_right`` of the ``gold_votes`` for the class, and ``recall`` is
        ``gold_right`` of its ``gold_items``. ``votes`` counts the votes for the class on all items.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [0], [1], [-1]], [0, 1, 1, 1], sources=["a"])
    >>> class_report(data, "a")[["precision", "recall"]].round(2).to_numpy().tolist()
    [[0.5, 1.0], [1.0, 0.33]]
    """
    votes = source_votes(data, source)
    counts = confusion_with_abstentions(votes, data.gold, len(data.classes))
    return class_scores(votes, data.gold, data.classes)[["precision", "recall"]].assign(
        gold_right=counts.diagonal(),
        gold_votes=counts.sum(axis=0)[:-1],
        gold_items=counts.sum(axis=1),
        votes=np.bincount(votes[votes >= 0], minlength=len(data.classes)),
    )
