"""Running one of the papers' experiments as sweeps, and how long that is likely to take."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import pandas as pd

from wsui.data.dataset import CONTENT, Dataset, Origin
from wsui.data.weak import with_complementary
from wsui.experiments.papers.results import Reproduction
from wsui.experiments.papers.table import BAG_SIZES, GROUPS, Experiment, experiment_named
from wsui.experiments.papers.tasks import Given, Tasks, figure_number, find_tasks
from wsui.experiments.sweep import sweep
from wsui.experiments.sweep.draws import Replay, known_labels
from wsui.io.access import Folders
from wsui.learning.options import FLAT_MODELS, input_kind
from wsui.learning.settings import TrainingSettings
from wsui.learning.supervision import check
from wsui.progress import Progress, part, silent

_EXAMPLES_A_SECOND = {"linear": 2e5, "mlp": 6e4, "cnn": 2000, "resnet": 440, "wide-resnet": 150, "densenet": 30}
"""Of training on one core, as in docs/benchmarks.md without bfloat16."""
_EMBEDDED_A_SECOND = 15
_ALL_THERE_ARE = {"complementary": 1e-9, "bags": 1e-9}
"""Prices at which any budget buys a weak label for every item that is not scored."""


def reproduce(
    experiment: str,
    data: Given = None,
    *,
    repeats: int | None = None,
    seed: int = 0,
    training: Mapping[str, Any] | None = None,
    keep: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    within: Folders = None,
    progress: Progress = silent,
) -> Reproduction:
    """Run an experiment of the thesis or the slides, and set the published values beside the result.

    Parameters
    ----------
    experiment : {"table-1", "pgmv-curves", "amcl-pairs", "amcl-domains", "bag-size", "ure-scl", "gradients"}
    data : Dataset, a sequence of them, or a path, optional
        By default a demo. For the thesis, a path is a folder of tasks, or the images of AwA2 or DomainNet.
    repeats : int, optional
        By default as many as the thesis has, or one for the slides.
    seed, keep, workers, progress
        As for ``sweep``.
    training : dict, optional
        Keywords of ``train``. Sources that are made from images use its ``backbone`` and ``device``.
    within : list of Path, optional
        Nothing is read outside these folders.

    Returns
    -------
    Reproduction
        Its ``table`` and ``finding`` sum up its ``rows``, and ``wsui.plots.paper_figures`` draws it.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 1], [2, 2]] * 8, truth=[0, 1, 2] * 8)
    >>> reproduce("amcl-domains", data, repeats=1).table["Majority vote"].tolist()
    ['100.0']
    """
    chosen, training = experiment_named(experiment), dict(training or {})
    TrainingSettings.of(training)
    making = {name: training[name] for name in ("backbone", "device") if name in training}
    tasks = find_tasks(chosen, data, within, part(progress, 0, 0.02), seed=seed, **making)
    datasets = tasks.make(part(progress, 0.02, start := 0.5 if tasks.images else 0.02))
    progress = part(progress, start, 1)
    if chosen.shows == "gradients":
        return Reproduction(experiment, _gradients(datasets[0], {"model": "mlp", "seed": seed, **training}, progress))
    repeats = chosen.repeats if repeats is None else repeats
    common: dict[str, Any] = {"repeats": repeats, "seed": seed, "keep": keep, "workers": workers}
    sweeps = list(_sweeps(chosen, datasets, training))
    parts = [
        sweep(**asked, **common, progress=part(progress, place / len(sweeps), (place + 1) / len(sweeps))).assign(
            **about
        )
        for place, (asked, about) in enumerate(sweeps)
    ]
    return Reproduction(experiment, pd.concat(parts, ignore_index=True))


def likely_seconds(experiment: Experiment, tasks: Tasks, repeats: int, training: Mapping[str, Any]) -> float:
    """About how long an experiment takes on this machine's cores, if none of it has been computed before."""
    items, cores = sum(tasks.sizes), joblib.cpu_count()
    if experiment.reads != "items":
        work = experiment.seconds * len(experiment.budgets) * repeats * (0.3 * len(tasks.sizes) + 0.7 * items / 2000)
        return 5 + (work + tasks.images / _EMBEDDED_A_SECOND) / cores
    work = 0.0
    for model in _models(experiment, training):
        epochs = training.get("epochs") or (20 if model in FLAT_MODELS else 8)
        work += max(2, epochs * items / _EXAMPLES_A_SECOND[model])
    # A network with VAT costs three, and so does measuring the gradients.
    networks = {"bags": 4 * len(BAG_SIZES) * repeats / cores, "losses": 2 * repeats / min(cores, 2 * repeats)}
    embedding = items / _EMBEDDED_A_SECOND / cores if training.get("backbone") else 0
    return 15 + embedding + work * networks.get(experiment.shows, 3)


