"""``auto`` fitted on part of the gold, so that the rest tests these very labels.

The certificate of ``auto`` on all the gold must count every item on which it differs from the labels that were
tested. Returning the tested labels avoids that, for a little accuracy.
"""

from dataclasses import replace

import numpy as np

from wsui.certificates.claims import claims_of
from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.methods.model import FittedLabelModel
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.progress import Progress, silent


def fit(data: Dataset, *, confidence: float = 0.95, progress: Progress = silent) -> FittedLabelModel:
    """Of the fits that the certificate tests, the one with the lowest certified error."""
    claims = claims_of(data, confidence)
    if not (tested := claims.on_refits(DEFAULT_METHOD)):
        model = fit_model(data, DEFAULT_METHOD, progress=progress)
        return replace(model, notes=("There is no random gold to test on, so this is Auto.", *model.notes))
    best = min(tested, key=lambda claim: claim.wrong)
    early = claims.before_test(best.sample, len(best.sample.items) - best.tested)
    model = fit_model(early, DEFAULT_METHOD, progress=progress)
    note = f"Fitted on {counted(len(early.gold_items), 'gold label')}, and tested on {best.tested:,} others."
    if early.source_ids != data.source_ids and model.weights is not None:
        note += " It uses the sources as they were when those were drawn."
        weights = dict(zip(early.source_ids, model.weights, strict=True))
        model = replace(model, weights=np.array([weights.get(source, 0.0) for source in data.source_ids]))
    return replace(model, notes=(note, *model.notes))
