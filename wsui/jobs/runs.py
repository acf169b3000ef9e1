"""Training runs as jobs: launch one, and read what it has written. Loads no torch."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wsui.analysis.intervals import exact_interval
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.estimate import TRUTH, estimate, scored_items
from wsui.experiments.trained import TRAINED, as_labels, label_model_beside
from wsui.jobs.control import submit
from wsui.jobs.job import Job, list_jobs
from wsui.jobs.recipe import Recipe
from wsui.learning.model import TrainedNetwork, read_model
from wsui.learning.options import input_kind
from wsui.methods.model import Model
from wsui.methods.table import LABEL_MODELS, title
from wsui.workspace import Workspace
from wsui.workspace.files import StorageError, read_json, reading

HISTORY, MODEL, PREDICTIONS = "history.jsonl", "model.safetensors", "predictions.parquet"
DIAGNOSTICS = "diagnostics.json"
CURVES = ("epoch", "loss", "held_out", "accuracy", "worst_case")
DIAGNOSTIC_COLUMNS = {"risks": ("epoch", "risk"), "gradients": ("epoch", "bias", "variance", "mse", "cosine")}


@dataclass(frozen=True)
class RunSummary:
    """How a run ended. The accuracies are on ``scored`` items whose true label it did not see."""

    device: str
    gold: int
    scored: int
    accuracy: float | None
    vote_accuracy: float | None
    """That of the majority vote of all sources, where the run had any."""
    notes: tuple[str, ...]
    basis: str = TRUTH
    label_model: str | None = None
    label_model_accuracy: float | None = None

    @property
    def measured_on(self) -> str:
        """What the ``scored`` items are."""
        return "items without gold" if self.basis == TRUTH else "random gold labels that it did not train on"

    @property
    def interval(self) -> str:
        """The exact 95% interval of the accuracy, in words; empty where there is none."""
        if self.accuracy is None:
            return ""
        low, high = exact_interval(round(self.accuracy * self.scored), self.scored)
        return f"{low:.1%} to {high:.1%}"

    @property
    def sentence(self) -> str:
        """The outcome in plain words."""
        if self.accuracy is None:
            return "The model is trained. To measure its accuracy, audit its labels."
        words = f"The model is right on {self.accuracy:.1%} of the {self.scored:,} {self.measured_on}"
        words += f" (95% interval: {self.interval})."
        if self.label_model and self.label_model_accuracy is not None:
            words += f" Its label model, {title(self.label_model)}, gets {self.label_model_accuracy:.1%}."
        return words + ("" if self.vote_accuracy is None else f" The majority vote gets {self.vote_accuracy:.1%}.")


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
    name = f"URE against SCL: {', '.join(filter(None, (recipe.model, recipe.made_labels)))}"
    return submit(workspace, "diagnostics", {"recipe": asdict(recipe)}, title=name, dataset_id=dataset_id)


def recipe_of(job: Job) -> Recipe:
    """What a run was asked to do."""
    with reading(job.title):
        return Recipe(**job.params["recipe"])


def summary_of(job: Job) -> RunSummary:
    """How a run that is done ended."""
    with reading(job.title):
        result = job.result
        shares = ("accuracy", "vote_accuracy", "label_model_accuracy")
        return RunSummary(
            device=str(result["device"]),
            gold=int(result["gold"]),
            scored=int(result["scored"]),
            notes=tuple(map(str, result["notes"])),
            basis=str(result.get("basis", TRUTH)),
            label_model=result.get("label_model") and str(result["label_model"]),
            **{key: None if result.get(key) is None else float(result[key]) for key in shares},
        )


def result_of(job: Job, data: Dataset, confidence: float = 0.95) -> Result:
    """A run's predictions for its dataset as that is now, as labels to measure, certify and audit."""
    table, model = predictions_of(job), model_of(job)
    rows = pd.Index(table["id"]).get_indexer(_ids_like(table["id"], data))
    if (rows < 0).any():
        raise InputError("The dataset has gained items since this run. Train again, or label them on the Apply page.")
    with reading(job.title):
        proba = table[[f"p_{name}" for name in model.classes]].to_numpy()[rows]
    seen = model.seen if isinstance(model, TrainedNetwork) else None
    return as_labels(data, proba, model.classes, seen, short_title(job), confidence)


