"""What a dataset's random gold says about each anchor, and what its audits found."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from wsui.analysis.intervals import alpha_of
from wsui.analysis.voting import Subset
from wsui.certificates import anchors
from wsui.certificates.anchors import IMITATION, Anchor
from wsui.certificates.evidence import Evidence, Sample, share_of_try
from wsui.certificates.imitation import LARGEST_IMITATION
from wsui.data.dataset import Dataset
from wsui.data.provenance import Annotation
from wsui.errors import InputError
from wsui.methods.majority import ranked_sources
from wsui.methods.table import DEFAULT_METHOD

_SINGLES_TRIED = 3
_FIRST_CUT = 15
_UNSUPERVISED_SHARE = 0.1
_lock = Lock()


@dataclass(frozen=True)
class AuditOutcome:
    """Audit ``number``, counted from 1, found ``errors`` among ``size`` items. A skipped item counts as an error."""

    number: int
    size: int
    errors: int
    finished: bool


@dataclass(frozen=True, eq=False)
class Claim:
    """That ``anchor`` has at most ``wrong`` errors on the items without gold, by a test on ``tested`` of a sample."""

    anchor: Anchor
    wrong: int
    sample: Sample
    tested: int
    audit: AuditOutcome | None = None

    def limit(self, labels: np.ndarray, unlabeled: np.ndarray) -> int:
        """The most errors that other labels can have: the anchor's, and every item on which the two differ."""
        return self.wrong + int(np.count_nonzero((self.anchor.labels != labels) & unlabeled))


