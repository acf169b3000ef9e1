"""A sweep as a job. Its parameters are the keywords of ``wsui.sweep``, and ``others``, the ids of further datasets."""

import pandas as pd

from wsui.experiments.sweep import sweep
from wsui.experiments.sweep.cells import SCORES
from wsui.experiments.sweep.plan import COLUMNS
from wsui.jobs.job import Job
from wsui.jobs.task import Task
from wsui.workspace.files import read_json, reading, write_json

ROWS, CELLS = "rows.json", "sweep-cells.jsonl"
_TYPES = {
    **dict.fromkeys((*SCORES, "cost", "potential", "confidence"), float),
    **dict.fromkeys(("budget", "repeat", "labels", "group", "known", "scored"), int),
}
_KEYWORDS = ("methods", "budgets", "repeats", "seed", "confidence", "prices", "training", "groups", "dask")


def run(task: Task) -> None:
    """The dataset's sweeps share one file of finished cells."""
    assert task.dataset_id is not None
    datasets = [task.data(), *map(task.workspace.load, task.params.get("others", ()))]
    keywords = {name: task.params[name] for name in _KEYWORDS if name in task.params}

    def publish(rows: pd.DataFrame) -> None:
        write_json(task.folder / ROWS, rows.to_dict("list"))

    cells = task.workspace.folder(task.dataset_id) / CELLS
    publish(sweep(datasets, **keywords, keep=cells, progress=task.progress, watch=publish))


def rows_of(job: Job) -> pd.DataFrame:
    """What a sweep has finished so far."""
    path = job.folder / ROWS
    with reading("The sweep"):
        rows = pd.DataFrame(read_json(path) if path.exists() else dict.fromkeys(COLUMNS, ()))
        rows["confidence"] = job.params.get("confidence", 0.95)
        return rows[list(COLUMNS)].astype(_TYPES)
