"""The certified error of any labeling.

Each anchor is tested on random gold that had no part in making it, at its own share of the failure probability. With
the stated confidence all those tests are right at once. Any labeling then has at most an anchor's errors plus the
items on which the two differ, which takes no gold to count. So one event covers every subset and method ever tried.

Audits have a failure probability of their own. So that nobody picks the better of two chances, the certificate comes
from the audits alone once one has finished, or has refuted what the other gold promised. Labeling to a
target shares the audits' failure probability, and replaces the other gold before its test has any outcome.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from wsui.analysis.voting import Subset
from wsui.certificates.betting import TargetOutcome, most_wrong, target_outcome
from wsui.certificates.claims import AuditOutcome, Claim, Claims, claims_of
from wsui.certificates.evidence import newest_input
from wsui.data.dataset import Dataset
from wsui.errors import counted, listed

OUTSIDE_PAGES = ", or with random_gold=True or --random-gold"
_LABEL = "label a random sample or run an audit on the Annotate page."


@dataclass(frozen=True)
class Bound:
    """How wrong a labeling can be on the items without gold."""

    certified: float
    """Holds with probability ``confidence`` over the draw of the gold; 1.0 where nothing can be certified."""
    plug_in: float | None
    """The worst case if the measured error rates were exact. No guarantee; None where infeasible or undefined."""
    confidence: float
    reason: str
    """In plain words: what the certificate rests on or, where it says nothing, why and what would help."""
    derivation: str = ""
    """Which labels were tested, and how that limits the error of these."""
    beats_guessing: bool = False
    """Whether the certified error is below that of picking classes at random."""
    audit: AuditOutcome | None = None
    """The audit that the certificate rests on, if it rests on one."""
    withdrawn: str = ""
    """Where an audit has refuted the certificate that the other gold gave: what it found."""
    target: TargetOutcome | None = None
    """Where items were labeled to a target: how far these labels meet it."""


def certify(
    data: Dataset,
    labels: np.ndarray,
    confidence: float = 0.95,
    *,
    subset: Subset | None = None,
    method: str | None = None,
    audit: int | None = None,
) -> Bound:
    """Bound the error of ``labels`` on the items without gold.

    ``subset`` and ``method`` say where the labels came from. They only pick the anchors that are worth computing:
    the bound is true whatever they say. With ``audit``, it rests on the audit of that number, finished or not.
    """
    bound = _from_samples(data, labels, confidence, subset, method, audit)
    if audit is not None or not data.annotation.rounds:
        return bound
    outcome, size = target_outcome(data, labels), len(data) - len(data.gold_items)
    if size and data.annotation.has_tested:
        limit = most_wrong(data, labels, confidence)
        if not bound.audit or limit / size < bound.certified:
            bound = _from_target(data, limit, size, confidence, outcome)
    return replace(bound, target=outcome)


def _from_target(data: Dataset, limit: int, size: int, confidence: float, outcome: TargetOutcome) -> Bound:
    beats_guessing = limit / size < 1 - 1 / len(data.classes)
    reason = f"Based on {counted(outcome.answered, 'answer')} given to reach a target."
    derivation = (
        f"A test over {counted(len(data.annotation.rounds), 'round')} of random draws rules out that more than "
        f"{limit:,} of these {size:,} labels are wrong. A label that differs from the tested one counts as wrong."
    )
    advice = " That promises no more than guessing yet: go on labeling to the target."
    return Bound(limit / size, None, confidence, reason + advice * (not beats_guessing), derivation, beats_guessing)


def _from_samples(
    data: Dataset, labels: np.ndarray, confidence: float, subset: Subset | None, method: str | None, audit: int | None
) -> Bound:
    """The bound that the random gold or the audits give."""
    claims = claims_of(data, confidence)
    unlabeled = claims.evidence.unlabeled
    if not (size := int(np.count_nonzero(unlabeled))):
        advice = "If these labels may be wrong, treat them as a source on the Data page."
        return Bound(1.0, None, confidence, f"Every item has gold, so nothing was checked. {advice}")
    tried = claims.from_audits if audit is None else claims.from_audits[audit - 1 : audit]
    replaced = data.annotation.has_tested or any(claim.audit and claim.audit.finished for claim in tried)
    if audit is None and not (replaced or claims.refutation):
        tried = claims.from_gold(subset, method) or [claim for claim in tried if claim.tested]
    if not tried:
        return Bound(1.0, None, confidence, _why_nothing(data, claims))
    limit, claim = min(((claim.limit(labels, unlabeled), claim) for claim in tried), key=lambda pair: pair[0])
    beats_guessing = limit / size < 1 - 1 / len(data.classes)
    reason = _basis(data, claim) + ("" if beats_guessing else " That promises no more than guessing.")
    derivation = _derivation(claim, limit, size)
    withdrawn = "" if data.annotation.has_tested else _withdrawal(claims.refutation)
    return Bound(min(1.0, limit / size), None, confidence, reason, derivation, beats_guessing, claim.audit, withdrawn)


def _why_nothing(data: Dataset, claims: Claims) -> str:
    evidence, lead = claims.evidence, "Nothing is certified, because"
    if evidence.bias:
        return f"{lead} the imported gold is no random sample: {evidence.bias}. To certify, {_LABEL}"
    if evidence.needs_word and data.random_gold is None:
        cause = "the gold is not known to be a random sample" + " of the items as they are now" * bool(
            data.versions.restart
        )
        return (
            f"{lead} {cause}. If it is, and no source was made with it, say so on the Data page{OUTSIDE_PAGES}. "
            f"Otherwise {_LABEL}"
        )
    cause = "none of the gold was drawn at random" if len(evidence.gold_items) else "there is no gold"
    return f"{lead} {cause}. To certify, {_LABEL}"


def _basis(data: Dataset, claim: Claim) -> str:
    if audit := claim.audit:
        return f"Based on audit {audit.number}, which found {audit.errors:,} of {counted(audit.size, 'item')} wrong."
    basis = f"Based on {counted(len(claim.sample.items), 'random gold label')}."
    if claim.sample.version >= newest_input(data):
        return basis
    late = [source.made > claim.sample.version for source in data.all_sources if source.in_use]
    change = listed(compress(data.sources, late), 3) if any(late) else "the present choice of sources and features"
    return f"{basis} They are older than {change}, which only new random labels or an audit can test."


def _derivation(claim: Claim, limit: int, size: int) -> str:
    test = f"A test on {counted(claim.tested, 'random item')} shows that {claim.anchor.name} can be wrong on at most"
    differ = limit - claim.wrong
    others = f"These labels differ from those on {differ / size:.1%} of the items, and all those count as wrong."
    return f"{test} {min(1, claim.wrong / size):.1%}. {others if differ else 'These are the same labels.'}"


def _withdrawal(audit: AuditOutcome | None) -> str:
    if audit is None:
        return ""
    return (
        f"Audit {audit.number} found {audit.errors:,} of {counted(audit.size, 'item')} wrong, more than the other gold "
        "allowed. Its certificate is withdrawn. The likely cause is gold that was not random, or a source that was "
        "made with it."
    )
