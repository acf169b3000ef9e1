"""The default label model."""

from wsui.data.dataset import Dataset
from wsui.methods import dawid_skene, majority
from wsui.methods.result import Fitted


def fit(data: Dataset) -> Fitted:
    """Blend several views of the votes."""
    return dawid_skene.fit(data, steps=2) if data.sources else majority.fit_constant(data)
