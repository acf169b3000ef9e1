"""How each gold label was chosen, and what changed after it was known. A certificate rests on this record."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import count, islice

import numpy as np

from wsui.data.rounds import Round

ELSEWHERE = -1
"""The version of random draws that were read from a table which was made for other sources or content."""


class Origin(IntEnum):
    """Where an item's gold label came from."""

    NONE = 0
    IMPORTED = 1
    """Came with the data, or was revealed by a budget."""
    RANDOM = 2
    TARGETED = 3
    AUDIT = 4


@dataclass(frozen=True, eq=False)
class Audit:
    """A labeling frozen before any of its ``draws`` was made.

    The draws are a prefix of a fresh, uniformly random order of the items without imported gold. ``planned`` is the
    number of draws decided on at the start. While the audit is ``open`` its answers enter no fit.
    """

    labels: np.ndarray
    draws: np.ndarray
    planned: int
    method: str
    open: bool = True
    number: int = 1
    """Its place among the dataset's audits, which ``Annotation`` fills in."""


def _no_items() -> np.ndarray:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Annotation:
    """What a certificate must know about the gold that wsui drew, and about gold that was changed."""

    draws: np.ndarray = field(default_factory=_no_items)
    """The items that the random queue has passed, in order: answered, skipped, or answered in another queue before.
    Each was drawn uniformly from the remaining items without imported gold."""
    superseded: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.intp))
    """An (item, class) row for each answer that was changed or removed after the votes were seen."""
    audits: tuple[Audit, ...] = ()
    """Oldest first. None is ever removed, since each one has used up some of the failure probability."""
    draw_versions: np.ndarray = field(default_factory=_no_items)
    """The dataset's version at each of the ``draws``; 0 where it is not given."""
    postponed: np.ndarray = field(default_factory=_no_items)
    """The draws that were answered only after later ones."""
    removed: np.ndarray = field(default_factory=_no_items)
    """The items whose imported gold was removed. They still belong to its sample."""
    revealed: bool = False
    """Whether wsui drew the imported gold at random from all the items, as a gold budget does."""
    rounds: tuple[Round, ...] = ()
    """Of labeling to a target, oldest first."""
    void_tests: tuple[int, ...] = ()
    """The places of tests to a target that a change of the classes has ended."""

    def __post_init__(self) -> None:
        numbered = tuple(replace(audit, number=number) for number, audit in enumerate(self.audits, 1))
        object.__setattr__(self, "audits", numbered)
        if not len(self.draw_versions):
            object.__setattr__(self, "draw_versions", np.zeros(len(self.draws), np.intp))

    def place_of_audit(self, number: int) -> int:
        """Audits and tests to a target share one failure probability, by their places in one series, counted from 0."""
        taken = {*self.void_tests, *(one.place for one in self.rounds)}
        return next(islice((place for place in count() if place not in taken), number - 1, None))

    @property
    def next_place(self) -> int:
        """Of an audit or a test that starts now."""
        return self.place_of_audit(len(self.audits) + 1)

    @property
    def has_tested(self) -> bool:
        """Whether labeling to a target has begun to test. From then on the other gold certifies nothing."""
        return any(one.stake for one in self.rounds)


@dataclass(frozen=True)
class Versions:
    """A dataset's version starts at 0, and rises whenever a source, the content or the set of items changes.

    Each gold label and each source records the version at which it arrived. So it is known which came first.
    """

    current: int = 0
    features: int = 0
    """The version at which the features were added."""
    restart: int = 0
    """The latest version that discarded items or content. Only the user can vouch for older gold."""
    embeddings: int = 0
    """The version at which the embeddings were added."""

    @property
    def content(self) -> int:
        """The version since which the features and the embeddings have been what they are now."""
        return max(self.features, self.embeddings)
