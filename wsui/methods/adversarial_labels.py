"""Adversarial label learning (Arachie and Huang, 2019), for any number of classes.

Logistic regression with the lowest worst-case expected error, over the labelings in which no source is worse than
on the gold. The expected error is not convex in the coefficients, so the minimum is a local one.
"""

import numpy as np

from wsui.data.dataset import Dataset
from wsui.methods.adversary.logistic import Loss, fit_logistic
from wsui.methods.model import FittedLabelModel
from wsui.progress import Progress, silent


def _gradient(proba: np.ndarray, labeling: np.ndarray) -> np.ndarray:
    return proba * ((proba * labeling).sum(axis=0) - labeling)


# The loss is flatter the more classes there are, so a fixed penalty would keep the model from learning.
EXPECTED_ERROR = Loss("expected error", lambda proba, _: 1 - proba, _gradient, lambda n_classes: (2 / n_classes) ** 1.5)


def fit(
    data: Dataset, *, risk_confidence: float | None = None, use_content: bool = True, progress: Progress = silent
) -> FittedLabelModel:
    """Fit on the features, text or pixels, or else on the votes. See AMCL-CC for ``risk_confidence``."""
    return fit_logistic(data, EXPECTED_ERROR, [1.0], risk_confidence, use_content, progress, one_sided=True)
