"""The supervised baseline: logistic regression on the gold items alone, from their votes and their content."""

import numpy as np
import scipy.sparse as sp

from wsui.analysis.rows import probabilities
from wsui.content.encoders import Matrix
from wsui.content.fitting import all_content
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.confusion import lead_of_own_class, normalised
from wsui.methods.linear import LinearModel
from wsui.methods.majority import fit_constant
from wsui.methods.model import FittedLabelModel

CONTENT_SCALE = 3.0
"""A row of content has length 1 where each vote has length 1; this lets it count as much as several votes."""


def fit(data: Dataset, *, use_content: bool = True) -> FittedLabelModel:
    """A ridge penalty of 1. A class that the gold lacks is never predicted."""
    from sklearn.linear_model import LogisticRegression

    known, n_classes, contents = data.gold_items, len(data.classes), all_content(data) if use_content else []
    if not len(known):
        raise InputError("This method learns from gold labels alone, and there are none. Add some, or use auto.")
    blocks: list[Matrix] = [data.votes.mass, *(content.matrix for content in contents)]
    scales = np.repeat([1, *[CONTENT_SCALE] * len(contents)], [block.shape[1] for block in blocks])
    inputs = sp.hstack([sp.csr_array(block[known], dtype=float) for block in blocks], format="csr")
    used = np.unique(inputs.indices)
    if len(np.unique(data.gold[known])) < 2 or not len(used):
        return fit_constant(data)
    model = LogisticRegression(solver="newton-cg", tol=1e-7).fit(inputs[:, used] * scales[used], data.gold[known])
    seen = model.classes_ if len(model.classes_) > 2 else model.classes_[1:]
    slopes, base = np.zeros((len(scales), n_classes)), np.full(n_classes, -np.inf)
    slopes[np.ix_(used, seen)] = model.coef_.T * scales[used, None]
    base[model.classes_], base[seen] = 0, model.intercept_
    by_block = np.split(slopes, np.cumsum([block.shape[1] for block in blocks])[:-1])
    table = by_block[0].reshape(-1, n_classes, n_classes)
    logits = base + sum(block @ block_slopes for block, block_slopes in zip(blocks, by_block, strict=True))
    return LinearModel(
        intercepts=base,
        vote_slopes=by_block[0],
        encoders=tuple(content.encoder for content in contents),
        content_slopes=tuple(by_block[1:]),
        weights=normalised(lead_of_own_class(np.einsum("skk->sk", table), table).sum(axis=1)),
    ).fitted_to(data, probabilities(logits))