def _models(experiment: Experiment, training: Mapping[str, Any]) -> Sequence[str]:
    return [training["model"]] if training.get("model") else FLAT_MODELS if experiment.shows == "losses" else ["mlp"]


def _sweeps(
    experiment: Experiment, datasets: list[Dataset], training: dict[str, Any]
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The arguments of each sweep, and the columns to add to its rows."""
    asked: dict[str, Any] = {"methods": experiment.methods, "budgets": experiment.budgets}
    if experiment.shows in ("table", "groups"):  # Here the thesis's ALL learns from the votes alone.
        bare: dict[str, Any] = dict.fromkeys((*CONTENT, "embeddings")) | {"feature_names": ()}
        votes = [replace(data, **bare) for data in datasets]
        yield asked | {"data": votes, "budgets": _affordable(experiment, datasets), "groups": GROUPS}, {}
    elif experiment.shows == "tasks":
        for number, data in enumerate(datasets, start=1):
            about = {"group": number, "figure": figure_number(data) or 0, "content": input_kind(data) is not None}
            yield asked | {"data": data, "budgets": _affordable(experiment, [data])}, about
    else:
        data, scored = datasets[0], _test_items(datasets[0])
        if experiment.shows == "bags":
            taught = Replay.of(data).known - len(scored)
            sizes = [size for size in BAG_SIZES if 2 * size <= taught] or BAG_SIZES[:1]
            asked["methods"] = [f"{method}:{size}" for method in experiment.methods for size in sizes]
        for model in _models(experiment, training):
            settings = training | {"model": model}
            check(with_complementary(Replay.of(data).data), "auto", TrainingSettings.of(settings))
            named = {"model": " on ".join(filter(None, (model, training.get("backbone"))))}
            yield asked | {"data": data, "training": settings, "prices": _ALL_THERE_ARE, "scored": scored}, named


def _affordable(experiment: Experiment, datasets: list[Dataset]) -> list[int | str]:
    """The budgets that leave half of every task for scoring."""
    half = min(Replay.of(data).known for data in datasets) // 2
    return [budget for budget in experiment.budgets if isinstance(budget, str) or budget <= half] or [half]


def _test_items(data: Dataset) -> np.ndarray:
    """The test split, where the dataset was read with one; else a fifth of the labeled items."""
    known = np.flatnonzero(known_labels(data)[0] >= 0)
    hidden = known[data.gold[known] < 0]
    if 0.05 <= len(hidden) / len(known) < 0.5 and (data.origin <= Origin.IMPORTED).all():
        return hidden
    return np.sort(np.random.default_rng(0).permutation(known)[: len(known) // 5])


def _gradients(data: Dataset, training: dict[str, Any], progress: Progress) -> pd.DataFrame:
    from wsui.learning.diagnostics import gradient_errors

    weak = with_complementary(Replay.of(data).data.take_sources([]), seed=training["seed"])
    return gradient_errors(weak, progress=progress, **training).assign(dataset=data.name, model=training["model"])
