"""A closer look at one result: its least certain items, the votes behind a label, and what a threshold keeps."""

import numpy as np
import pandas as pd

from wsui.analysis.metrics import accuracy_above, count_above
from wsui.certificates.result import Result
from wsui.experiments.estimate import Estimate

THRESHOLDS = np.r_[np.arange(100) / 100, 0.995, 0.999]


def label_probability(result: Result) -> np.ndarray:
    """The probability of each item's label."""
    return result.proba[np.arange(len(result.labels)), result.labels]


def least_certain(result: Result) -> np.ndarray:
    """Positions of the items without gold, from the least probable label to the most."""
    items = np.flatnonzero(result.data.gold < 0)
    return items[np.argsort(label_probability(result)[items], kind="stable")]


def votes_behind(result: Result, item: int) -> dict[str, list[str]]:
    """Per class, likeliest first: the sources in use that vote for it on the item, heaviest first.

    A source that counts against its own vote is marked "(reversed)".
    """
    data, cast = result.data, result.data.votes.to_list([item])
    weights = np.ones(len(data.sources)) if result.weights is None else result.weights
    voters: dict[int, list[str]] = {}
    for place in np.argsort(-np.abs(weights[cast.source]), kind="stable"):
        source = cast.source[place]
        if weights[source]:
            name = data.sources[source] + (" (reversed)" if weights[source] < 0 else "")
            voters.setdefault(int(cast.label[place]), []).append(name)
    return {
        data.classes[voted]: voters[voted] for voted in sorted(voters, key=lambda voted: -result.proba[item, voted])
    }


def threshold_table(result: Result, estimate: Estimate) -> pd.DataFrame:
    """Per threshold on a label's probability: what is ``kept`` of the items without gold, and how accurate it is.

    ``coverage`` is the share kept. ``accuracy``, ``low`` and ``high`` rest on the estimate's ``items`` that reach it.
    """
    probability = label_probability(result)[result.data.gold < 0]
    kept = count_above(probability, THRESHOLDS)
    table = accuracy_above(estimate.probability, estimate.right, THRESHOLDS, estimate.confidence)
    return table.assign(kept=kept, coverage=kept / max(len(probability), 1))
