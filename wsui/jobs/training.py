"""The jobs that train. Only a worker imports this, as it loads torch."""

import json
from dataclasses import asdict, replace
from typing import Any

from wsui.jobs import runs
from wsui.jobs.recipe import Recipe
from wsui.jobs.task import INPUT, Task
from wsui.learning.training import train
from wsui.workspace.files import atomic_file, write_json, writing


def run(task: Task) -> dict[str, Any]:
    """Train, from the checkpoint if there is one, and keep the model and its predictions."""
    recipe, checkpoint = Recipe(**task.params["recipe"]), task.folder / INPUT / "checkpoint"
    data = recipe.prepare(whole := task.data())
    with writing(task.folder), (task.folder / runs.HISTORY).open("w", buffering=1) as history:
        model = train(
            data,
            recipe.method,
            **recipe.keywords(),
            progress=task.progress,
            report=lambda row: print(json.dumps(row), file=history),
            checkpoint=checkpoint,
        )
        task.progress(1, "Predicting")
        predictions = model.to_frame(data)
        model.save(task.folder / runs.MODEL)
    with atomic_file(task.folder / runs.PREDICTIONS) as file:
        predictions.to_parquet(file)
    return asdict(runs.summarise(whole, data, predictions, model))


def diagnose(task: Task) -> None:
    """Trace the risks of URE and SCL and then, where true labels are known, the errors of their gradients."""
    from wsui.learning.diagnostics import gradient_errors, risk_curves

    recipe = Recipe(**task.params["recipe"])
    data = replace(recipe, hold_out=False).prepare(task.data())
    parts = {"risks": risk_curves}
    if data.truth is not None or len(data.for_fit().gold_items):
        parts["gradients"] = gradient_errors
    tables = {}
    for number, (name, compute) in enumerate(parts.items()):

        def progress(done: float, message: str, before: int = number) -> None:
            task.progress((before + done) / len(parts), message)

        tables[name] = compute(data, **recipe.keywords(), progress=progress).to_dict("records")
        write_json(task.folder / runs.DIAGNOSTICS, tables)
