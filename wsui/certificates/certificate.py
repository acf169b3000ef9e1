"""The certified error of any labeling.

Each anchor is tested on random gold that had no part in making it, at its own share of the failure probability. With
the stated confidence all those tests are right at once. Any labeling then has at most an anchor's errors plus the
items on which the two differ, which takes no gold to count. So one event covers every subset and method ever tried.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from wsui.analysis.intervals import alpha_of
from wsui.analysis.voting import Subset
from wsui.certificates import anchors
from wsui.certificates.anchors import Anchor
from wsui.certificates.evidence import Evidence, Sample, dwindling
from wsui.certificates.imitation import LARGEST_IMITATION
from wsui.certificates.result import Bound
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.methods.majority import ranked_sources

_SINGLES_TRIED = 3
_FIRST_CUT = 15
_UNSUPERVISED_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Claim:
    """That ``anchor`` has at most ``wrong`` errors on the items without gold, from a test on ``tested`` draws."""

    anchor: Anchor
    wrong: int
    tested: int


class Ledger:
    """The claims that one dataset's gold supports at one confidence, each worked out when first needed."""

    def __init__(self, data: Dataset, confidence: float) -> None:
        self.log_alpha = log(alpha_of(confidence))
        self.data, self.evidence = data.for_fit(), Evidence(data)
        self.samples = [sample for sample in (self.evidence.imported, self.evidence.random) if sample is not None]
        self.standing = [
            self._claim(Anchor(labels, 0.0, "the audited labels"), sample) for labels, sample in self.evidence.audits
        ]
        if self.samples:
            everyone = Subset(tuple(range(len(data.sources))))
            for subset in dict.fromkeys([Subset(()), everyone, *ranked_sources(self.data, _SINGLES_TRIED)]):
                self.standing += self.on_subset(subset)
        self._learned: dict[str, list[Claim]] = {}

    def on_subset(self, subset: Subset) -> list[Claim]:
        """Claims on a subset's own vote."""
        anchor = anchors.subset_anchor(self.data, subset) if self.samples else None
        return [self._claim(anchor, sample) for sample in self.samples if anchor]

    def learned(self, name: str) -> list[Claim]:
        """Claims on "imitation", or on the method of that name, fitted on a sample's early draws."""
        if name not in self._learned:
            self._learned[name] = [
                self._claim(anchor, sample.after(cut), log(share))
                for sample in self.samples
                for cut, share in self._cuts(sample, name)
                if (anchor := self._fitted(name, np.r_[sample.outside, sample.items[:cut]]))
            ]
        return self._learned[name]

    def _cuts(self, sample: Sample, name: str) -> Iterator[tuple[int, float]]:
        """How many draws to fit on, with shares that add up to at most 1 over all the cuts that could ever be used."""
        share = 1.0
        if name == "auto":
            yield 0, _UNSUPERVISED_SHARE
            share -= _UNSUPERVISED_SHARE
        imported = self.evidence.imported
        first = round(anchors.fitting_share(name) * len(imported.items)) if imported else 0
        if not sample.anytime:
            yield first, share
            return
        cuts = [max(first, _FIRST_CUT) * 3**step for step in range(12)]
        yield from [(cut, share * dwindling(k)) for k, cut in enumerate(cuts) if cut < len(sample.items)][-3:]

    def _fitted(self, name: str, items: np.ndarray) -> Anchor | None:
        gold = self.evidence.first_answers(items)
        kept: LRUCache[object, Anchor | None] = self.data.memo("anchors", lambda: LRUCache(16))
        key = (name, items.tobytes(), gold[items].tobytes())
        if key not in kept:
            early = self.data.with_gold(gold)
            try:
                kept[key] = (
                    anchors.imitation_anchor(early) if name == "imitation" else anchors.refit_anchor(early, name)
                )
            except InputError:
                kept[key] = None
        return kept[key]

    def _claim(self, anchor: Anchor, sample: Sample, log_share: float = 0.0) -> Claim:
        wrong = self.evidence.most_wrong(anchor.labels, sample, self.log_alpha + anchor.log_weight + log_share)
        return Claim(anchor, wrong, len(sample.items))


_ledgers: WeakKeyDictionary[Dataset, dict[float, Ledger]] = WeakKeyDictionary()


def ledger_of(data: Dataset, confidence: float) -> Ledger:
    """The dataset's ledger, which lives as long as the dataset does."""
    kept = _ledgers.setdefault(data, {})
    if confidence not in kept:
        kept[confidence] = Ledger(data, confidence)
    return kept[confidence]


def certify(
    data: Dataset,
    labels: np.ndarray,
    confidence: float = 0.95,
    *,
    subset: Subset | None = None,
    method: str | None = None,
) -> Bound:
    """Bound the error of ``labels`` on the items without gold.

    ``subset`` and ``method`` say where the labels came from. They only pick the anchors that are worth computing:
    the bound is true whatever they say.
    """
    ledger = ledger_of(data, confidence)
    unlabeled = ledger.evidence.unlabeled
    if not unlabeled.any():
        return Bound(0.0, None, confidence, "Every item has gold, so no label is left to be wrong.")
    claims = ledger.standing + (ledger.on_subset(subset) if subset else [])
    if subset and 0 < len(subset.members) <= LARGEST_IMITATION:
        claims += ledger.learned("imitation")
    elif method in anchors.REFIT_SHARES:
        claims += ledger.learned(method)
    if not claims:
        return Bound(1.0, None, confidence, _why_no_sample(ledger.evidence))
    differing = [int(np.count_nonzero((claim.anchor.labels != labels) & unlabeled)) for claim in claims]
    claim, differ = min(zip(claims, differing, strict=True), key=lambda pair: pair[0].wrong + pair[1])
    size = int(np.count_nonzero(unlabeled))
    certified = min(1.0, (claim.wrong + differ) / size)
    return Bound(certified, None, confidence, _reason(claim, differ, size, len(data.classes)))


def _why_no_sample(evidence: Evidence) -> str:
    advice = "Label a random sample, or run an audit, on the Annotate page."
    if evidence.bias:
        return f"Nothing is certified, because the imported gold is no random sample: {evidence.bias}. {advice}"
    if len(evidence.gold_items):
        return f"Nothing is certified, because none of the gold was drawn at random. {advice}"
    return f"Nothing is certified, because there is no gold. {advice}"


def _reason(claim: Claim, differ: int, size: int, n_classes: int) -> str:
    test = f"A test on {counted(claim.tested, 'random item')}"
    if claim.wrong + differ >= size:
        return f"{test} cannot rule out that all these labels are wrong. More random gold, or an audit, would help."
    if differ:
        reason = (
            f"{test} limits the error of {claim.anchor.name} to {claim.wrong / size:.1%}, "
            f"and these labels differ from those on {differ / size:.1%} of the items."
        )
    else:
        reason = f"{test} limits the error of these labels, which are those of {claim.anchor.name}."
    if (claim.wrong + differ) / size >= 1 - 1 / n_classes:
        reason += " That promises no more than guessing: more random gold, or an audit, would help."
    return reason
