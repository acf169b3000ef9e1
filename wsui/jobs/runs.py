"""Training runs as jobs: launch one, and read what it has written. Loads no torch."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.jobs.control import submit
from wsui.jobs.job import Job, list_jobs
from wsui.jobs.recipe import Recipe
from wsui.learning.options import input_kind
from wsui.workspace import Workspace
from wsui.workspace.files import StorageError, read_json, reading

HISTORY, MODEL, PREDICTIONS = "history.jsonl", "model.safetensors", "predictions.parquet"
DIAGNOSTICS = "diagnostics.json"
CURVES = ("epoch", "loss", "held_out", "accuracy", "worst_case")
DIAGNOSTIC_COLUMNS = {"risks": ("epoch", "risk"), "gradients": ("epoch", "bias", "variance", "mse")}


@dataclass(frozen=True)
class RunSummary:
    """How a run ended. The accuracies are against the hidden truth of the ``scored`` items, which have no gold."""

    device: str
    gold: int
    scored: int
    accuracy: float | None
    vote_accuracy: float | None
    """That of the majority vote of all sources, where the run had any."""
    notes: tuple[str, ...]

    @property
    def sentence(self) -> str:
        """The outcome in plain words."""
        if self.accuracy is None:
            return "The model is trained. Its accuracy is unknown, as no item without gold has a hidden true label."
        vote = "" if self.vote_accuracy is None else f" The majority vote gets {self.vote_accuracy:.1%}."
        return f"The model is right on {self.accuracy:.1%} of the {self.scored:,} items without gold.{vote}"


def launch_run(workspace: Workspace, dataset_id: str, recipe: Recipe) -> Job:
    """Check a recipe, and queue its run.

    Parameters
    ----------
    workspace : Workspace
    dataset_id : str
        One of its datasets. The run uses the gold that it has now.
    recipe : Recipe

    Returns
    -------
    Job
        At once. ``wait`` follows it, and ``summary_of``, ``history_of``, ``predictions_of`` and ``model_path`` give
        what it made.
    """
    recipe.check(workspace.load(dataset_id))
    numbers = (job.params.get("number") for job in list_jobs(workspace, dataset_id, "train"))
    number = 1 + max((known for known in numbers if isinstance(known, int)), default=0)
    params = {"number": number, "recipe": asdict(recipe)}
    return submit(workspace, "train", params, title=f"Run {number}: {recipe.title}", dataset_id=dataset_id)


def launch_diagnostics(workspace: Workspace, dataset_id: str, recipe: Recipe) -> Job:
    """Queue the comparison of URE and SCL, on the recipe's labels and network."""
    recipe.check(workspace.load(dataset_id))
    title = f"URE against SCL: {', '.join(filter(None, (recipe.model, recipe.made_labels)))}"
    return submit(workspace, "diagnostics", {"recipe": asdict(recipe)}, title=title, dataset_id=dataset_id)


def recipe_of(job: Job) -> Recipe:
    """What a run was asked to do."""
    with reading(job.title):
        return Recipe(**job.params["recipe"])


def summary_of(job: Job) -> RunSummary:
    """How a run that is done ended."""
    with reading(job.title):
        result = job.result
        accuracy, vote = (None if result[key] is None else float(result[key]) for key in ("accuracy", "vote_accuracy"))
        notes = tuple(map(str, result["notes"]))
        return RunSummary(str(result["device"]), int(result["gold"]), int(result["scored"]), accuracy, vote, notes)


def run_table(jobs: Sequence[Job], data: Dataset) -> pd.DataFrame:
    """A row per run. One is ``outdated`` where ``data`` is no longer what it was given."""
    rows = []
    for job in jobs:
        row = {"run": job.title, "state": job.state, "seconds": job.seconds, "started": job.created}
        row["outdated"] = job.fingerprint not in (None, data.fingerprint)
        try:
            rows.append(row | (asdict(summary_of(job)) if job.state == "done" else {}))
        except StorageError:
            rows.append(row | {"state": "damaged"})
    frame = pd.DataFrame(rows, columns=["run", "state", "accuracy", "gold", "outdated", "seconds", "device", "started"])
    started = pd.to_datetime(frame["started"], utc=True, errors="coerce", format="ISO8601")
    return frame.astype({"accuracy": float, "gold": "Int64"}).assign(started=started)


