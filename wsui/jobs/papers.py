"""One of the papers' experiments as a job. It belongs to no dataset, as it may read many or none."""

from pathlib import Path

import pandas as pd

from wsui.experiments.papers.results import Reproduction
from wsui.experiments.papers.running import reproduce
from wsui.experiments.papers.table import experiment_named
from wsui.jobs.job import Job
from wsui.jobs.sweep import CELLS, ROWS
from wsui.jobs.task import Task
from wsui.workspace.files import read_json, reading, write_json


def run(task: Task) -> None:
    """The ``experiment`` on a ``path``, on the workspace's ``datasets``, or else on its demo."""
    params, within = task.params, task.params.get("within")
    result = reproduce(
        params["experiment"],
        params.get("path") or [*map(task.workspace.load, params.get("datasets", ()))] or None,
        **{name: params[name] for name in ("repeats", "training") if name in params},
        keep=task.workspace.root / CELLS,
        within=None if within is None else [Path(folder) for folder in within],
        progress=task.progress,
    )
    write_json(task.folder / ROWS, result.rows.to_dict("list"))


def reproduction_of(job: Job) -> Reproduction:
    """What a job that is done found."""
    with reading(job.title):
        rows = pd.DataFrame(read_json(job.folder / ROWS))
        empty = dict.fromkeys(rows.columns[rows.isna().all()], float)
        result = Reproduction(experiment_named(job.params["experiment"]).name, rows.astype(empty))
        result.finding  # noqa: B018 (damage shows here)
        return result
