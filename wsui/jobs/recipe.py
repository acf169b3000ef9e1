"""All that decides a run, as the Train page and ``wsui train`` describe it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.weak import with_bags, with_complementary
from wsui.errors import InputError
from wsui.learning import options

NETWORK = ("model", "backbone", "device", "epochs", "seed")
CHECKED = (*NETWORK, "batch_size", "learning_rate", "label_model")
SETTINGS = (*CHECKED, "mirror")


@dataclass(frozen=True)
class Recipe:
    """The keywords of ``wsui.train`` and, to make weak labels first, those of ``with_bags`` or ``with_complementary``.

    >>> Recipe("llp", model="mlp", bags={"size": 16, "kind": "random"}, seed=2).title
    'llp, mlp, random bags of 16, seed 2'
    """

    method: str = "auto"
    model: str | None = None
    backbone: str | None = None
    device: str = "auto"
    seed: int = 0
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    mirror: bool = False
    label_model: str = "auto"
    bags: dict[str, Any] | None = None
    complementary: dict[str, Any] | None = None
    use_gold: bool = True

    @property
    def title(self) -> str:
        """What tells this run from others, in a few words."""
        words = [
            f"end-model on {self.label_model}" if self.method == "end-model" else self.method,
            " on ".join(filter(None, (self.model, self.backbone))),
            self.made_labels,
            not self.use_gold and "no gold",
            self.epochs and f"{self.epochs} epochs",
            self.batch_size and f"batches of {self.batch_size}",
            self.learning_rate and f"rate {self.learning_rate:g}",
            self.mirror and "mirrored",
            self.seed and f"seed {self.seed}",
        ]
        return ", ".join(str(word) for word in words if word)

    @property
    def made_labels(self) -> str:
        """The weak labels that are made for this run, in words; empty where it takes the dataset's own."""
        if self.bags:
            return f"{self.bags['kind']} bags of {self.bags['size']}"
        if self.complementary:
            count = self.complementary.get("per_item", 1)
            return f"complementary, {self.complementary['kind']}{f', {count} each' * (count > 1)}"
        return ""

    def keywords(self, *names: str) -> dict[str, Any]:
        """The named settings, or all the keywords of ``wsui.train``."""
        return {name: getattr(self, name) for name in names or SETTINGS}

    def prepare(self, data: Dataset) -> Dataset:
        """The dataset to train on. Labels that are made take the place of its votes and its own weak labels."""
        if self.bags and self.complementary:
            raise InputError("Make either bags or complementary labels, not both.")
        if self.bags or self.complementary:
            data = replace(data.take_sources([]), bags=None, proportions=None, complementary=None)
        if self.bags:
            data = with_bags(data, **self.bags, seed=self.seed)
        if self.complementary:
            data = with_complementary(data, **self.complementary, seed=self.seed)
        return data if self.use_gold else data.keep_gold(np.empty(0, np.intp))

    def outline(self, data: Dataset) -> Dataset:
        """Like ``prepare``, with random bags for k-means ones: at once, and as good for asking what applies."""
        return replace(self, seed=0, bags=self.bags and self.bags | {"kind": "random"}).prepare(data)

    def check(self, data: Dataset) -> None:
        """Refuse a run that can't be trained."""
        options.check(self.outline(data), self.method, **self.keywords(*CHECKED))
