"""What training could gain, from small models that take a second and no torch."""

import numpy as np
import pandas as pd

from wsui.content.fitting import first_content
from wsui.data.dataset import Dataset
from wsui.methods.table import DEFAULT_METHOD, fit_model

_FEWEST_SCORED = 50
_MOST_ITEMS = 2400
_POINTS = 5


def learning_curve(data: Dataset, seed: int = 0) -> pd.DataFrame | None:
    """The test ``accuracy`` of a support vector machine on the gold and more and more model-labelled ``items``.

    None without votes, content, gold of two classes, or hidden truth to score on.
    """
    from sklearn.svm import SVC

    gold = data.for_fit().gold_items
    if data.truth is None or not data.votes.count or len(set(data.gold[gold])) < 2:
        return None
    others = np.random.default_rng(seed).permutation(np.flatnonzero((data.gold < 0) & (data.truth >= 0)))
    scored, pool = np.split(others[:_MOST_ITEMS], [min(len(others), _MOST_ITEMS) // 3])
    if len(scored) < _FEWEST_SCORED or (content := first_content(data)) is None:
        return None
    guesses = fit_model(data, DEFAULT_METHOD, seed).predict(data.for_fit())
    labels, rows = np.where(data.gold >= 0, data.gold, guesses), []
    for count in np.linspace(0, len(pool), _POINTS).astype(int):
        items = np.r_[gold, pool[:count]]
        model = SVC(C=2).fit(content.matrix[items], labels[items])
        accuracy = model.score(content.matrix[scored], data.truth[scored])
        rows.append({"items": count, "accuracy": accuracy, "gold": len(gold), "scored": len(scored)})
    return pd.DataFrame(rows)
