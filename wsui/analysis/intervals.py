"""Exact confidence limits for a share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from wsui.errors import InputError


def alpha_of(confidence: float) -> float:
    """The failure probability of a confidence level given by the user."""
    if not 0 < confidence < 1:
        raise InputError(f"The confidence must lie between 0 and 1, such as 0.95, not {confidence}.")
    return 1 - confidence


def exact_interval(hits: ArrayLike, trials: ArrayLike, confidence: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    """The two-sided Clopper-Pearson interval; NaN where there are no trials.

    >>> [limit.round(3).item() for limit in exact_interval(9, 10)]
    [0.555, 0.997]
    """
    hit, total = np.asarray(hits, float), np.asarray(trials, float)
    tail = alpha_of(confidence) / 2
    low = np.where(hit > 0, betaincinv(hit, total - hit + 1, tail), 0.0)
    high = np.where(hit < total, betaincinv(hit + 1, total - hit, 1 - tail), 1.0)
    return np.where(total > 0, low, np.nan), np.where(total > 0, high, np.nan)
