"""Gold labels that the sources strongly contradict."""

import numpy as np
import scipy.sparse as sp

from wsui.analysis.voting import errors_on_gold
from wsui.data.dataset import Dataset

LEAST_SHARE = 0.7
LEAST_ODDS = 20


def contradicted_gold(data: Dataset) -> np.ndarray:
    """Positions of the gold items worth a second look, the most contradicted first.

    Each vote weighs the log odds of its source's accuracy on the other gold items. An item is listed where one other
    class has ``LEAST_SHARE`` of the weight, and leads the gold label by odds of ``LEAST_ODDS``.
    """
    items, n_classes = data.gold_items, len(data.classes)
    gold, (item, source, label) = data.gold[items], data.votes.to_list(items)
    wrong, votes = errors_on_gold(data)
    missed = label != gold[item]
    right_elsewhere, wrong_elsewhere = (votes - wrong)[source] - ~missed, wrong[source] - missed
    weights = np.log((right_elsewhere * (n_classes - 1) + 1) / (wrong_elsewhere + 1)).clip(min=0)
    scores = sp.coo_array((weights, (item, label)), shape=(len(items), n_classes)).toarray()
    strongest = scores.max(axis=1)
    lead = strongest - scores[np.arange(len(items)), gold]
    doubted = np.flatnonzero((lead >= np.log(LEAST_ODDS)) & (strongest >= LEAST_SHARE * scores.sum(axis=1)))
    return items[doubted[np.argsort(-lead[doubted], kind="stable")]]