def short_title(job: Job) -> str:
    """What a run is called on the leaderboard and as a source, such as "Run 3"."""
    return job.title.partition(":")[0]


def run_table(jobs: Sequence[Job], data: Dataset) -> pd.DataFrame:
    """A row per run. One is ``outdated`` where ``data`` is no longer what it was given."""
    rows = []
    for job in jobs:
        row = {"run": job.title, "state": job.state, "seconds": job.seconds, "started": job.created}
        row["outdated"] = job.fingerprint not in (None, data.fingerprint)
        try:
            summary = summary_of(job) if job.state == "done" else None
            rows.append(row | (asdict(summary) | {"interval": summary.interval} if summary else {}))
        except StorageError:
            rows.append(row | {"state": "damaged"})
    measured = ["accuracy", "interval", "label_model_accuracy"]
    frame = pd.DataFrame(rows, columns=["run", "state", *measured, "gold", "outdated", "seconds", "device", "started"])
    started = pd.to_datetime(frame["started"], utc=True, errors="coerce", format="ISO8601")
    return frame.astype({"accuracy": float, "label_model_accuracy": float, "gold": "Int64"}).assign(started=started)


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
        return frame.astype({"label": str, **{name: float for name in frame if name.startswith("p_")}})


def model_path(job: Job) -> Path:
    """The file that ``wsui.load_model`` opens."""
    if not (job.folder / MODEL).is_file():
        raise InputError(f"{job.title} has no model. Train it again.")
    return job.folder / MODEL


def model_of(job: Job) -> Model:
    """The model of a run that is done, without loading torch."""
    return read_model(model_path(job), download=True)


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
    position = _ids_like(predictions["id"], data).get_indexer(predictions["id"])
    truth = np.full(len(data), -1) if data.truth is None else data.truth
    columns = {
        "label": predictions["label"].array,
        "confidence": predictions.filter(regex="^p_").max(axis=1).to_numpy(),
        "truth": pd.Index([*data.classes, ""]).take(truth[position]).array,
    }
    frame = pd.DataFrame(columns, index=position)
    return frame[(position >= 0) & (data.gold[position] < 0)].sort_values("confidence", kind="stable")


def summarise(data: Dataset, prepared: Dataset, predictions: pd.DataFrame, model: TrainedNetwork) -> RunSummary:
    """Score the predictions of a model that was trained on ``prepared``, which a recipe made of ``data``."""
    record, judged = model.record, prepared if TRUTH in scored_items(prepared) else data
    summary = RunSummary(record["device"], len(prepared.for_fit().gold_items), 0, None, None, record["notes"])
    proba = predictions[[f"p_{name}" for name in model.classes]].to_numpy()
    if (found := estimate(as_labels(judged, proba, model.classes, model.seen, TRAINED, 0.95))) is None:
        return summary
    summary = replace(summary, scored=len(found.items), accuracy=found.accuracy, basis=found.basis)
    if judged.votes.count:
        summary = replace(summary, vote_accuracy=label_model_beside(judged, "mv", found).accuracy)
    if (teacher := record["label_model"]) in LABEL_MODELS:
        beside = label_model_beside(judged, teacher, found, record["seed"])
        summary = replace(summary, label_model=teacher, label_model_accuracy=beside.accuracy)
    return summary


def _ids_like(written: pd.Series, data: Dataset) -> pd.Index:
    """The dataset's ids in the type of a run's, which are strings in format 1."""
    return data.ids if pd.api.types.is_string_dtype(written) else data.given_ids


def _numbers(rows: list[dict[str, Any]], label: str, columns: tuple[str, ...]) -> pd.DataFrame:
    frame = pd.DataFrame(rows).reindex(columns=[label, *columns])
    return frame.astype({label: str, **dict.fromkeys(columns, float)})