def script(job: Job) -> str:
    """Python that repeats a run, on its dataset as that is now."""
    changed = (f"{name}={value!r}" for name, value in recipe_of(job).changed().items())
    return (
        "import wsui\nfrom wsui.jobs import Recipe\n\n"
        f"recipe = Recipe({', '.join(changed)})\n"
        f"data = recipe.prepare(wsui.Workspace().load({job.dataset_id!r}))\n"
        "model = wsui.train(data, recipe.method, **recipe.keywords())"
    )


def model_name(job: Job) -> str:
    """What a run's model is called when it is downloaded."""
    return f"model-{job.id}.safetensors"


def usage(job: Job, data: Dataset) -> str:
    """Python that labels new items, of the kind that the run read, with its downloaded model."""
    recipe = recipe_of(job)
    examples: dict[str | None, str] = {"images": '["new.png"]', "texts": '["A new text"]'}
    example = examples.get(input_kind(data, recipe.model, recipe.backbone))
    imports, items = ("", example) if example else ("import pandas as pd\n", 'pd.read_csv("new-features.csv")')
    return f'{imports}import wsui\n\nmodel = wsui.load_model("{model_name(job)}")\nmodel.to_frame({items})'


def history_of(job: Job) -> pd.DataFrame:
    """A row per epoch so far: its ``stage``, and the ``CURVES``, which are NaN where they don't apply."""
    path = job.folder / HISTORY
    with reading(path):
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        return _numbers([json.loads(line) for line in lines], "stage", CURVES)


def predictions_of(job: Job) -> pd.DataFrame:
    """A row per item: ``id``, ``label`` and a ``p_<class>`` column per class."""
    with reading(job.folder / PREDICTIONS):
        frame = pd.read_parquet(job.folder / PREDICTIONS)
        return frame.astype({"id": str, "label": str, **{name: float for name in frame if name.startswith("p_")}})


def model_path(job: Job) -> Path:
    """The file that ``wsui.load_model`` opens."""
    if not (job.folder / MODEL).is_file():
        raise InputError(f"{job.title} has no model. Train it again.")
    return job.folder / MODEL


def diagnostics_of(job: Job) -> dict[str, pd.DataFrame]:
    """The tables "risks" and "gradients", as far as the job has made them."""
    path = job.folder / DIAGNOSTICS
    with reading(path):
        tables = read_json(path) if path.exists() else {}
        return {name: _numbers(rows, "method", DIAGNOSTIC_COLUMNS[name]) for name, rows in tables.items()}


def predictions_without_gold(predictions: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The predictions for the items of ``data`` without gold, least confident first.

    Indexed by position, with the columns ``label``, ``confidence`` and ``truth`` (empty where unknown).
    """
    position = data.ids.get_indexer(predictions["id"])
    truth = np.full(len(data), -1) if data.truth is None else data.truth
    columns = {
        "label": predictions["label"].array,
        "confidence": predictions.filter(regex="^p_").max(axis=1).to_numpy(),
        "truth": pd.Index([*data.classes, ""]).take(truth[position]).array,
    }
    frame = pd.DataFrame(columns, index=position)
    return frame[(position >= 0) & (data.gold[position] < 0)].sort_values("confidence", kind="stable")


def summarise(data: Dataset, predictions: pd.DataFrame, record: dict[str, Any]) -> RunSummary:
    """Score a model's predictions for the items that it was trained on. ``record`` is the model's."""
    from wsui.certificates.fitting import own_labels
    from wsui.methods.table import fit_model

    scored = predictions_without_gold(predictions, data).query("truth != ''")
    accuracy = vote = None
    if len(scored):
        accuracy = float((scored["label"] == scored["truth"]).mean())
        if data.votes.count:
            vote = float((own_labels(data, fit_model(data, "mv")) == data.truth)[scored.index].mean())
    return RunSummary(record["device"], len(data.for_fit().gold_items), len(scored), accuracy, vote, record["notes"])


def _numbers(rows: list[dict[str, Any]], label: str, columns: tuple[str, ...]) -> pd.DataFrame:
    frame = pd.DataFrame(rows).reindex(columns=[label, *columns])
    return frame.astype({label: str, **dict.fromkeys(columns, float)})
