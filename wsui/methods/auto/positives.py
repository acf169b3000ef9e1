"""Labels of one class only: the content is fitted by the non-negative risk of positive-unlabeled learning.

With a share ``prior`` of positives, the risk on the negatives is that on all the items less that on the positives
(uPU: du Plessis, Niu and Sugiyama 2015). nnPU (Kiryo et al. 2017) keeps that difference from falling below zero.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from wsui.methods.positives import class_prior

ROUNDS = 4
HIGHEST_PRIOR = 0.9
SPREAD = 2.0
"""Of the normal prior on the intercept and on each view's coefficient."""


class PositiveFit:
    """Log-odds of the positive class that are linear in the content's views. Each ``update`` takes renewed views."""

    def __init__(self, labeled: np.ndarray, n_views: int) -> None:
        self.labeled, self.point = labeled, np.r_[0.0, np.ones(n_views)]
        self.estimates: list[float] = []

    @property
    def prior(self) -> float:
        """The mean of the estimates so far: the first is noisy, and later views have seen the labels' neighbours."""
        return max(min(float(np.mean(self.estimates)), HIGHEST_PRIOR), float(self.labeled.mean()))

    def update(self, leads: Sequence[np.ndarray]) -> np.ndarray:
        """Fit to how far each view favours the class. Gives each item's chance of it, given whether it is labeled."""
        from scipy.optimize import minimize  # Slow to import, and most fits do without it.

        columns = np.column_stack([np.ones(len(self.labeled)), *leads])
        self.estimates.append(class_prior(columns @ np.r_[0, self.point[1:] + 1e-3], self.labeled))
        limits = [(None, None)] + [(0, None)] * len(leads)
        self.point = minimize(self._loss, self.point, args=(columns,), jac=True, bounds=limits).x
        proba, unlabeled = expit(columns @ self.point), max(1 - self.labeled.mean() / self.prior, 0.05)
        return np.where(self.labeled, 1, unlabeled * proba / (unlabeled * proba + 1 - proba))

    def _loss(self, point: np.ndarray, columns: np.ndarray) -> tuple[float, np.ndarray]:
        """The risk counts as much as a sample would that had this many positives."""
        risk, slopes = nnpu_risk(columns @ point, self.labeled, self.prior)
        worth = self.labeled.sum() / self.prior
        return worth * risk + point @ point / 2 / SPREAD**2, worth * slopes @ columns + point / SPREAD**2


def nnpu_risk(logits: np.ndarray, labeled: np.ndarray, prior: float) -> tuple[float, np.ndarray]:
    """The logistic risk over all the items, of which the ``labeled`` are positive; and its slope by each logit.

    >>> round(float(nnpu_risk(np.zeros(4), np.array([True, False, False, False]), 0.5)[0]), 3)  # log 2
    0.693
    """
    positive = prior * labeled / labeled.sum()
    negative = 1 / len(logits) - positive
    if (on_negatives := negative @ np.logaddexp(0, logits)) < 0:
        on_negatives, negative = 0.0, 0 * negative
    return positive @ np.logaddexp(0, -logits) + on_negatives, negative * expit(logits) - positive * expit(-logits)
