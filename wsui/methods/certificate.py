"""The certified error of any labeling."""

import numpy as np

from wsui.analysis.voting import Subset
from wsui.data.dataset import Dataset
from wsui.methods.result import Bound


def certify(
    data: Dataset,
    labels: np.ndarray,
    confidence: float = 0.95,
    *,
    subset: Subset | None = None,
    method: str | None = None,
) -> Bound:
    """Bound the error of ``labels`` on the items without gold."""
    return Bound(1.0, None, confidence, "No route certifies these labels.")
