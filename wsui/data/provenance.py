"""How each gold label was chosen. A certificate rests on this record."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np


class Origin(IntEnum):
    """Where an item's gold label came from."""

    NONE = 0
    IMPORTED = 1
    """Came with the data, or was revealed by a budget: taken as a random sample of fixed size."""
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


@dataclass(frozen=True, eq=False)
class Annotation:
    """What a certificate must know about the gold that was added by hand.

    ``draws`` is a prefix of one uniformly random order of the items without imported gold. It lists every item that
    the random queue has passed: answered, skipped, or already answered in another queue. ``superseded`` has an
    (item, class) row for each answer that was changed after the votes were seen. ``audits`` are oldest first, and
    none is ever removed, since each one has used up some of the failure probability.
    """

    draws: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    superseded: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.intp))
    audits: tuple[Audit, ...] = ()
