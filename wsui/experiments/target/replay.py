"""Labeling to a target, replayed against known labels."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.data.editing import hide_gold
from wsui.errors import InputError
from wsui.experiments.target import forecast_labels, label_to_target
from wsui.progress import Progress, part, silent

FEWEST_KNOWN = 100


def with_known_labels(data: Dataset) -> Dataset:
    """The items whose class is known, with that class hidden."""
    known = (data.gold >= 0) if data.truth is None else (data.gold >= 0) | (data.truth >= 0)
    if known.sum() < min(FEWEST_KNOWN, len(data)):
        raise InputError(f"A replay takes {FEWEST_KNOWN} items whose class is known, and there are {known.sum()}.")
    return hide_gold(data if known.all() else data.take(np.flatnonzero(known)))


def replay_target(
    data: Dataset,
    max_errors: Sequence[float] = (0.02, 0.05, 0.1),
    seeds: Sequence[int] = (0,),
    *,
    confidence: float = 0.95,
    progress: Progress = silent,
) -> pd.DataFrame:
    """What labeling to each target would have cost, from no gold, on the items whose class is known.

    Parameters
    ----------
    data
        A dataset with gold or hidden truth, which answers.
    max_errors, seeds
        There is a run for each pair.
    confidence, progress
        As for ``label_to_target``.

    Returns
    -------
    DataFrame
        A row per run: its ``labels`` by hand, their ``share`` of the items, the ``forecast`` of that number before
        the first answer, and the true ``error`` at the end.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 1]] * 100, truth=[0, 1] * 100)
    >>> replay_target(data, [0.0])[["labels", "error"]].to_numpy().tolist()
    [[200.0, 0.0]]
    """
    data, runs, rows = with_known_labels(data), list(product(max_errors, seeds)), []
    forecasts = dict(zip(max_errors, forecast_labels(data, max_errors, confidence=confidence)["labels"], strict=True))
    for done, (max_error, seed) in enumerate(runs):
        report = part(progress, done / len(runs), (done + 1) / len(runs))
        result = label_to_target(data, max_error, confidence=confidence, seed=seed, progress=report)
        labels, error = len(result.data.gold_items), np.mean(result.labels != data.truth)
        rows.append((max_error, seed, labels, labels / len(data), forecasts[max_error], error))
    return pd.DataFrame(rows, columns=["max_error", "seed", "labels", "share", "forecast", "error"])
