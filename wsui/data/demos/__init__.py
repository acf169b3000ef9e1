"""Small real datasets that open offline. Their sources are made when the demo is built."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from wsui.data.dataset import Dataset
from wsui.data.demos.odd_even import odd_even
from wsui.data.demos.pixel_rules import pixel_rules
from wsui.data.demos.scipy_sentences import scipy_sentences
from wsui.data.demos.shifted_domains import shifted_domains
from wsui.data.demos.weak_digits import BAG_SIZE, digit_bags, noisy_digits, not_this_digit
from wsui.errors import unknown

RAW, VOTES, WEAK = "Raw items", "Votes", "Weak labels"
"""The ways in which people start."""


@dataclass(frozen=True)
class Demo:
    """A demo's title, what it is made from, the function that makes it, and how much gold it reveals."""

    title: str
    made_from: str
    build: Callable[[], Dataset]
    start: str = VOTES
    gold: int = 100


DEMOS = {
    "odd-even": Demo(
        "Odd or even",
        "Two classes and 19 dependent sources: small classifiers that each saw only a part of the image, or only a "
        "few of the digits. A few of them together beat the vote of all.",
        odd_even,
    ),
    "shifted-domains": Demo(
        "Shifted domains",
        "The digits 5 to 9, and six classifiers that give probabilities. Each was trained on distorted digits "
        "(blurred, slanted, rotated, ...) and now votes on clean ones.",
        shifted_domains,
    ),
    "pixel-rules": Demo(
        "Abstaining rules",
        "All ten digits, and 30 rules on where the ink lies (Left, Middle or Right, in rows 1 to 4 from the top). "
        "Each rule votes for one digit or abstains, so some items get no vote.",
        pixel_rules,
    ),
    "sentences": Demo(
        "Sentences",
        "Sentences from the docstrings of five parts of SciPy, each classed by its part. One rule for each class is "
        "written, and most items have no vote yet: add yours on the Rules page.",
        scipy_sentences,
        RAW,
    ),
    "noisy": Demo(
        "Noisy labels",
        "All ten digits, each with one label. A fifth of the labels are wrong: find them on the Labels page.",
        noisy_digits,
        WEAK,
        gold=0,
    ),
    "bags": Demo(
        "Bags",
        f"All ten digits, in bags of {BAG_SIZE}. Only each bag's share of each digit is known.",
        digit_bags,
        WEAK,
        gold=0,
    ),
    "complementary": Demo(
        "Not this digit",
        "All ten digits. Of each image we know only three digits that it does not show.",
        not_this_digit,
        WEAK,
        gold=0,
    ),
}


@cache
def demo(name: str = "odd-even") -> Dataset:
    """A small dataset that opens offline.

    Parameters
    ----------
    name
        Handwritten digits with votes: "odd-even", "shifted-domains" or "pixel-rules". The same with weak labels:
        "noisy", "bags" or "complementary". Text with a few rules: "sentences".

    Returns
    -------
    Dataset
        With every label as hidden truth. Beside votes and rules, 100 of them are revealed as gold.

    Examples
    --------
    >>> demo("odd-even")
    Dataset(1,397 items, 19 sources, 2 classes, 100 gold)
    """
    if name not in DEMOS:
        raise unknown("demo", name, DEMOS)
    data = DEMOS[name].build()
    return replace(data, name=name, notes=(DEMOS[name].made_from, *data.notes)).reveal(DEMOS[name].gold)
