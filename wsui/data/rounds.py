"""The record of labeling to a target: what the user asked for, and each round of items that wsui drew for it."""

from dataclasses import dataclass, replace
from math import floor
from numbers import Real

import numpy as np

from wsui.errors import InputError, unknown

ALL, ACCEPTED = "all", "accepted"


@dataclass(frozen=True)
class Target:
    """At most ``max_error`` wrong ``among`` "all" the items, or among the labels that are "accepted" from the model.

    >>> Target(0.05).allowed(items=1000, accepted=600), Target(0.05, "accepted").allowed(items=1000, accepted=600)
    (50, 30)
    """

    max_error: float
    among: str = ALL
    confidence: float = 0.95

    def __post_init__(self) -> None:
        if not (isinstance(self.max_error, Real) and 0 <= self.max_error < 1):
            raise InputError(f"The target is a share from 0 to below 1, such as 0.05 for 5%, not {self.max_error!r}.")
        if not (isinstance(self.confidence, Real) and 0 < self.confidence < 1):
            raise InputError(f"The confidence must lie between 0 and 1, such as 0.95, not {self.confidence!r}.")
        if self.among not in (ALL, ACCEPTED):
            raise unknown("kind of target", self.among, (ALL, ACCEPTED))
        object.__setattr__(self, "max_error", float(self.max_error))
        object.__setattr__(self, "confidence", float(self.confidence))

    def __str__(self) -> str:
        labels = "all the labels" if self.among == ALL else "the accepted labels"
        return f"at most {100 * self.max_error:.3g}% of {labels} wrong"

    def allowed(self, items: int, accepted: int) -> int:
        """How many labels may be wrong."""
        return floor(self.max_error * (items if self.among == ALL else accepted) + 1e-9)


@dataclass(frozen=True, eq=False)
class Round:
    """Labels that were fixed, and then a coin that was tossed for each item to decide whether to ask for it."""

    target: Target
    labels: np.ndarray
    """The model's label for every item."""
    tested: np.ndarray
    """A mask of the items whose labels the round bets on. Only those can be among the "accepted" labels."""
    stake: float
    """The size of that bet, from 0 to below the chance of any tested item."""
    draws: np.ndarray
    """The items to ask for, in order."""
    chances: np.ndarray
    """For each draw, the chance at which the bet was priced."""
    doubts: np.ndarray
    """For each draw, the model's probability that its label is wrong."""
    offset: float = 0.0
    """The log of how much likelier these draws are under the priced chances than under those of the coins."""
    forecast: int = 0
    """How many further labels were expected to be needed, with these draws."""
    place: int = 0
    """Rounds with the same place are one test. See ``Annotation.place_of_audit``."""

    def check(self, n_items: int, n_classes: int) -> "Round":
        """Raise ``ValueError`` if a stored round does not fit its dataset, or could not have been drawn."""
        per_item = self.labels.shape == self.tested.shape == (n_items,) and self.tested.dtype == bool
        per_draw = self.draws.shape == self.chances.shape == self.doubts.shape == np.unique(self.draws).shape
        if not (per_item and per_draw and _below(self.labels, n_classes) and _below(self.draws, n_items)):
            raise ValueError("a round of labeling to a target does not fit the dataset")
        shares = np.r_[self.stake, self.chances, self.doubts]
        too_bold = self.stake >= self.chances[self.tested[self.draws]].min(initial=1)
        if too_bold or self.place < 0 or not np.isfinite(self.offset) or not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError("a round of labeling to a target has impossible chances")
        return self

    def with_more_items(self, count: int) -> "Round":
        """The round in a dataset with further items at its end, on which it did not bet."""
        return replace(self, labels=np.pad(self.labels, (0, count)), tested=np.pad(self.tested, (0, count)))


def asked_items(rounds: tuple[Round, ...]) -> np.ndarray:
    """Every item that the rounds have drawn, in order."""
    draws = np.concatenate([np.empty(0, np.intp), *(one.draws for one in rounds)])
    return draws[np.sort(np.unique(draws, return_index=True)[1])]


def _below(numbers: np.ndarray, limit: int) -> bool:
    return numbers.dtype.kind in "iu" and bool(((numbers >= 0) & (numbers < limit)).all())
