"""What a label model hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from wsui.analysis.voting import Subset
from wsui.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted label model. ``proba`` is its own opinion of every item, before the gold is written in."""

    proba: np.ndarray
    predict: Callable[[Dataset], np.ndarray]
    """Probabilities for other items that have the same sources and classes, in the same order."""
    subset: Subset | None = None
    """Set only where the labels are exactly this subset's majority vote."""
    weights: np.ndarray | None = None
    """Per source, how much it counts. A source with weight 0 is unused."""
    plug_in: float | None = None
    trace: pd.DataFrame | None = None
    """The course of the search or the optimisation, a row per step."""
    details: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
