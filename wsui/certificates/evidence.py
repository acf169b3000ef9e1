"""The random samples in a dataset's gold, and what each proves about a labeling that was fixed before it was drawn."""

from dataclasses import dataclass, replace
from math import log
from zlib import crc32

import numpy as np

from wsui.certificates.limits import most_errors, most_errors_anytime
from wsui.certificates.representative import sample_bias
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin

SHARES_WITH_IMPORTED = {"imported": 0.85, "random": 0.05, "audit": 0.099}
SHARES_WITHOUT = {"random": 0.45, "audit": 0.549}
"""How the failure probability is split among the kinds of gold. What is left pays for a false alarm of bias."""
PLANNED_SHARE = 0.8
"""Of an audit's share, the part for its planned size; the rest covers stopping anywhere else."""


@dataclass(frozen=True, eq=False)
class Sample:
    """``items`` are a uniformly random draw, in order, from all items but the ``outside`` ones."""

    items: np.ndarray
    outside: np.ndarray
    share: float
    anytime: bool

    def after(self, count: int) -> "Sample":
        """The later draws: a random sample for any labeling that was fitted on the first ``count``."""
        return replace(self, items=self.items[count:], outside=np.r_[self.outside, self.items[:count]])


class Evidence:
    """A dataset's gold, sorted by what it can prove."""

    def __init__(self, data: Dataset) -> None:
        self.gold, self.superseded = data.gold, data.annotation.superseded
        self.gold_items, self.unlabeled = data.gold_items, data.gold < 0
        self.bias = sample_bias(data)
        imported = _shuffled(data, np.flatnonzero(data.origin == Origin.IMPORTED))
        nothing = imported[:0]
        usable, self.withheld = (nothing, imported) if self.bias else (imported, nothing)
        self.shares = SHARES_WITH_IMPORTED if len(usable) else SHARES_WITHOUT

        def continued(draws: np.ndarray) -> np.ndarray:
            return draws[data.origin[draws] != Origin.IMPORTED]

        self.imported = Sample(usable, nothing, self.shares["imported"], anytime=False) if len(usable) else None
        draws = continued(data.annotation.draws)
        self.random = Sample(np.r_[usable, draws], self.withheld, self.shares["random"], True) if len(draws) else None
        self.audits: list[tuple[np.ndarray, Sample]] = []
        for earlier, audit in enumerate(data.annotation.audits):
            draws, share = continued(audit.draws), self.audit_share(earlier)
            self.audits.append((audit.labels, Sample(draws, imported, share * (1 - PLANNED_SHARE), anytime=True)))
            if len(draws) >= audit.planned:
                planned = Sample(draws[: audit.planned], imported, share * PLANNED_SHARE, anytime=False)
                self.audits.append((audit.labels, planned))

    def audit_share(self, earlier: int) -> float:
        """The share of an audit that follows ``earlier`` others. Over all audits they add up to the audits' share."""
        return self.shares["audit"] * dwindling(earlier)

    def most_wrong(self, labels: np.ndarray, sample: Sample, log_alpha: float) -> int:
        """A limit on the wrong ``labels`` among the items without gold, for labels fixed before ``sample`` was drawn.

        A skipped draw counts as wrong, and a changed answer as whichever is worse. The limit on the undrawn items
        covers those labeled in other queues too, so their certain errors are taken out.
        """
        item, earlier = self.superseded.T
        answers = self.gold[sample.items]
        doubted = np.isin(sample.items, item[labels[item] != earlier])
        errors = int(np.count_nonzero((labels[sample.items] != answers) | doubted))
        rest = len(labels) - len(sample.items) - len(sample.outside)
        limit = most_errors_anytime if sample.anytime else most_errors
        known = self.gold_items[labels[self.gold_items] != self.gold[self.gold_items]]
        elsewhere = ~np.isin(known, np.r_[sample.items, sample.outside, item[labels[item] == earlier]])
        skipped = np.count_nonzero(answers < 0) + np.count_nonzero(self.unlabeled[sample.outside])
        undrawn = limit(errors, len(answers), rest, log_alpha + log(sample.share)) - np.count_nonzero(elsewhere)
        return max(int(undrawn), 0) + int(skipped)

    def first_answers(self, items: np.ndarray) -> np.ndarray:
        """A gold array with only ``items``, as first answered, so that no later review can move a fit on them."""
        first = self.gold.copy()
        changed, place = np.unique(self.superseded[:, 0], return_index=True)
        first[changed] = self.superseded[place, 1]
        gold = np.full_like(first, -1)
        gold[items] = first[items]
        return gold


def dwindling(earlier: int) -> float:
    """Shares for an unlimited series of tries, which add up to 1.

    >>> [round(dwindling(earlier), 3) for earlier in range(4)]
    [0.7, 0.15, 0.05, 0.025]
    """
    return 0.3 / (earlier * (earlier + 1)) if earlier else 0.7


def _shuffled(data: Dataset, items: np.ndarray) -> np.ndarray:
    """The items in a random order that depends on their ids alone."""
    ids = np.asarray(data.ids[items], dtype=object)
    order = np.argsort(ids)
    return np.random.default_rng(crc32(ascii(ids[order].tolist()).encode())).permutation(items[order])
