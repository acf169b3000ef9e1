"""How many random labels a certificate is likely to need."""

from bisect import bisect_left
from math import ceil, log, sqrt

from wsui.analysis.intervals import alpha_of
from wsui.certificates.evidence import PLANNED_SHARE, Evidence, newest_input, share_of_try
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
        share, limit = share_of_try(data.annotation.next_place) * PLANNED_SHARE, most_errors
        done, left = 0, len(data) - len(evidence.imported_items)
    else:
        usable = [version for version in evidence.versions if version >= newest_input(data)]
        sample = evidence.since(min(usable, default=data.versions.current))
        share, limit = sample.share * _TYPICAL_ANCHOR, most_errors_anytime
        done, left = len(sample.items), len(data) - len(sample.items) - len(sample.outside)

    def enough(more: int) -> bool:
        drawn = done + more
        errors = min(drawn, ceil(drawn * expected_error + _LUCK * sqrt(more * expected_error * (1 - expected_error))))
        return limit(errors, drawn, left - more, log(alpha_of(confidence) * share)) <= target * (left - more)

    most = 1
    while most < left and not enough(most):
        most = ceil(most * 1.3)
    return bisect_left(range(most), True, lo=int(most / 1.3), key=enough) if most < left else None
