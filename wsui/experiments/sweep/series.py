"""What one curve of a sweep is: a method, and the kind of label that its budget buys."""

from dataclasses import dataclass

from wsui.data.dataset import Dataset
from wsui.errors import InputError, unknown
from wsui.learning import options
from wsui.methods.table import METHODS

TRAINED_AUTO = "train-auto"
TRAINED = {TRAINED_AUTO if name == "auto" else name: method for name, method in options.METHODS.items()}
BASELINES = ("gold-only", "supervised")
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
        return self.method in TRAINED

    @property
    def slow(self) -> bool:
        """Such curves wait for the others, so that a first one shows soon."""
        return self.trained or self.targeted or self.method == "auto"

    @property
    def label(self) -> str:
        """The name in a legend or a sentence."""
        if self.bag_size:
            return f"{self.method} (bags of {self.bag_size})"
        if self.targeted:
            return f"{self.method} (targeted)"
        return f"{self.method} (complementary)" if self.buys != "gold" else self.method


def series_named(name: str) -> Series:
    """Read a method's name, which may end in ``:targeted``, ``:complementary``, or a bag size.

    >>> [series_named(name).label for name in ("auto:targeted", "llp:32", "scl-nl", "train-auto:complementary")]
    ['auto (targeted)', 'llp (bags of 32)', 'scl-nl (complementary)', 'train-auto (complementary)']
    """
    method, _, variant = str(name).partition(":")
    if method not in METHODS and method not in TRAINED:
        raise unknown("method", method, [*METHODS, *TRAINED])
    needs = TRAINED[method].supervision if method in TRAINED else "gold"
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
    return ["auto", "mv", "dawid-skene", "gold-only"] if data.sources else ["scl-nl", "llp", "supervised"]
