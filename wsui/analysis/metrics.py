"""How good labels and probabilities are, against known classes. Items whose class is -1 are left out.

The tests hold these to scikit-learn. Importing its metrics would add most of a second to each page and sweep worker.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr

from wsui.analysis.intervals import exact_interval


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """``part / whole``, and NaN where there is no whole."""
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def accuracy(labels: np.ndarray, truth: np.ndarray) -> float:
    """The share of right labels; NaN where no class is known.

    >>> accuracy(np.array([0, 1, 1]), np.array([0, 0, -1]))
    0.5
    """
    known = truth >= 0
    return float(np.mean(labels[known] == truth[known])) if known.any() else np.nan


def confusion(labels: np.ndarray, truth: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts with a row per true class and a column per label."""
    known = truth >= 0
    cells = truth[known].astype(np.intp) * n_classes + labels[known]
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def confusion_with_abstentions(labels: np.ndarray, truth: np.ndarray, n_classes: int) -> np.ndarray:
    """Like ``confusion``, with a last column for the label -1."""
    return confusion(labels % (n_classes + 1), truth, n_classes + 1)[:-1]


def macro_f1(labels: np.ndarray, truth: np.ndarray, n_classes: int) -> float:
    """The mean F1 of the classes that occur, as a label or as the truth; NaN where no class is known.

    >>> round(macro_f1(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), 3), 3)
    0.733
    """
    scores = _f1(confusion(labels, truth, n_classes))
    return np.nan if np.isnan(scores).all() else float(np.nanmean(scores))


def class_scores(labels: np.ndarray, truth: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """Per class: its ``items``, and its ``recall``, ``precision`` and ``f1``; NaN where there is nothing to count.

    A label of -1 is an abstention, and counts as a miss.

    >>> class_scores(np.array([0, 0, 0, 0]), np.array([0, 0, 0, 1]), ["ham", "spam"])["recall"].tolist()
    [1.0, 0.0]
    """
    counts = confusion_with_abstentions(labels, truth, len(classes))
    items, given, right = counts.sum(axis=1), counts.sum(axis=0)[:-1], counts.diagonal()
    columns = {"items": items, "recall": share(right, items), "precision": share(right, given), "f1": _f1(counts)}
    return pd.DataFrame(columns, pd.Index(classes, name="class"))


def calibration(probability: np.ndarray, right: np.ndarray, confidence: float = 0.95) -> pd.DataFrame:
    """Group labels by the ``probability`` given to them, in tenths, and count how many are ``right``.

    A row per group that has items: ``probability`` (its mean), ``accuracy``, ``low``, ``high`` and ``items``.
    """
    tenth = np.minimum((probability * 10 + 1e-9).astype(int), 9)
    _, group, items = np.unique(tenth, return_inverse=True, return_counts=True)
    return _accuracy_table(
        {"probability": np.bincount(group, probability) / items}, np.bincount(group, right), items, confidence
    )


def calibration_error(groups: pd.DataFrame) -> float:
    """The mean distance between stated probability and accuracy, over the items of a ``calibration`` table."""
    return float(np.average((groups["probability"] - groups["accuracy"]).abs(), weights=groups["items"]))


def accuracy_above(
    probability: np.ndarray, right: np.ndarray, thresholds: np.ndarray, confidence: float = 0.95
) -> pd.DataFrame:
    """Per threshold, the ``accuracy`` (with ``low`` and ``high``) of the ``items`` whose probability reaches it.

    >>> accuracy_above(np.array([0.6, 0.9]), np.array([False, True]), np.array([0.5, 0.9]))["accuracy"].tolist()
    [0.5, 1.0]
    """
    hits = count_above(probability[right], thresholds)
    return _accuracy_table({"threshold": thresholds}, hits, count_above(probability, thresholds), confidence)


def count_above(probability: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """How many probabilities reach each threshold."""
    return len(probability) - np.searchsorted(np.sort(probability), thresholds - 1e-9)


def lead_p_value(right: np.ndarray, other_right: np.ndarray) -> float:
    """How often chance alone gives so large a gap between two labelings of the same items (exact McNemar test).

    >>> lead_p_value(np.ones(6, bool), np.zeros(6, bool))
    0.03125
    """
    wins, losses = int(np.sum(right & ~other_right)), int(np.sum(~right & other_right))
    return min(1.0, 2 * round(float(bdtr(min(wins, losses), wins + losses, 0.5)), 12))


def _f1(counts: np.ndarray) -> np.ndarray:
    return share(2 * counts.diagonal(), counts.sum(axis=0)[: len(counts)] + counts.sum(axis=1))


def _accuracy_table(
    first: dict[str, np.ndarray], hits: np.ndarray, items: np.ndarray, confidence: float
) -> pd.DataFrame:
    low, high = exact_interval(hits, items, confidence)
    return pd.DataFrame({**first, "accuracy": share(hits, items), "low": low, "high": high, "items": items})
