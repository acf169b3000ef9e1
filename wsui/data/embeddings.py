"""The vectors that a pretrained model gave a dataset's items."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Items x dimensions ``vectors``, and what it takes to give new items theirs."""

    vectors: np.ndarray
    model: str
    """One of wsui's short names, a name on the Hugging Face hub, or a folder."""
    side: int = 0
    """The size in pixels at which the model read the images. 0 where it read the texts."""

    @property
    def kind(self) -> str:
        """What was embedded: "images" or "texts"."""
        return "images" if self.side else "texts"
