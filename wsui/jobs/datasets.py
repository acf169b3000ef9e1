"""The jobs that make or change a dataset, whose id is their result's "dataset"."""

from collections.abc import Callable
from pathlib import Path

from wsui.data.dataset import Dataset
from wsui.data.editing import hide_gold
from wsui.jobs.task import Task
from wsui.learning.embedding import embed

FIRST_GOLD = 100
"""How many true labels a fully labeled dataset starts with as gold."""


def download(task: Task) -> dict[str, str]:
    """Fetch one of torchvision's datasets by its ``name``."""
    from wsui.io import load
    from wsui.io.named import NAMED, downloaded

    name = task.params["name"]
    task.progress(0, "Downloading")
    return _keep(task, _with_first_gold(hide_gold(load(downloaded(name), name=NAMED[name], progress=task.progress))))


def add_features(task: Task) -> dict[str, str]:
    """Give the dataset the embeddings of a frozen ``backbone``."""
    dataset_id, backbone = str(task.dataset_id), task.params["backbone"]
    embed(task.workspace.load(dataset_id), backbone, progress=task.progress)
    task.workspace.update(dataset_id, lambda now: embed(now, backbone))  # From the cache, so it is locked only briefly.
    return {"dataset": dataset_id}


def attribute_sources(task: Task) -> dict[str, str]:
    """Train attribute detectors on the seen classes of a ``folder``, and let them vote on an unseen ``pair``."""
    from wsui.learning import image_sources

    return _make_sources(task, image_sources.attribute_sources)


def domain_sources(task: Task) -> dict[str, str]:
    """Train a classifier per domain of a ``folder``, and let them vote on the ``held_out`` one."""
    from wsui.learning import image_sources

    return _make_sources(task, image_sources.domain_sources)


def _make_sources(task: Task, make: Callable[..., Dataset]) -> dict[str, str]:
    within = task.params.get("within")
    folders = None if within is None else [Path(folder) for folder in within]
    return _keep(task, _with_first_gold(make(**{**task.params, "within": folders}, progress=task.progress)))


def _with_first_gold(data: Dataset) -> Dataset:
    return data.reveal(min(FIRST_GOLD, len(data) // 2))


def _keep(task: Task, data: Dataset) -> dict[str, str]:
    return {"dataset": task.workspace.add(data, lambda done, message: task.progress(1, message))}
