"""All that decides a run, as the Train page and ``wsui train`` describe it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.weak import NOISE, with_bags, with_complementary, with_noisy_labels, with_positives
from wsui.errors import InputError, counted
from wsui.experiments.estimate import TRUTH, scored_items
from wsui.experiments.trained import hold_out
from wsui.learning import supervision
from wsui.learning.options import MODEL_TITLES
from wsui.learning.settings import SETTINGS, TrainingSettings
from wsui.methods.table import DEFAULT_METHOD, TRAINING_METHODS, title

SIMULATIONS: dict[str, Callable[..., Dataset]] = {
    "bags": with_bags,
    "complementary": with_complementary,
    "noisy": with_noisy_labels,
    "positives": with_positives,
}
"""By the field of a recipe that holds its keywords."""


@dataclass(frozen=True)
class Recipe(TrainingSettings):
    """A run of ``wsui.train``, as plain values that a job can store. It also takes all the settings of that function.

    Parameters
    ----------
    method : str, default="auto"
        The training method.
    bags, complementary, noisy, positives : dict, optional
        To make one kind of weak label first: the keywords of ``wsui.with_bags``, ``wsui.with_complementary``,
        ``wsui.with_noisy_labels`` or ``wsui.with_positives``.
    use_gold : bool, default=True
        Whether the gold is used beside the weak labels. Positives always take its place.
    hold_out : bool, default=True
        Whether, without hidden truth, some random gold is kept from the run to measure it; see ``wsui.hold_out``.

    Examples
    --------
    >>> Recipe("llp", model="mlp", bags={"size": 16, "kind": "random"}, seed=2).title
    'Proportion matching, MLP, random bags of 16, seed 2'
    """

    method: str = DEFAULT_METHOD
    _: KW_ONLY
    bags: dict[str, Any] | None = None
    complementary: dict[str, Any] | None = None
    noisy: dict[str, Any] | None = None
    positives: dict[str, Any] | None = None
    use_gold: bool = True
    hold_out: bool = True

    @property
    def title(self) -> str:
        """What tells this run from others, in a few words."""
        method = TRAINING_METHODS.get(self.method)
        needs = method.needs if method else ()
        only_gold = needs == ("gold",) and not self.positives  # Other methods read what is made, or are refused.
        changed = {name: value for name, value in self.changed().items() if name in SETTINGS}
        if needs and ("votes" not in needs or (method and method.raw_votes)):
            changed.pop("label_model", None)
        if isinstance(changed.get("label_model"), str):
            changed["label_model"] = title(changed["label_model"])
        words = [
            method.title if method else self.method,
            " on ".join(filter(None, (MODEL_TITLES.get(self.model or "", self.model), self.backbone))),
            not only_gold and self.made_labels,
            not self.use_gold and "no gold",
            *(SETTINGS[name].words.format(value) for name, value in changed.items()),
        ]
        return ", ".join(str(word) for word in words if word)

    @property
    def made_labels(self) -> str:
        """The weak labels that are made for this run, in words; empty where it takes the dataset's own."""
        if self.bags:
            return f"{self.bags.get('kind', 'random')} bags of {self.bags['size']}"
        if self.complementary:
            count = self.complementary.get("per_item", 1)
            kind = self.complementary.get("kind", "uniform")
            kind = f"{self.complementary.get('noise', 0.1):.0%} noise" if kind == "noisy" else kind
            return f"complementary, {kind}{f', {count} each' * (count > 1)}"
        if self.noisy:
            return f"{self.noisy.get('noise', NOISE):.0%} {self.noisy.get('kind', 'uniform')} noise"
        return counted(self.positives["count"], "positive") if self.positives else ""

    def changed(self) -> dict[str, Any]:
        """The fields that differ from their defaults, the method first."""
        values = {"method": self.method} | vars(self)
        return {name: value for name, value in values.items() if not np.array_equal(value, getattr(Recipe, name))}

    def prepare(self, data: Dataset) -> Dataset:
        """The dataset to train on. Labels that are made take the place of its votes and its own weak labels."""
        made = [kind for kind in SIMULATIONS if getattr(self, kind)]
        if len(made) > 1:
            raise InputError(f"Make one kind of weak label, not both {made[0]} and {made[1]}.")
        for kind in made:
            data = replace(data.take_sources([]), bags=None, proportions=None, complementary=None)
            data = SIMULATIONS[kind](data, **getattr(self, kind), seed=self.seed)
        if not self.use_gold and not self.positives:
            return data.keep_gold(np.empty(0, np.intp))
        return hold_out(data) if self.hold_out and TRUTH not in scored_items(data) else data

    def outline(self, data: Dataset) -> Dataset:
        """Like ``prepare``, with random bags for k-means ones: at once, and as good for asking what applies."""
        return replace(self, hold_out=False, bags=self.bags and self.bags | {"kind": "random"}).prepare(data)

    def check(self, data: Dataset) -> None:
        """Refuse a run that can't be trained."""
        supervision.check(self.outline(data), self.method, self)
