"""Positive-unlabeled data: labels that name only one of two classes, and an estimate of that class's share."""

import numpy as np
from scipy.special import betaincinv

from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin

RISK = 0.002
"""Of each limit in ``class_prior``. It is small because the best of many thresholds is taken."""


def lone_class(data: Dataset) -> int | None:
    """Of two classes, the only one that the gold and the votes name.

    Random gold that has one class shows that the other is rare, and so is no sample of positives.

    >>> lone_class(Dataset.from_arrays([[1], [-1], [-1]], [-1, 1, -1], classes=["ham", "spam"]))
    1
    """
    if len(data.classes) != 2:
        return None
    origins = data.origin[data.gold_items]
    vouched = data.annotation.revealed or data.random_gold
    if np.isin(origins, (Origin.RANDOM, Origin.AUDIT)).any() or (vouched and Origin.IMPORTED in origins):
        return None
    named = np.union1d(data.gold[data.gold_items], np.flatnonzero(data.votes.totals.any(axis=0)))
    return int(named[0]) if len(named) == 1 else None


def known_positives(data: Dataset) -> np.ndarray:
    """A mask of the items that are labeled as the ``lone_class``, by gold or by a vote."""
    return (data.gold >= 0) | (data.votes.per_item > 0)


def class_prior(scores: np.ndarray, labeled: np.ndarray) -> float:
    """The share of positives among all items, from a classifier's out-of-fold scores for being ``labeled``.

    Above a high score nearly all items are positive. So the share of the unlabeled items up there, divided by the
    share of the labeled ones, is the share of positives among the unlabeled. The threshold is the one at which that
    ratio has the lowest upper limit, as in best-bin estimation (Garg et al. 2021), but with exact binomial limits.

    The labeled items must be a random sample of the positives. Where the classes overlap, the estimate is too high.

    >>> scores = np.repeat([1.0, 1.0, 0.0], [100, 200, 700])
    >>> round(class_prior(scores, np.arange(1000) < 100), 2)
    0.3
    """
    known, others = np.sort(scores[labeled]), np.sort(scores[~labeled])
    if not len(known) or not len(others):
        return float(labeled.mean())
    known_above, others_above = (len(part) - np.searchsorted(part, known) for part in (known, others))
    least = betaincinv(known_above, len(known) - known_above + 1, RISK)
    most = betaincinv(others_above + 1, np.maximum(len(others) - others_above, 1e-9), 1 - RISK)
    best = np.argmin(most / least)
    among_others = min((others_above[best] / len(others)) / (known_above[best] / len(known)), 1)
    return float(labeled.mean() + (1 - labeled.mean()) * among_others)
