"""The probability that each label is wrong: the model's own, corrected by how its earlier doubts turned out."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from wsui.data.dataset import Dataset

LEAST_DOUBT = 1e-3
SHIFT, BEND, FEATURE = 0.5, 0.9, 0.3
"""Prior spreads: of a shift of all the log-odds, of one at a knot, and of the effect of a standardised feature."""
MOST_FEATURES = 10
_KNOTS = np.array([-6.0, -3.5, -1.5, 0.5])
"""Log-odds between which the correction is linear. A single slope would carry the doubtful items' over to the sure."""


def calibration(data: Dataset) -> Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """A function from items, labels and probabilities to the items' doubts.

    It is a regression on the answered draws, each with the doubt that it had before its answer. Later ones count more.
    Where the items have a few features, such as a source's confidence, those enter too.
    """
    rounds, features = data.annotation.rounds, data.memo("features for doubts", lambda: _few_features(data))

    def inputs_of(items: np.ndarray, doubts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds = logit(doubts.clip(LEAST_DOUBT, 1 - LEAST_DOUBT))
        bends = [np.interp(odds, _KNOTS, at_one) for at_one in np.eye(len(_KNOTS))]
        return odds, np.column_stack([np.ones(len(items)), *bends, features[items]])

    fitted = np.zeros(1 + len(_KNOTS) + features.shape[1])
    if rounds:
        parts = [(one.draws, one.labels[one.draws], one.doubts) for one in rounds]
        draws, labels, doubts = map(np.concatenate, zip(*parts, strict=True))
        given = data.gold[draws] >= 0
        fitted = _regression(*inputs_of(draws[given], doubts[given]), (labels != data.gold[draws])[given])

    def calibrated(items: np.ndarray, labels: np.ndarray, proba: np.ndarray) -> np.ndarray:
        odds, inputs = inputs_of(items, 1 - proba[items, labels[items]])
        return expit(odds + inputs @ fitted).clip(LEAST_DOUBT, 1 - LEAST_DOUBT)

    return calibrated


def _regression(odds: np.ndarray, inputs: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """The posterior mode of a logistic regression's correction to some log-``odds``, by damped Newton steps."""
    weights, fitted = np.linspace(0, 1, len(wrong) + 1)[1:], np.zeros(inputs.shape[1])
    precision = np.diag(np.r_[SHIFT, np.full(len(_KNOTS), BEND), np.full(len(fitted) - 1 - len(_KNOTS), FEATURE)] ** -2)
    for _ in range(25):
        expected = expit(odds + inputs @ fitted)
        gradient = inputs.T @ (weights * (wrong - expected)) - precision @ fitted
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
