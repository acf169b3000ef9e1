"""The jobs that label or append new items where that takes torch, which no page loads."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.experiments.batch import Batch, label_batch
from wsui.jobs.control import submit
from wsui.jobs.job import Job
from wsui.jobs.task import INPUT, Task
from wsui.learning.model import load_model
from wsui.methods.model import Model
from wsui.progress import Progress
from wsui.sources.appending import append_items
from wsui.sources.new_items import sending_to
from wsui.workspace import Workspace
from wsui.workspace.content import read_dataset, write_dataset
from wsui.workspace.files import reading, writing

_MODEL, _GIVEN = "model", "new.zip"
_ITEMS, _PROBA, _COMPARISON = "items.zip", "proba.npy", "comparison.parquet"


def launch(
    workspace: Workspace, dataset_id: str, given: Dataset, model: Model | None, title: str, **params: Any
) -> Job:
    """Queue the labeling of new items with a model or, without one, their appending to the dataset.

    The ``params`` are what to do about ``missing`` votes, and the ``endpoint`` that the user has named, if any.
    """

    def write_inputs(folder: Path) -> None:
        write_dataset(folder / _GIVEN, given)
        if model is not None:
            model.save(folder / _MODEL)

    kind = "append" if model is None else "apply"
    return submit(workspace, kind, params, title=title, dataset_id=dataset_id, write_inputs=write_inputs)


def label(task: Task) -> None:
    """Keep the parts of a ``Batch``, for ``batch_of``."""
    model = load_model(task.folder / INPUT / _MODEL, download=True)  # The page asks before it opens such a file.
    given = read_dataset(task.folder / INPUT / _GIVEN)
    voters = model.llm_sources(endpoint) if (endpoint := task.params["endpoint"]) else []
    batch = label_batch(model, given, task.data(), task.progress, sources=voters, missing=task.params["missing"])
    with writing(task.folder):
        write_dataset(task.folder / _ITEMS, batch.items)
        np.save(task.folder / _PROBA, batch.proba)
        if batch.comparison is not None:
            batch.comparison.to_parquet(task.folder / _COMPARISON)


def batch_of(job: Job) -> Batch:
    """What a job that labeled new items has made."""
    with reading(job.title):
        comparison = pd.read_parquet(path) if (path := job.folder / _COMPARISON).exists() else None
        return Batch(read_dataset(job.folder / _ITEMS), np.load(job.folder / _PROBA), comparison)


def append(task: Task) -> dict[str, str]:
    """Append the items to the dataset as it is now."""
    given, dataset_id = read_dataset(task.folder / INPUT / _GIVEN), str(task.dataset_id)
    missing, endpoint = task.params["missing"], task.params["endpoint"]
    change = partial(appended, given=given, progress=task.progress, missing=missing, endpoint=endpoint)
    change(task.workspace.load(dataset_id))  # This fills the caches, so the dataset is locked only briefly.
    task.workspace.update(dataset_id, change)
    return {"dataset": dataset_id}


def appended(data: Dataset, given: Dataset, progress: Progress, missing: str, endpoint: str | None) -> Dataset:
    """``append_items``, with the dataset's LLM sources asking the endpoint that the user has named."""
    voters = sending_to(endpoint, [one for one in data.all_sources if one.in_use]) if endpoint else []
    return append_items(data, given, sources=voters, missing=missing, progress=progress)
