"""What the gold says about the labels of the other items: an interval for each source's risk.

A risk is linear in the labeling Y: it falls as the source's *agreement*, the mean of <vote_i, Y_i> over the items
without gold, rises. An abstention is a vote of zeros, so it constrains nothing. The limits are kept as agreements.
Labelings and losses are classes x rows arrays, where a row is an item or a group of items with the same votes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from wsui.analysis.intervals import alpha_of, exact_interval
from wsui.analysis.rows import CELLS_AT_ONCE, ENOUGH_VOTES_PER_CELL, Rows
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.errors import InputError
from wsui.methods.majority import require_gold, require_sources
from wsui.methods.subsets.statistics import sample, unlabeled_items

ENOUGH_ITEMS = 10_000


@dataclass(frozen=True, eq=False)
class Constraints:
    """The labelings open to the adversary: those in which each source's agreement lies from ``low`` to ``high``."""

    items: np.ndarray
    """Positions of the items that the adversary labels."""
    sources: np.ndarray
    """Positions of the constrained sources: those that vote on both the gold and ``items``."""
    votes: Votes
    """Rows x constrained sources."""
    row_of_item: np.ndarray
    low: np.ndarray
    high: np.ndarray
    gold_votes: np.ndarray
    """On how many gold items each source was measured."""
    measured: bool
    """Whether the limits are the measured risks themselves, with no width added."""
    notes: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.votes.n_classes, self.votes.shape[0]

    @cached_property
    def shares(self) -> np.ndarray:
        """Each row's share of the items."""
        return np.bincount(self.row_of_item) / len(self.items)

    @cached_property
    def coverage(self) -> np.ndarray:
        """The share of the items on which each source votes."""
        return self.agreement(np.ones(self.shape))

    @cached_property
    def support(self) -> sp.csc_array:
        return support_of(self.votes)

    @cached_property
    def transposed(self) -> sp.csr_array:
        return self.support.T

    def scores(self, multipliers: np.ndarray) -> np.ndarray:
        """Classes x rows: the sum of the votes, each weighted by its source's multiplier."""
        return (self.support @ multipliers).reshape(self.shape)

    def agreement(self, labeling: np.ndarray) -> np.ndarray:
        """Each source's agreement with a labeling."""
        return self.transposed @ (labeling * self.shares).ravel()

    def without_unvoted_classes(self) -> Constraints:
        """The same constraints on fewer classes: per row, those that have a vote, and one for all the others.

        No constraint tells the classes without a vote apart, so the same agreements can be reached.
        """
        cast, n_classes = self.votes.to_list(), self.votes.n_classes
        if self.votes.soft is not None or self.votes.per_item.max() + 1 >= n_classes:
            return self
        cells, cell_of = np.unique(cast.item.astype(np.intp) * n_classes + cast.label, return_inverse=True)
        places = np.arange(len(cells)) - np.searchsorted(cells // n_classes, cells // n_classes)
        renumbered = cast._replace(label=places[cell_of])
        return replace(self, votes=Votes.from_list(renumbered, self.votes.shape, int(places.max()) + 2))

    def per_item(self) -> Constraints:
        """The same constraints with a row for each of ``items``, for a loss that depends on more than the votes."""
        return replace(self, votes=self.votes.take(self.row_of_item), row_of_item=np.arange(len(self.items)))

    def per_source(self, values: np.ndarray, n_sources: int) -> np.ndarray:
        """Values of the constrained sources in the dataset's order, with 0 for the other sources."""
        return np.bincount(self.sources, values, minlength=n_sources)


def support_of(votes: Votes) -> sp.csc_array:
    """(Classes * items) x sources: the probability that the source gives to the class on the item."""
    (n_items, n_sources), mass = votes.shape, votes.mass.tocoo()
    source, voted = np.divmod(mass.col, votes.n_classes)
    entries = (mass.data.astype(float), (voted * n_items + mass.row, source))
    return sp.csc_array(entries, shape=(votes.n_classes * n_items, n_sources))


def weighted_votes(votes: Votes, weights: np.ndarray) -> np.ndarray:
    """Classes x items: the sum of the votes under a weight per source."""
    return Rows.of(votes, soft=True).weighted_votes(weights).T


def measured_constraints(
    data: Dataset, risk_confidence: float | None = None, one_sided: bool = False, every_item: bool = False
) -> Constraints:
    """Hold each source to its risk on the gold, or to an exact interval for it. These may admit no labeling.

    The risk is the Brier loss, half the squared distance, which for a hard vote is its error rate. With ``one_sided``
    it is the expected error rate, and the adversary may make a source better than measured but not worse; for a
    source that is mostly wrong on two classes, which is as good as its opposite, the reverse. Of very many items with
    different votes the adversary labels a sample, unless ``every_item`` is asked for.
    """
    require_sources(data)
    require_gold(data)
    unlabeled = unlabeled_items(data)
    items = unlabeled if every_item else _enough(data, unlabeled)
    pool, on_gold = data.votes.take(items), data.votes.take(data.gold_items)
    cast, gold_votes = pool.cast, on_gold.cast
    usable = np.flatnonzero((cast > 0) & (gold_votes > 0))
    if not len(usable):
        raise InputError("No source votes on both a gold item and an item without gold. Add gold, or use auto.")

    truth = np.eye(len(data.classes))[:, data.gold[data.gold_items]]
    agreed = support_of(on_gold).T @ truth.ravel()
    squared = data.votes.soft is not None and not one_sided
    most_on_gold, most = (_risk_without_agreement(part) if squared else part.cast for part in (on_gold, pool))
    risk = (most_on_gold - agreed) / np.maximum(gold_votes, 1)

    # In an order set by content, so that not even the rounding depends on how the dataset is arranged.
    sources = usable[np.lexsort((np.array(data.sources)[usable], cast[usable], risk[usable].round(9)))]
    risk, cast, gold_votes, most = risk[sources], cast[sources], gold_votes[sources], most[sources]
    best, worst = (risk, risk) if risk_confidence is None else _intervals(risk, gold_votes, risk_confidence)
    if one_sided:
        reversed_ = (risk > 0.5) & (len(data.classes) == 2)
        best, worst = np.where(reversed_, best, 0), np.where(reversed_, 1, worst)
    low, high = ((most - limit * cast) / len(items) for limit in (worst, best))
    rows = pool.take(sources=sources).distinct()
    notes = _notes(len(data.sources) - len(sources), risk_confidence)
    if len(items) < len(unlabeled):
        notes += (f"There are so many vote patterns that the adversary labeled {len(items):,} random items.",)
    return Constraints(items, sources, rows.votes, rows.of_item, low, high, gold_votes, risk_confidence is None, notes)


def _enough(data: Dataset, items: np.ndarray) -> np.ndarray:
    """As many of the items as show how the sources agree, far more precisely than any gold shows their risks.

    With very many classes there are fewer, as each step of the adversary fills a table of items x classes.
    """
    votes = data.votes
    wanted_votes = ENOUGH_VOTES_PER_CELL * votes.shape[1] * votes.n_classes**2
    size = min(max(ENOUGH_ITEMS, len(data) * wanted_votes // max(votes.count, 1)), CELLS_AT_ONCE // votes.n_classes)
    if len(items) <= size or (votes.soft is None and len(votes.patterns.sizes) <= size):
        return items
    return sample(items, size)


def _risk_without_agreement(votes: Votes) -> np.ndarray:
    """Per source, the sum over its votes of (|vote|^2 + 1) / 2: its Brier loss plus its agreement."""
    squares = votes.mass.astype(float).power(2).sum(axis=0).reshape(votes.shape[1], -1).sum(axis=1)
    return (squares + votes.cast) / 2


def _intervals(risk: np.ndarray, gold_votes: np.ndarray, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """Intervals that hold for all the sources together."""
    return exact_interval(risk.clip(0, 1) * gold_votes, gold_votes, 1 - alpha_of(confidence) / len(risk))


def _notes(unmeasured: int, risk_confidence: float | None) -> tuple[str, ...]:
    notes = []
    if unmeasured:
        notes.append(f"Sources left out, as they vote on no gold item or on no other item: {unmeasured:,}.")
    if risk_confidence is not None:
        notes.append(f"Each source's risk may lie anywhere in its interval, at {100 * risk_confidence:g}% for all.")
    return tuple(notes)
