"""What one curve of a sweep is: a method, and the kind of label that its budget buys."""

import re
from dataclasses import dataclass

from wsui.data.dataset import Dataset
from wsui.data.weak import NOISE
from wsui.errors import InputError
from wsui.methods.table import DEFAULT_SWEEP, DEFAULT_SWEEP_WITHOUT_SOURCES, TABLE, method_named

BAG_SIZE = 16
NOISE_PERCENT = round(100 * NOISE)
NOUNS = {
    "gold": "label",
    "complementary": "complementary label",
    "bags": "bag",
    "noisy": "noisy label",
    "positives": "positive",
}
PRICES = {"gold": 1.0, "complementary": 0.25, "bags": 2.0, "noisy": 0.25, "positives": 0.5}
"""The price of one label of each kind, or of one bag's proportions, until the user sets them."""
_ENDINGS = {
    "bags": "a bag size",
    "complementary": "nothing",
    "noisy": "the share of wrong labels, such as 20%",
    "positives": "nothing",
    "any": "targeted, complementary, positives, a bag size, or a share of wrong labels such as 20%",
}


@dataclass(frozen=True)
class Series:
    """``buys`` is a key of ``PRICES``. Gold is random unless ``targeted``."""

    method: str
    buys: str = "gold"
    targeted: bool = False
    bag_size: int = 0
    noise_percent: int = 0

    @property
    def trained(self) -> bool:
        return TABLE[self.method].trained

    @property
    def gold_only(self) -> bool:
        """Whether it learns from random gold alone, and so is the baseline that weak labels must beat."""
        return TABLE[self.method].supervision == "gold" and not self.targeted

    @property
    def slow(self) -> bool:
        """Such curves wait for the others, so that a first one shows soon."""
        return self.trained or self.targeted or TABLE[self.method].slow

    @property
    def label(self) -> str:
        """The heading of its column in a data frame."""
        return self.method + self._variant

    @property
    def title(self) -> str:
        """The name in a legend or a sentence."""
        return (TABLE[self.method].title + self._variant).replace(") (", ", ")

    @property
    def labels(self) -> str:
        """What it buys, in words."""
        if self.bag_size:
            return f"bags of {self.bag_size}"
        if self.buys == "noisy":
            return f"labels with {self.noise_percent}% noise"
        return "positives" if self.buys == "positives" else f"{self.buys} labels"

    @property
    def _variant(self) -> str:
        if self.bag_size:
            return f" ({self.labels})"
        if self.buys == "noisy":
            return f" ({self.noise_percent}% noise)"
        return " (targeted)" if self.targeted else "" if self.buys == "gold" else f" ({self.buys})"


def series_named(name: str) -> Series:
    """Read a method's name, which may end in ``:targeted``, ``:complementary``, ``:positives``, a bag size, or a
    share of wrong labels.

    >>> [series_named(name).title for name in ("auto:targeted", "llp:32", "train-auto:complementary")]
    ['Auto (targeted)', 'Proportion matching (bags of 32)', 'Auto (network, complementary)']
    >>> [series_named(name).title for name in ("gce", "train-auto:30%", "nnpu")]
    ['Robust loss (20% noise)', 'Auto (network, 30% noise)', 'Non-negative PU risk (positives)']
    """
    method, _, variant = str(name).partition(":")
    needs = TABLE[method].supervision if method_named(method, TABLE).trained else "gold"
    if needs in ("gold", "votes", "any") and variant in ("", "targeted"):
        return Series(method, targeted=bool(variant))
    for kind in ("complementary", "positives"):
        if needs in (kind, "any") and variant in ("", kind):
            return Series(method, kind)
    if needs in ("noisy", "any") and re.fullmatch(r"(noisy|[0-9]{1,2}%)?", variant):
        return Series(method, "noisy", noise_percent=int(variant[:-1]) if "%" in variant else NOISE_PERCENT)
    if needs in ("bags", "any") and (not variant or (variant.isdecimal() and int(variant))):
        return Series(method, "bags", bag_size=int(variant or BAG_SIZE))
    raise InputError(f"{name!r} is no method. After '{method}:' comes {_ENDINGS.get(needs, 'targeted')}.")


def default_methods(data: Dataset) -> list[str]:
    """What to compare when the user names nothing, with the gold-only baseline last."""
    return list(DEFAULT_SWEEP if data.sources else DEFAULT_SWEEP_WITHOUT_SOURCES)