class Claims:
    """The claims that one dataset's gold supports at one confidence, each worked out when first needed."""

    def __init__(self, data: Dataset, confidence: float) -> None:
        self.log_alpha = log(alpha_of(confidence))
        self.data, self.evidence = data.for_fit(), Evidence(data)
        self.samples = self.evidence.samples()
        self._refits: dict[str, list[Claim]] = {}

    def from_gold(self, subset: Subset | None = None, method: str | None = None) -> list[Claim]:
        """The claims worth trying for the vote of a subset or the labels of a method. No audit enters them."""
        claims = self._on_plain_votes + (self._on_subset(subset) if subset else [])
        if subset and 0 < len(subset.members) <= LARGEST_IMITATION:
            return claims + self.on_refits(IMITATION)
        if subset or method is None:
            return claims
        return claims + self.on_refits(method if method in anchors.REFIT_SHARES else DEFAULT_METHOD)

    @cached_property
    def from_audits(self) -> list[Claim]:
        """The best claim of each audit."""
        claims = []
        for audit in self.data.annotation.audits:
            samples, anchor = self.evidence.audit_samples(audit), Anchor(audit.labels, 0, "the audited labels")
            best = min((self._claim(anchor, sample) for sample in samples), key=lambda claim: claim.wrong)
            errors = self.evidence.errors(audit.labels, best.sample.items)
            claims.append(replace(best, audit=AuditOutcome(audit.number, best.tested, errors, len(samples) > 1)))
        return claims

    @cached_property
    def refutation(self) -> AuditOutcome | None:
        """The first audit to show more errors than the other gold allowed."""
        for audit, claim in zip(self.data.annotation.audits, self.from_audits, strict=True):
            so_far = self.evidence.audit_samples(audit)[0]
            if self.samples and (least := self.evidence.fewest_wrong(audit.labels, so_far, self.log_alpha)) > 0:
                before = self.from_gold(method=audit.method) + self.on_refits(IMITATION)
                allowed = min(other.limit(audit.labels, self.evidence.unlabeled) for other in before)
                if least > allowed:
                    return claim.audit
        return None

    def on_refits(self, name: str) -> list[Claim]:
        """Claims on ``IMITATION``, or on the method of that name, fitted on a sample's early draws."""
        if name not in self._refits:
            self._refits[name] = [
                self._claim(anchor, sample, cut, log(share))
                for sample in self.samples
                for cut, share in self._cuts(sample, name)
                if (anchor := self._refit(name, sample, cut))
            ]
        return self._refits[name]

    def before_test(self, sample: Sample, cut: int) -> Dataset:
        """The dataset as it was for a sample, with only the gold that came before the draws from ``cut`` on."""
        return self.data.as_of(sample.version).with_gold(
            self.evidence.first_answers(np.r_[sample.outside, sample.items[:cut]]),
            np.maximum(self.evidence.origin, 1),
            Annotation(revealed=self.data.annotation.revealed),
        )

    @cached_property
    def _on_plain_votes(self) -> list[Claim]:
        """On the constant guess, the vote of all and the best single sources."""
        claims = []
        for sample in self.samples:
            then = self.data.as_of(sample.version)
            subsets = [Subset(()), Subset(tuple(range(len(then.sources)))), *ranked_sources(then, _SINGLES_TRIED)]
            claims += [self._claim(anchors.subset_anchor(then, subset), sample) for subset in dict.fromkeys(subsets)]
        return claims

    def _on_subset(self, subset: Subset) -> list[Claim]:
        """On the vote of those of a subset's members that each sample can test."""
        return [
            self._claim(anchors.subset_anchor(then, same_sources(subset, self.data, then)), sample)
            for sample in self.samples
            for then in [self.data.as_of(sample.version)]
        ]

    def _cuts(self, sample: Sample, name: str) -> Iterator[tuple[int, float]]:
        """How many draws to fit on, with shares that add up to at most 1 over all the cuts that could ever be used."""
        share, imported = 1.0, self.evidence.imported
        if name == DEFAULT_METHOD:
            yield 0, _UNSUPERVISED_SHARE
            share -= _UNSUPERVISED_SHARE
        fixed_size = len(imported.items) if imported and imported.version >= sample.version else 0
        first = round(anchors.fitting_share(name) * fixed_size)
        if not sample.anytime:
            yield first, share
            return
        cuts = [max(first, _FIRST_CUT) * 3**step for step in range(12)]
        yield from [(cut, share * share_of_try(k)) for k, cut in enumerate(cuts) if cut < len(sample.items)][-3:]

    def _refit(self, name: str, sample: Sample, cut: int) -> Anchor | None:
        """Kept with the dataset's items, since further answers leave the early draws as they are."""
        early = self.before_test(sample, cut)
        is_random = bool(early.random_gold or early.annotation.revealed)
        key = (name, is_random, early.gold_items.tobytes(), early.gold[early.gold_items].tobytes())
        kept: LRUCache[object, Anchor | None] = early.memo("anchors", lambda: LRUCache(16))
        with _lock:
            if key in kept:
                return kept[key]
        try:
            anchor = anchors.imitation_anchor(early) if name == IMITATION else anchors.refit_anchor(early, name)
        except InputError:
            anchor = None
        with _lock:
            kept[key] = anchor
        return anchor

    def _claim(self, anchor: Anchor, sample: Sample, cut: int = 0, log_share: float = 0.0) -> Claim:
        log_alpha = self.log_alpha + anchor.log_weight + log_share
        wrong = self.evidence.most_wrong(anchor.labels, sample.after(cut), log_alpha)
        return Claim(anchor, wrong, sample, len(sample.items) - cut)


_claims: WeakKeyDictionary[Dataset, dict[float, Claims]] = WeakKeyDictionary()


def claims_of(data: Dataset, confidence: float) -> Claims:
    """The dataset's claims, which live as long as the dataset does."""
    kept = _claims.setdefault(data, {})
    if confidence not in kept:
        kept[confidence] = Claims(data, confidence)
    return kept[confidence]


def same_sources(subset: Subset, data: Dataset, other: Dataset) -> Subset:
    """A subset of one dataset's sources by their positions in another version of it, less those that are not there."""
    if data.all_sources is other.all_sources:
        return subset
    ids, place = data.source_ids, {name: number for number, name in enumerate(other.source_ids)}
    moved = {source: place[ids[source]] for source in subset.members if ids[source] in place}
    return Subset(tuple(sorted(moved.values())), frozenset(moved[source] for source in subset.flipped & moved.keys()))
