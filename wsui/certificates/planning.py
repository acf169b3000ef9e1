"""How many random labels a certificate is likely to need."""

from bisect import bisect_left
from math import ceil, log, sqrt

from wsui.analysis.intervals import alpha_of
from wsui.certificates.evidence import PLANNED_SHARE, Evidence
from wsui.certificates.limits import most_errors, most_errors_anytime
from wsui.data.dataset import Dataset

_LUCK = 0.5
"""Plan for this many standard deviations more errors than expected, which is enough about 7 times in 10."""
_TYPICAL_ANCHOR = 0.15


def labels_needed(
    data: Dataset, expected_error: float, target: float, confidence: float = 0.95, queue: str = "audit"
) -> int | None:
    """The further draws that would likely certify ``target`` for labels whose error is ``expected_error``.

    ``queue`` is "audit" for a new audit, or "random". None where only labeling nearly everything would do.
    """
    evidence = Evidence(data)
    if queue == "audit":
        share, limit = evidence.audit_share(len(data.annotation.audits)) * PLANNED_SHARE, most_errors
        done, left = 0, len(data) - len(evidence.withheld) - (len(evidence.imported.items) if evidence.imported else 0)
    else:
        share, limit, sample = evidence.shares["random"] * _TYPICAL_ANCHOR, most_errors_anytime, evidence.random
        sample = sample or evidence.imported
        done = len(sample.items) if sample else 0
        left = len(data) - len(evidence.withheld) - done

    def enough(more: int) -> bool:
        drawn = done + more
        errors = min(drawn, ceil(drawn * expected_error + _LUCK * sqrt(more * expected_error * (1 - expected_error))))
        return limit(errors, drawn, left - more, log(alpha_of(confidence) * share)) <= target * (left - more)

    most = 1
    while most < left and not enough(most):
        most = ceil(most * 1.3)
    return bisect_left(range(most), True, lo=int(most / 1.3), key=enough) if most < left else None
