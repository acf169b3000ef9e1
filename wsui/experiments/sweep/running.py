"""The sweep itself: plan the cells, read the finished ones, and compute the rest."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.sweep import cache
from wsui.experiments.sweep.plan import Plan, tidy
from wsui.experiments.sweep.workers import compute
from wsui.progress import Progress, silent

_WATCH_SECONDS = 0.2


def sweep(
    data: Dataset | Sequence[Dataset],
    methods: Iterable[str],
    budgets: Iterable[int | str],
    repeats: int = 5,
    *,
    seed: int = 0,
    confidence: float = 0.95,
    prices: Mapping[str, float] | None = None,
    training: Mapping[str, Any] | None = None,
    groups: int = 5,
    scored: ArrayLike | None = None,
    keep: str | PathLike[str] | None = None,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
    watch: Callable[[pd.DataFrame], None] | None = None,
) -> pd.DataFrame:
    """Score each method at each budget of gold labels.

    A repeat shuffles the known labels (the hidden truth, or else the random gold), scores every method on one half,
    and buys labels from the other.

    Parameters
    ----------
    data : Dataset, or a sequence of them
    methods : iterable of str
        Label models or training methods, with endings as in "auto:targeted" or "llp:32".
    budgets : iterable of int or "half"
        Numbers of gold labels. A method that learns from weak labels gets as many as that gold would cost.
    repeats, seed : int
    confidence : float
        Of the certified errors.
    prices : dict, optional
        Of one label of the kinds "gold", "complementary", "bags", "noisy" and "positives".
    training : dict, optional
        Keywords of ``train``, for the training methods.
    groups : int
        Several datasets are put into so many groups, by committee potential.
    scored : array of int, optional
        The positions of the items that every repeat scores on, such as a test split, in place of a random half.
    keep : path, optional
        A file of finished cells, which are not computed again.
    workers : int, optional
        The number of processes. By default a long sweep uses every core.
    dask : str, optional
        The address of a Dask scheduler to run on.
    progress, watch : callable, optional
        Given the share that is done and a message; and the rows so far.

    Returns
    -------
    DataFrame
        A row per ``dataset``, ``method``, ``budget`` and ``repeat``. ``accuracy`` and ``f1`` (the mean over the
        classes) are on the scored items. ``certified`` holds at the ``confidence``, and is NaN for trained models.
        Beside it are the ``plug_in`` worst case and the ``true_error`` on the known items without gold. ``buys``,
        ``labels`` and ``cost`` are the kind of label, their number and their price in all. ``known`` labels were
        replayed, from the ``basis`` "hidden truth" or "gold", and ``scored`` of them scored. A dataset's ``group``
        follows its committee ``potential``. A method that fails has NaN scores and a ``failure``, and is tried
        again by the next sweep.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [1]] * 10, truth=[0, 1] * 10)
    >>> sweep(data, ["mv"], [2, 5], repeats=1)[["method", "budget", "repeat", "accuracy"]]
      method  budget  repeat  accuracy
    0     mv       2       0       1.0
    1     mv       5       0       1.0
    """
    if workers is not None and not (isinstance(workers, int) and workers >= 1):
        raise InputError(f"workers must be a whole number, at least 1, not {workers!r}.")
    lists = (_listed(data), _listed(methods), _listed(budgets))
    plan = Plan(*lists, repeats, seed, confidence, prices or {}, training or {}, groups, scored)
    replays = plan.replays()
    rows = plan.rows(replays)
    cells = list(dict.fromkeys(row["cell"] for row in rows))
    scores = cache.read(Path(keep), cells) if keep else {}
    missing = sorted((cell for cell in cells if cell not in scores), key=lambda cell: (cell.repeat, cell.series.slow))
    due = 0.0
    progress(len(scores) / len(cells), f"{len(scores):,} of {len(cells):,} cells")
    for cell, found in compute({replay.key: replay for replay in replays}, missing, workers, dask):
        scores[cell] = found
        if keep:
            cache.append(Path(keep), cell, found)
        if watch and (start := time.monotonic()) >= due:
            watch(tidy(rows, scores))
            due = start + max(_WATCH_SECONDS, 20 * (time.monotonic() - start))
        progress(len(scores) / len(cells), f"{len(scores):,} of {len(cells):,} cells")
    return tidy(rows, scores)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
