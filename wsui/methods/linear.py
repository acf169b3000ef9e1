"""A fitted multinomial logistic regression on the votes, the content, or both."""

from dataclasses import dataclass

import numpy as np

from wsui.analysis.rows import probabilities
from wsui.content.encoders import Encoder
from wsui.data.dataset import Dataset
from wsui.methods.model import FittedLabelModel


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearModel(FittedLabelModel):
    """The softmax of the intercepts, plus the votes and each encoder's vectors times their slopes."""

    intercepts: np.ndarray
    vote_slopes: np.ndarray | None = None
    """(Sources * classes) x classes."""
    encoders: tuple[Encoder, ...] = ()
    content_slopes: tuple[np.ndarray, ...] = ()
    """For each encoder, its columns x classes."""

    def probabilities(self, data: Dataset) -> np.ndarray:
        logits = np.tile(self.intercepts.astype(float), (len(data), 1))
        if self.vote_slopes is not None:
            logits += data.votes.mass @ self.vote_slopes
        for encoder, slopes in zip(self.encoders, self.content_slopes, strict=True):
            logits += encoder.vectors(data) @ slopes
        return probabilities(logits)
