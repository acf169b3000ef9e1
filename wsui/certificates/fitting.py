"""Fit a label model, write the gold in, and certify the labels."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wsui.analysis.intervals import alpha_of
from wsui.analysis.voting import decide, tie_order
from wsui.certificates.certificate import certify
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.model import FittedLabelModel
from wsui.methods.subsets.worst_case import worst_case
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.progress import Progress, silent

_LARGEST_SOLVED = 21
"""A larger vote's plug-in program costs far more than the vote, so only ``wsui.bound`` solves it."""


def fit(
    data: Dataset,
    method: str = DEFAULT_METHOD,
    *,
    seed: int = 0,
    confidence: float = 0.95,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Label every item with a label model, and certify the labels.

    Parameters
    ----------
    data
        The items, with their votes, content and gold.
    method
        The name of a label model, such as "auto", "auto-certified", "mv" or "pgmv-p".
    seed
        For the methods that draw random numbers.
    confidence
        The probability with which the certificate holds.
    progress
        Called with the share done and a few words.
    **settings
        The method's own keywords, such as ``use_content=False``.

    Returns
    -------
    Result
        The labels, their probabilities, the fitted model and the certificate.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0, 1], [1, 0, 1], [1, 1, 1]], [-1, -1, 0])
    >>> fit(data, "mv").labels.tolist()
    [0, 1, 0]
    """
    if not isinstance(data, Dataset):
        raise InputError("fit takes a Dataset. Make one with wsui.load or wsui.Dataset.from_arrays.")
    alpha_of(confidence)
    start = time.perf_counter()
    model = fit_model(data, method, seed, progress, confidence, **settings)
    if model.subset is not None and model.plug_in is None and len(model.subset.members) <= _LARGEST_SOLVED:
        model = replace(model, plug_in=worst_case(data.for_fit(), model.subset).value)
    result = as_result(data, model, method, seed=seed, confidence=confidence, settings=settings)
    return replace(result, seconds=time.perf_counter() - start)


def own_labels(data: Dataset, model: FittedLabelModel) -> np.ndarray:
    """The model's label for every item, before the gold is written in."""
    return decide(model.proba, tie_order(data.for_fit()))


def as_result(
    data: Dataset,
    model: FittedLabelModel,
    method: str,
    *,
    seed: int = 0,
    confidence: float = 0.95,
    settings: Mapping[str, Any] | None = None,
    audit: int | None = None,
) -> Result:
    """Certify a fitted model's labels and write the gold in. With ``audit``, only the audit of that number counts."""
    labels, proba, known = own_labels(data, model), model.proba.astype(float), data.gold_items
    bound = certify(data, labels, confidence, subset=model.subset, method=method, audit=audit)
    labels[known] = data.gold[known]
    proba[known] = 0
    proba[known, data.gold[known]] = 1
    return Result(
        method, dict(settings or {}), seed, data, model, proba, labels, replace(bound, plug_in=model.plug_in), 0
    )
