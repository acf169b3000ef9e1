"""What one curve of a sweep is: a method, and the kind of label that its budget buys."""

from dataclasses import dataclass

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.table import DEFAULT_SWEEP, DEFAULT_SWEEP_WITHOUT_SOURCES, TABLE, method_named

BAG_SIZE = 16
NOUNS = {"gold": "label", "complementary": "complementary label", "bags": "bag"}
PRICES = {"gold": 1.0, "complementary": 0.25, "bags": 2.0}
"""The price of one gold label, one complementary label and one bag's proportions, until the user sets them."""


@dataclass(frozen=True)
class Series:
    """``buys`` is a key of ``PRICES``. Gold is random unless ``targeted``."""

    method: str
    buys: str = "gold"
    targeted: bool = False
    bag_size: int = 0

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
    def _variant(self) -> str:
        if self.bag_size:
            return f" (bags of {self.bag_size})"
        return " (targeted)" if self.targeted else "" if self.buys == "gold" else f" ({self.buys})"


def series_named(name: str) -> Series:
    """Read a method's name, which may end in ``:targeted``, ``:complementary``, or a bag size.

    >>> [series_named(name).title for name in ("auto:targeted", "llp:32", "train-auto:complementary")]
    ['Auto (targeted)', 'Proportion matching (bags of 32)', 'Auto (network, complementary)']
    """
    method, _, variant = str(name).partition(":")
    needs = TABLE[method].supervision if method_named(method, TABLE).trained else "gold"
    if needs in ("gold", "votes", "any") and variant in ("", "targeted"):
        return Series(method, targeted=bool(variant))
    if needs in ("complementary", "any") and variant in ("", "complementary"):
        return Series(method, "complementary")
    if needs in ("bags", "any") and (not variant or (variant.isdecimal() and int(variant))):
        return Series(method, "bags", bag_size=int(variant or BAG_SIZE))
    endings = {"bags": "a bag size", "complementary": "nothing", "any": "targeted, complementary or a bag size"}
    raise InputError(f"{name!r} is no method. After '{method}:' comes {endings.get(needs, 'targeted')}.")


def default_methods(data: Dataset) -> list[str]:
    """What to compare when the user names nothing, with the gold-only baseline last."""
    return list(DEFAULT_SWEEP if data.sources else DEFAULT_SWEEP_WITHOUT_SOURCES)
