"""A model's predictions as a source."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from wsui.analysis.voting import tied
from wsui.data.dataset import Dataset
from wsui.data.spelling import match_classes
from wsui.errors import unknown
from wsui.progress import Progress


@dataclass(frozen=True)
class ModelVotes:
    """Votes for the likeliest class, and abstains on a tie. Only the votes are kept, so new items must bring theirs."""

    kind: ClassVar[str] = "model"
    name: str
    classes: tuple[str, ...]
    probabilities: Callable[[Dataset, Progress], np.ndarray]

    def prepared(self, data: Dataset, progress: Progress) -> Self:
        return self

    def vote(self, data: Dataset, progress: Progress) -> np.ndarray:
        if (numbers := match_classes(self.classes, data.classes)).min() < 0:
            raise unknown("class", self.classes[numbers.argmin()], data.classes)
        proba = self.probabilities(data, progress)
        return np.where(tied(proba), -1, numbers[proba.argmax(axis=1)])

    def to_values(self) -> None:
        return None
