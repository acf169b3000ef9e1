"""What to tell a user whose certificate is too wide: the size of the audit that would settle it."""

from math import floor

from wsui.certificates.planning import labels_needed
from wsui.certificates.result import Result
from wsui.errors import counted
from wsui.experiments.estimate import BIASED, Estimate
from wsui.experiments.standing import modest_target

ASSUMED_ERROR = 0.1
"""What an audit is planned for where the gold gives no fair estimate."""


def audit_advice(result: Result, estimate: Estimate | None) -> str:
    """A sentence on the audit that would clearly improve the result's certificate. Empty where none is likely to."""
    data, bound = result.data, result.bound
    known = estimate is not None and estimate.basis != BIASED
    error, guessing = (
        max(1 - estimate.accuracy if estimate else 0, 0 if known else ASSUMED_ERROR),
        1 - 1 / len(data.classes),
    )
    if error >= guessing:
        return "These labels look no better than guessing. Better sources or more gold would help more than an audit."
    clearly_better = floor(100 * (error + 2 * min(bound.certified, guessing)) / 3) / 100
    target = min(modest_target(data, error, bound.confidence), clearly_better)
    size = labels_needed(data, error, target, bound.confidence) if target > error else None
    if size is None:
        return ""
    promise = f"audit of about {counted(size, 'item')} is likely to certify that at most {target:.0%} are wrong."
    return f"An {promise}" if known else f"If about {error:.0%} of the labels are wrong, an {promise}"
