"""The jobs that add a zero-shot or an LLM source to a dataset."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources, replace_source
from wsui.errors import InputError
from wsui.jobs.control import submit
from wsui.jobs.job import Job
from wsui.jobs.task import Task
from wsui.learning.embedding import embed
from wsui.progress import part, silent
from wsui.sources.definition import Definition
from wsui.sources.llm import LLM
from wsui.sources.zero_shot import ZeroShot
from wsui.workspace import Workspace
from wsui.workspace.files import atomic_file

ANSWERS = "answers.parquet"
_URL, _KEY = "WSUI_JOB_URL", "WSUI_JOB_KEY"


def zero_shot(task: Task) -> dict[str, str]:
    """Add a ``ZeroShot`` with the job's parameters. Texts that are embedded for it stay embedded."""
    dataset_id, source = str(task.dataset_id), ZeroShot(**task.params)

    def embedded(data: Dataset) -> Dataset:
        needed = data.embeddings is None and not source.entailment and not data.has_images
        return embed(data, progress=part(task.progress, 0, 0.95)) if needed else data

    add_sources(embedded(task.workspace.load(dataset_id)), [source], task.progress if source.entailment else silent)
    task.workspace.update(dataset_id, lambda now: _with_source(embedded(now), source))  # From the cache, so briefly.
    return {"dataset": dataset_id}


def launch_llm(workspace: Workspace, dataset_id: str, source: LLM) -> Job:
    """Start the job. The endpoint and the key reach its process in memory, and none of its files."""
    params = source.to_values() | {"concurrency": source.concurrency, "timeout": source.timeout}
    params["items"] = None if source.items is None else np.asarray(source.items).tolist()
    secrets = {_URL: source.base_url or "", **({_KEY: source.api_key} if source.api_key else {})}
    title = f"Answers from {source.model}"
    return submit(workspace, "llm", params, title=title, dataset_id=dataset_id, secrets=secrets)


def llm(task: Task) -> dict[str, Any]:
    """Ask about the items, keep every answer in the job's folder, and add the source."""
    if not (url := os.environ.get(_URL)):
        raise InputError("wsui stores no endpoint and no key. Start the run again; it skips what has been answered.")
    data, source = task.data(), LLM(**task.params, base_url=url, api_key=os.environ.get(_KEY))
    answers = source.answers(data, progress=task.progress)
    with atomic_file(task.folder / ANSWERS) as file:
        answers.assign(id=data.ids[answers.index]).to_parquet(file)
    answered = data.ids[answers.index[answers["error"].isna()]]

    def change(now: Dataset) -> Dataset:
        positions = now.ids.get_indexer(answered)
        if (positions < 0).any() or source.size(now, positions)[0]:
            raise InputError("The items or the classes changed during the run. Start it again.")
        return _with_source(now, replace(source, items=positions))

    task.workspace.update(str(task.dataset_id), change)
    return {"asked": len(answers), "voted": int(answers["label"].notna().sum())}


def _with_source(data: Dataset, new: Definition) -> Dataset:
    """It takes the place of a source of its name and kind."""
    kinds = {one.name: one.definition["kind"] for one in data.all_sources if one.definition and not one.deleted}
    return replace_source(data, new.name, new) if kinds.get(new.name) == new.kind else add_sources(data, [new])
