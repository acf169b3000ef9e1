"""What every kind of source that wsui makes has in common. A new kind is a subclass, and a line in ``kinds.py``."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np

from wsui.data.dataset import Dataset
from wsui.progress import Progress, silent


class Definition(ABC):
    """A frozen dataclass of plain values, with a ``name``, that votes on any items. It holds no code and no secret."""

    kind: ClassVar[str]
    """Its key in ``kinds.KINDS``."""
    sends_items: ClassVar[bool] = False
    """Whether voting sends the items to another machine. A stored definition does so only when the user asks."""
    name: str

    @property
    def summary(self) -> str:
        """What the source does, in a line of plain text for the list on the Rules page."""
        return self.kind

    @property
    def pretrained(self) -> str | None:
        """The pretrained network that voting runs, and downloads on first use."""
        return None

    def prepared(self, data: Dataset, progress: Progress = silent) -> Self:
        """The definition as it is stored, with whatever it takes from the dataset that it is added to."""
        return self

    @abstractmethod
    def vote(self, data: Dataset, progress: Progress = silent) -> np.ndarray:
        """A class number per item, with -1 to abstain; or items x classes probabilities, all 0 to abstain.

        ``data.classes`` are always those that ``prepared`` saw, even after they have been renamed or merged.
        """

    def to_values(self) -> dict[str, Any]:
        """The fields, as JSON holds them."""
        return json.loads(json.dumps(asdict(self)))  # type: ignore[call-overload]

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """The reverse of ``to_values``. They may come from anyone's file, so ``__post_init__`` must check them."""
        return cls(**values)
