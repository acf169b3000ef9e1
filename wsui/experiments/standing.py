"""The certified and the estimated error with the gold so far: the figures that the Annotate page follows."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from wsui.analysis.intervals import exact_interval
from wsui.certificates.certificate import Bound
from wsui.certificates.fitting import as_result, fit, own_labels
from wsui.certificates.planning import labels_needed
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit
from wsui.experiments.estimate import GOLD, estimate
from wsui.methods.model import FixedLabels
from wsui.methods.table import fit_model
from wsui.progress import Progress, silent

_LEAST_AUDITED = 10
_LEAST_HALVED = 20
_FROZEN = "These labels were frozen by an audit, which keeps no probabilities: each label is given as 1."


@dataclass(frozen=True)
class CurrentError:
    """A labeling's certificate and estimated error, with ``gold`` labels in all. ``basis`` describes the estimate."""

    gold: int
    bound: Bound
    error: float | None = None
    interval: tuple[float, float] | None = None
    basis: str = "It takes five random gold labels that are newer than the sources."
    moved: float | None = None
    """The share of the items without gold that get another label when the model is fitted on half the gold."""


def model_standing(data: Dataset, confidence: float = 0.95, progress: Progress = silent) -> CurrentError:
    """How good the default label model's labels are with the gold so far.

    Parameters
    ----------
    data
        Any dataset. Its hidden truth is not used.
    confidence
        Of the certificate and the interval.
    progress
        Called with the share done and a few words.

    Returns
    -------
    CurrentError
        The certificate as ``bound``, and the cross-validated ``error`` with its ``interval``.

    Examples
    --------
    >>> model_standing(Dataset.from_arrays([[0], [1]] * 20, truth=[0, 1] * 20).reveal(10)).error
    0.0
    """
    result = fit(data, confidence=confidence, progress=progress)
    if (found := estimate(result, GOLD, progress)) is None:
        return CurrentError(len(data.gold_items), result.bound)
    low, high = found.interval
    basis = f"{found.description.capitalize()}."
    moved = _moved(result, progress) if len(found.items) >= _LEAST_HALVED else None
    return CurrentError(len(data.gold_items), result.bound, 1 - found.accuracy, (1 - high, 1 - low), basis, moved)


def _moved(result: Result, progress: Progress) -> float | None:
    data, unlabeled = result.data.for_fit(), result.data.gold < 0
    if not unlabeled.any():
        return None
    half = data.keep_gold(np.random.default_rng(0).permutation(data.gold_items)[::2])
    labels = own_labels(half, fit_model(half, result.method, progress=progress))
    return float((labels != result.labels)[unlabeled].mean())


def audit_standing(data: Dataset, audit: Audit, confidence: float = 0.95) -> CurrentError:
    """How good an audit's frozen labels are, by its answers alone.

    Parameters
    ----------
    data
        The dataset, with the audit's answers.
    audit
        One of its audits, such as ``Annotator.audit``.
    confidence
        Of the certificate and the interval.

    Returns
    -------
    CurrentError
        The certificate as ``bound``, and the ``error`` found with its ``interval``.

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> annotator = wsui.Annotator(workspace, workspace.add(wsui.Dataset.from_arrays([[0], [1]], ids=["a", "b"])))
    >>> annotator.start_audit(wsui.fit(annotator.data), planned=1)
    >>> audit_standing(annotator.data, annotator.audit).bound.certified
    1.0
    """
    answered = audit.draws[data.gold[audit.draws] >= 0]
    bound = audited_result(data, audit, confidence).bound
    if len(answered) < _LEAST_AUDITED:
        return CurrentError(len(data.gold_items), bound, basis=f"It takes {_LEAST_AUDITED} answers.")
    wrong = int(np.count_nonzero(audit.labels[answered] != data.gold[answered]))
    low, high = exact_interval(wrong, len(answered), confidence)
    basis = f"Wrong on {wrong:,} of the {len(answered):,} audited items."
    return CurrentError(len(data.gold_items), bound, wrong / len(answered), (float(low), float(high)), basis)


def audited_result(data: Dataset, audit: Audit, confidence: float = 0.95) -> Result:
    """An audit's frozen labels with their certificate, and with the gold written in."""
    model = FixedLabels.of(data, audit.labels, notes=(_FROZEN,))
    return as_result(data, model, audit.method, confidence=confidence, audit=audit.number)


def modest_target(data: Dataset, error: float, confidence: float = 0.95) -> float:
    """A certified error, in whole percent, that an audit of labels with this error can reach at a moderate cost."""
    targets = (whole / 100 for whole in range(ceil(140 * error + 5), 100))
    return next((target for target in targets if labels_needed(data, error, target, confidence) is not None), 1.0)
