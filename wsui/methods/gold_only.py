"""The supervised baseline: logistic regression on the gold items alone."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from wsui.data.dataset import Dataset
from wsui.methods.majority import fit_constant, require_gold
from wsui.methods.result import Fitted


def fit(data: Dataset) -> Fitted:
    """Logistic regression on the votes."""
    require_gold(data)
    gold = data.gold[data.gold_items]
    if len(set(gold)) < 2 or not data.sources:
        return fit_constant(data)
    model = LogisticRegression().fit(data.votes.mass[data.gold_items], gold)

    def predict(items: Dataset) -> np.ndarray:
        proba = np.zeros((len(items), len(data.classes)))
        proba[:, model.classes_] = model.predict_proba(items.votes.mass)
        return proba

    return Fitted(predict(data), predict)
