"""What the programs know: error rates from the gold items, and votes from the items without gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsui.analysis.voting import Subset, errors_on_gold, tie_order
from wsui.data.dataset import Dataset
from wsui.data.votes import row_blocks

MOST_PATTERNS = 5_000
"""With more distinct vote patterns than this, they are counted on a sample of that many items."""
MOST_CELLS = 20_000_000
CHUNK = 65_536


@dataclass(frozen=True, eq=False)
class PatternCounts:
    """The vote patterns of some sources after their flips (``votes``), and how many items show each (``sizes``)."""

    votes: np.ndarray
    sizes: np.ndarray
    rates: np.ndarray
    """Each source's error rate on the gold."""
    order: np.ndarray
    """The classes, in the order in which they win ties."""
    sampled: bool = False

    @cached_property
    def allowed(self) -> np.ndarray:
        """Per source: how many of its votes may be wrong."""
        return self.rates * (self.sizes @ (self.votes >= 0))

    def of(self, columns: Sequence[int]) -> "PatternCounts":
        """The counts for some of these sources. Equal patterns are merged where few are possible."""
        votes, sizes, base = self.votes[:, columns], self.sizes, len(self.order) + 1
        if base ** len(columns) <= 4 * len(sizes):
            places = base ** np.arange(len(columns))
            sizes = np.bincount((votes + 1) @ places, sizes)
            codes = np.flatnonzero(sizes)
            votes, sizes = (codes[:, None] // places % base - 1).astype(votes.dtype), sizes[codes]
        return PatternCounts(votes, sizes, self.rates[list(columns)], self.order, self.sampled)

    def conflicts(self) -> np.ndarray:
        """Sources x sources: on how many items two of them vote for different classes."""
        both = [(self.votes >= 0), *(self.votes == label for label in np.unique(self.votes) if label >= 0)]
        together = [(cast.T * self.sizes) @ cast for cast in both]
        return together[0] - sum(together[1:])


def unlabeled_items(data: Dataset) -> np.ndarray:
    """The items without gold, or all of them where every item has gold."""
    items = np.flatnonzero(data.gold < 0)
    return items if len(items) else np.arange(len(data))


def coverage(data: Dataset) -> np.ndarray:
    """Per source: the share of the ``unlabeled_items`` on which it votes."""
    n_items = len(data) - len(data.gold_items)
    return (data.votes.cast - errors_on_gold(data)[1]) / n_items if n_items else data.votes.cast / len(data)


def sample(items: np.ndarray, most: int) -> np.ndarray:
    """At most ``most`` of the items, always the same ones."""
    return items if len(items) <= most else np.sort(np.random.default_rng(0).choice(items, most, replace=False))


def error_rates(data: Dataset, subset: Subset, unmeasured: float = 1.0) -> np.ndarray:
    """Per member, after its flip: the share of its votes on the gold that are wrong, or ``unmeasured`` with none."""
    wrong, cast = (part[list(subset.members)] for part in errors_on_gold(data))
    wrong = np.where(_flips(subset), cast - wrong, wrong)
    return np.divide(wrong, cast, out=np.full(len(cast), unmeasured, float), where=cast > 0)


def count_patterns(data: Dataset, subset: Subset) -> PatternCounts:
    """Count the vote patterns of a subset's members on the items without gold."""
    size, items = len(subset.members), unlabeled_items(data)
    most = min(MOST_PATTERNS, max(200, MOST_CELLS // (size * min(size + 1, len(data.classes)))))
    hard = data.votes.hard
    crowded = len(items) > 4 * most and len(hard.take(sample(items, 4 * most), subset.members).patterns.sizes) > most
    patterns = None if crowded else hard.take(sources=subset.members).take(items).patterns
    sampled = patterns is None or len(patterns.sizes) > most
    if patterns is None or sampled:
        patterns = hard.take(sample(items, most), subset.members).patterns
    votes = patterns.votes.dense()
    votes = np.where(_flips(subset) & (votes >= 0), 1 - votes, votes)
    return PatternCounts(votes, patterns.sizes.astype(float), error_rates(data, subset), tie_order(data), sampled)


def disagreements(data: Dataset, subset: Subset) -> np.ndarray:
    """Members x members, after their flips: the share of all items without gold on which two differ.

    For two classes and no abstentions on those items.
    """
    votes, items = data.votes.dense(sources=subset.members), unlabeled_items(data)
    products = np.zeros((len(subset.members),) * 2)
    for block in row_blocks(len(items), CHUNK):
        signs = 2 * votes[items[block]].astype(np.float32) - 1
        products += signs.T @ signs
    turn = np.where(_flips(subset), -1, 1)
    return (1 - products * np.outer(turn, turn) / len(items)) / 2


def _flips(subset: Subset) -> np.ndarray:
    return np.array([source in subset.flipped for source in subset.members], bool)
