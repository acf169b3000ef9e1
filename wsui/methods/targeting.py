"""Which items to label next so that the labels improve most."""

from collections.abc import Collection

import numpy as np

from wsui.data.dataset import Dataset
from wsui.methods.table import fit_model


def targeted_items(data: Dataset, count: int, exclude: Collection[int] | np.ndarray = (), seed: int = 0) -> np.ndarray:
    """Positions of up to ``count`` items without gold, best first."""
    free = np.setdiff1d(np.flatnonzero(data.gold < 0), np.fromiter(exclude, np.intp))
    return free[np.argsort(fit_model(data, "auto").proba[free].max(axis=1), kind="stable")[:count]]


def targeting_advice(data: Dataset) -> tuple[bool, str]:
    """Whether targeted labels are the recommended queue for this dataset, and why in a sentence."""
    return False, "Random labels improve both the labels and the certificate."
