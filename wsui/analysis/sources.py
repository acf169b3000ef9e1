"""What each source does by itself: how much it votes, how often it is contradicted, and how right it is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wsui.analysis.intervals import exact_interval
from wsui.analysis.voting import gold_record
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes

BLOCK = 2**18
"""Votes handled at once: few enough to stay in the processor's cache."""

ALONE, AGREED, CONTESTED = range(3)


def source_report(data: Dataset, confidence: float = 0.95) -> pd.DataFrame:
    """A row per source. Shares that have no data are NaN.

    ``coverage``, ``overlap`` and ``conflict`` are the shares of all items on which the source votes, votes with
    another source, and is contradicted by one. ``accuracy`` is ``gold_right`` of its ``gold_votes``, with its exact
    interval.

    >>> data = Dataset.from_arrays([[0, 0], [1, 0], [1, -1], [-1, -1]], [0, 1, -1, 1], sources=["a", "b"])
    >>> source_report(data)[["coverage", "overlap", "conflict", "accuracy"]].to_numpy().tolist()
    [[0.75, 0.5, 0.25, 1.0], [0.5, 0.5, 0.25, 0.5]]
    """
    company = data.memo("votes by company", lambda: _votes_by_company(data.votes))
    votes = company.sum(axis=1)
    wrong, cast = gold_record(data)
    low, high = exact_interval(cast - wrong, cast, confidence)
    columns = {
        "coverage": votes / len(data),
        "overlap": (votes - company[:, ALONE]) / len(data),
        "conflict": company[:, CONTESTED] / len(data),
        "accuracy": share(cast - wrong, cast),
        "accuracy_low": low,
        "accuracy_high": high,
        "gold_right": cast - wrong,
        "gold_votes": cast,
        "votes": votes,
    }
    return pd.DataFrame(columns, index=pd.Index(data.sources, name="source"), copy=False)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """``part / whole``, and NaN where there is no whole."""
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def company(data: Dataset) -> np.ndarray:
    """Per item, whether a vote on it stands ``ALONE``, is ``AGREED`` by all the others, or is ``CONTESTED``."""
    return data.memo("company", lambda: np.concatenate([states for states, *_ in _blocks(data.votes)]))


def _blocks(votes: Votes) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For runs of items: each one's company, its number of votes, and the sources of those votes."""
    matrix = votes.matrix
    step = max(1, BLOCK * votes.shape[0] // max(matrix.nnz, 1))
    for start in range(0, votes.shape[0], step):
        bounds = matrix.indptr[start : start + step + 1]
        classes, sizes = matrix.data[bounds[0] : bounds[-1]], np.diff(bounds)
        voted = np.flatnonzero(sizes)
        firsts = bounds[voted] - bounds[0]
        changes = np.empty(len(classes), bool)
        np.not_equal(classes[1:], classes[:-1], out=changes[1:])
        changes[firsts] = False
        states = (sizes > 1).astype(np.int8)
        states[voted] += np.logical_or.reduceat(changes, firsts)
        yield states, sizes, matrix.indices[bounds[0] : bounds[-1]]


def _votes_by_company(votes: Votes) -> np.ndarray:
    counts = np.zeros(3 * votes.shape[1], np.int64)
    for states, sizes, sources in _blocks(votes):
        cells = np.repeat(states.astype(np.intp) * votes.shape[1], sizes)
        cells += sources
        counts += np.bincount(cells, minlength=len(counts))
    return counts.reshape(3, -1).T


def committee_potential(data: Dataset, labels: np.ndarray | None = None) -> float:
    """What a weighted vote could gain if the sources erred independently (Berend and Kontorovich, 2015).

    The sum over sources of ``coverage * (p - 1/K) * log((K - 1) p / (1 - p))``, for accuracy p and K classes: with
    two classes and no abstentions, the thesis's formula. Accuracy is measured on ``labels``, by default the gold, and
    held a fraction of a vote away from 0 and 1. NaN where no source votes on a labeled item.

    >>> round(committee_potential(Dataset.from_arrays([[0], [0], [1], [1]], [0, 0, 1, 0])), 4)
    0.2747
    """
    report = source_report(data if labels is None else data.with_gold(labels))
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
    width = len(data.classes) + 1
    cells = data.gold[data.gold_items] * width + source_votes(data, source)[data.gold_items] % width
    return np.bincount(cells, minlength=(width - 1) * width).reshape(-1, width)


def class_report(data: Dataset, source: str) -> pd.DataFrame:
    """A row per class: the source's precision and recall on the gold, where abstaining counts as a miss.

    >>> data = Dataset.from_arrays([[0], [0], [1], [-1]], [0, 1, 1, 1], sources=["a"])
    >>> class_report(data, "a")[["precision", "recall"]].round(2).to_numpy().tolist()
    [[0.5, 1.0], [1.0, 0.33]]
    """
    confusion = source_confusion(data, source)
    right, voted, present = confusion.diagonal(), confusion.sum(axis=0)[:-1], confusion.sum(axis=1)
    columns = {
        "precision": share(right, voted),
        "recall": share(right, present),
        "gold_right": right,
        "gold_votes": voted,
        "gold_items": present,
        "votes": np.bincount(source_votes(data, source) + 1, minlength=len(data.classes) + 1)[1:],
    }
    return pd.DataFrame(columns, index=pd.Index(data.classes, name="class"))
