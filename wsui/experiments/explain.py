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
    """Order the items without gold from the least probable label to the most.

    Parameters
    ----------
    result : Result

    Returns
    -------
    numpy.ndarray
        Item positions.

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[1, 1, 1], [0, 1, 0]], classes=["ham", "spam"], sources=["a", "b", "c"])
    >>> least_certain(wsui.fit(data, "mv")).tolist()
    [1, 0]
    """
    items = np.flatnonzero(result.data.gold < 0)
    return items[np.argsort(label_probability(result)[items], kind="stable")]


def votes_behind(result: Result, item: int) -> dict[str, list[str]]:
    """Which of the sources in use vote for each class on an item.

    Parameters
    ----------
    result : Result
    item : int
        The item's position.

    Returns
    -------
    dict of list of str
        Per class, likeliest first, the sources' names, heaviest first. A source that counts against its own vote is
        marked "(reversed)".

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[1, 1, 1], [0, 1, 0]], classes=["ham", "spam"], sources=["a", "b", "c"])
    >>> votes_behind(wsui.fit(data, "mv"), 1)
    {'ham': ['a', 'c'], 'spam': ['b']}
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
    """How many labels a threshold on their probability keeps, and how accurate those are.

    Parameters
    ----------
    result : Result
    estimate : Estimate
        That result's, from ``wsui.estimate``.

    Returns
    -------
    pandas.DataFrame
        A row per ``threshold``. Of the items without gold, ``kept`` reach it, which is the share ``coverage``.
        ``accuracy``, from ``low`` to ``high``, rests on the estimate's ``items`` that reach it.

    Examples
    --------
    >>> import wsui
    >>> result = wsui.fit(wsui.Dataset.from_arrays([[1, 1, 1], [0, 1, 0]] * 3, truth=[1] * 6), "mv")
    >>> table = threshold_table(result, wsui.estimate(result)).set_index("threshold")
    >>> table.loc[[0.5, 0.9], ["coverage", "accuracy"]].to_numpy().tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    probability = label_probability(result)[result.data.gold < 0]
    kept = count_above(probability, THRESHOLDS)
    table = accuracy_above(estimate.probability, estimate.right, THRESHOLDS, estimate.confidence)
    return table.assign(kept=kept, coverage=kept / max(len(probability), 1))
