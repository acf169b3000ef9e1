"""One cell of a sweep: a pure function of the data, the method, the number of labels and the repeat."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from wsui.analysis.metrics import accuracy, macro_f1
from wsui.certificates.fitting import fit
from wsui.certificates.result import Bound
from wsui.errors import InputError
from wsui.experiments.sweep.draws import Replay
from wsui.experiments.sweep.series import Series
from wsui.methods.table import TABLE

Scores = dict[str, Any]
SCORES = ("accuracy", "f1", "certified", "plug_in", "true_error")


@dataclass(frozen=True)
class Cell:
    """All that decides a cell's scores. ``replay`` is a Replay's key, and ``training`` has keywords of ``train``."""

    replay: str
    series: Series
    count: int
    repeat: int
    confidence: float
    training: Mapping[str, Any] = field(default_factory=dict, hash=False)


def predictions(replay: Replay, cell: Cell) -> tuple[np.ndarray, Bound | None]:
    """A label for every item, and a label model's bound."""
    data, seed = replay.bought(cell.series, cell.count, cell.repeat), replay.seed + cell.repeat
    if not cell.series.trained:
        result = fit(data, cell.series.method, seed=seed, confidence=cell.confidence)
        is_error = result.model.loss is None  # The worst case of another loss compares with no error.
        return result.labels, result.bound if is_error else replace(result.bound, plug_in=None)
    from wsui.learning.training import train

    return train(data, cell.series.method.removeprefix("train-"), seed=seed, **cell.training).predict(data), None


def score(replay: Replay, cell: Cell) -> Scores:
    """The ``SCORES`` that apply, or the ``failure``."""
    try:
        with _thread_pools(cell.series).limit(limits=1):  # Sums then round alike in every process.
            labels, bound = predictions(replay, cell)
    except Exception as error:
        return {"failure": str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"}
    truth, scored = replay.truth, replay.split(cell.repeat)[1]
    scores = {
        "accuracy": accuracy(labels[scored], truth[scored]),
        "f1": macro_f1(labels[scored], truth[scored], len(replay.data.classes)),
    }
    if bound is None:
        return scores
    unlabeled = replay.bought(cell.series, cell.count, cell.repeat).gold < 0
    true_error = 1 - accuracy(labels[unlabeled], truth[unlabeled])
    return {**scores, "certified": bound.certified, "plug_in": bound.plug_in, "true_error": true_error}


@cache
def _thread_pools(series: Series) -> ThreadpoolController:
    """A controller knows only the libraries that are loaded, so load the method's first."""
    TABLE[series.method].function  # noqa: B018
    return ThreadpoolController()
