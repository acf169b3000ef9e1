"""The probability that each label is wrong: the model's own, corrected by how its earlier doubts turned out."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from wsui.data.dataset import Dataset

LEAST_DOUBT = 1e-3
SHIFT, STRETCH, FEATURE = 0.7, 0.5, 0.3
"""Prior spreads: of a shift of the log-odds, of their slope, and of the effect of a standardised feature."""
MOST_FEATURES = 10
_CENTRE = -1.5
_RECENCY = 2.5


def calibration(data: Dataset) -> Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """A function from items, labels and probabilities to the items' doubts.

    It is Platt scaling on the answered draws, each with the doubt that it had before its answer. Later ones count more.
    Where the items have a few features, such as a source's confidence, those enter too.
    """
    rounds, features = data.annotation.rounds, data.memo("features for doubts", lambda: _few_features(data))

    def inputs_of(items: np.ndarray, doubts: np.ndarray) -> np.ndarray:
        odds = logit(doubts.clip(LEAST_DOUBT, 1 - LEAST_DOUBT)) - _CENTRE
        return np.column_stack([np.ones(len(items)), odds, features[items]])

    fitted = np.r_[_CENTRE, 1.0, np.zeros(features.shape[1])]
    if rounds:
        parts = [(one.draws, one.labels[one.draws], one.doubts) for one in rounds]
        draws, labels, doubts = map(np.concatenate, zip(*parts, strict=True))
        given = data.gold[draws] >= 0
        fitted = _regression(inputs_of(draws[given], doubts[given]), (labels != data.gold[draws])[given], fitted)
        fitted[1] = max(fitted[1], 0.1)

    def calibrated(items: np.ndarray, labels: np.ndarray, proba: np.ndarray) -> np.ndarray:
        doubts = expit(inputs_of(items, 1 - proba[items, labels[items]]) @ fitted)
        return doubts.clip(LEAST_DOUBT, 1 - LEAST_DOUBT)

    return calibrated


def _regression(inputs: np.ndarray, wrong: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The logistic regression's posterior mode, by damped Newton steps."""
    weights = np.linspace(0, 1, len(wrong) + 1)[1:] ** _RECENCY
    fitted, precision = prior.copy(), np.diag(np.r_[SHIFT, STRETCH, np.full(len(prior) - 2, FEATURE)] ** -2)
    for _ in range(25):
        expected = expit(inputs @ fitted)
        gradient = inputs.T @ (weights * (wrong - expected)) - precision @ (fitted - prior)
        step = np.linalg.solve((inputs.T * (weights * expected * (1 - expected))) @ inputs + precision, gradient)
        fitted += step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return fitted


def _few_features(data: Dataset) -> np.ndarray:
    if data.features is None or data.features.shape[1] > MOST_FEATURES:
        return np.empty((len(data), 0))
    centred = np.ma.masked_invalid(data.features).anom(axis=0).filled(0)
    return (centred / (centred.std(axis=0) + 1e-9)).clip(-4, 4)
