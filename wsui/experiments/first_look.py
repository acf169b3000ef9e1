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
    """The test ``accuracy`` of kernel ridge regression on the gold and more and more weakly labeled ``items``.

    None without content, weak labels, or hidden truth to score on.
    """
    from sklearn.kernel_ridge import KernelRidge

    if data.truth is None:
        return None
    others = np.random.default_rng(seed).permutation(np.flatnonzero((data.gold < 0) & (data.truth >= 0)))[:_MOST_ITEMS]
    scored, pool = np.split(others, [len(others) // 3])
    if len(scored) < _FEWEST_SCORED or (content := first_content(data)) is None:
        return None
    targets, weights = _targets(seen := data.for_fit(), seed)
    gold, pool, rows = seen.gold_items[:_MOST_ITEMS], pool[weights[pool] > 0], []
    for count in np.unique(np.linspace(0, len(pool), _POINTS).astype(int)) if len(pool) else ():
        if len(items := np.r_[gold, pool[:count]]):
            model = KernelRidge(0.3, kernel="rbf", gamma=1).fit(content.matrix[items], targets[items], weights[items])
            accuracy = np.mean(model.predict(content.matrix[scored]).argmax(1) == data.truth[scored])
            rows.append({"items": count, "accuracy": accuracy, "gold": len(gold), "scored": len(scored)})
    return pd.DataFrame(rows) if rows else None


def _targets(data: Dataset, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """An estimate of each item's class probabilities from its best kind of label, and a weight: less if noisier."""
    classes = len(data.classes)
    targets, weights = np.zeros((len(data), classes)), np.zeros(len(data))
    if data.bags is not None and data.proportions is not None:
        bags = data.bags[inside := data.bags >= 0]
        sizes, mean = np.bincount(bags)[bags], data.proportions[bags].mean(0)
        targets[inside], weights[inside] = mean + sizes[:, None] * (data.proportions[bags] - mean), 1 / sizes
    if data.complementary is not None:
        ruled_out = data.complementary[some := data.complementary.any(1)]
        targets[some], weights[some] = 1 - (classes - 1) * ruled_out / ruled_out.sum(1)[:, None], 1 / (classes - 1)
    if data.votes.count:
        targets, weights = fit_model(data, DEFAULT_METHOD, seed).predict_proba(data).astype(float), np.ones(len(data))
    gold = data.gold_items
    targets[gold], weights[gold] = np.eye(classes)[data.gold[gold]], 1
    return targets, weights
