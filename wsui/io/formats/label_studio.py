"""Label Studio's JSON export, as a long table. Annotators and model versions are sources, and ground truth is gold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from wsui.data.spelling import folded
from wsui.errors import unknown
from wsui.io.access import parsing
from wsui.io.names import named
from wsui.io.options import ask
from wsui.io.reading import Json, Report
from wsui.io.table import Table
from wsui.io.words import is_whole, several_labels

_ROLES = {"task_id": "id", "worker": "worker", "label": "vote", "gold": "gold", "text": "text", "image": "image"}
_ANSWER_KEYS = ("choices", "rating", "taxonomy")
_SPAN_KEYS = {"start", "x", "points", "labels"}


def read(parsed: Json, report: Report) -> list[Table] | None:
    """A row per answer, and one for each task, so that those without answers stay."""
    tasks, file = parsed.value if isinstance(parsed.value, list) else [parsed.value], parsed.file.name
    if not any(map(_is_task, tasks[:20])):
        return None
    with parsing(file, "a Label Studio export"):
        field = _field(tasks, file, report)
        text, image = _content_keys([task.get("data") or {} for task in tasks[:100]])
        rows = []
        for number, task in enumerate(tasks, start=1):
            name, data = _plain(task.get("id", number)), task.get("data") or {}
            content = (str(data.get(text) or ""), str(data.get(image) or ""))
            answers = [(source, _label(entry, field, name, file)) for source, entry in _entries(task)]
            rows += [
                (name, source, label, "", *content) if source else (name, "", "", label, *content)
                for source, label in answers
            ]
            rows += [] if answers else [(name, "", "", "", *content)]
        columns = dict(zip(_ROLES, zip(*rows, strict=True), strict=True))
        kept = {name: cells for name, cells in columns.items() if any(cells) or name in ("worker", "label")}
        table = Table.of(file, list(kept), [pa.array(cells, pa.string()) for cells in kept.values()])
    report.note("A Label Studio export: annotators and models are sources, and ground truth annotations are the gold.")
    return [replace(table, roles={name: _ROLES[name] for name in kept})]


def _is_task(task: Any) -> bool:
    return (
        isinstance(task, dict) and "data" in task and isinstance(task.get("annotations", task.get("predictions")), list)
    )


def _entries(task: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each answer with its source, which is "" for ground truth."""
    for entry in task.get("annotations") or ():
        if not entry.get("was_cancelled"):
            person = entry.get("completed_by")
            if isinstance(person, dict):
                person = person.get("email") or person.get("id")
            name = "unknown" if person is None else _plain(person)
            yield "" if entry.get("ground_truth") else name if "@" in name else f"annotator {name}", entry
    for entry in task.get("predictions") or ():
        if isinstance(entry, dict):  # Some exports list only the predictions' numbers.
            yield str(entry.get("model_version") or "").strip() or "model", entry


def _field(tasks: list[dict[str, Any]], file: str, report: Report) -> str:
    """The one question of the labeling interface whose answers are read."""
    results = [result for task in tasks for _, entry in _entries(task) for result in entry.get("result") or ()]
    fields = list(dict.fromkeys(folded(result.get("from_name", "")) for result in results if _is_answer(result)))
    if report.options.field is not None:
        if folded(report.options.field) not in fields:
            raise unknown("field", report.options.field, fields)
        return folded(report.options.field)
    if not fields and results:
        raise several_labels(repr(file), results[0].get("type"))
    if len(fields) > 1:
        raise ask(f"Which field of {file!r} holds the labels?", "field", {field: field for field in fields})
    return fields[0] if fields else ""


def _is_answer(result: dict[str, Any]) -> bool:
    value = result.get("value") or {}
    return any(key in value for key in _ANSWER_KEYS) and not value.keys() & _SPAN_KEYS


def _label(entry: dict[str, Any], field: str, task: str, file: str) -> str:
    labels = []
    for result in entry.get("result") or ():
        if _is_answer(result) and folded(result.get("from_name", "")) == field:
            answer = next(result["value"][key] for key in _ANSWER_KEYS if key in result["value"])
            labels += answer if isinstance(answer, list) else [answer]
    if len(labels) > 1:
        raise several_labels(f"Task {task} of {file!r}", labels)
    return "" if not labels else " > ".join(labels[0]) if isinstance(labels[0], list) else str(labels[0])


def _content_keys(examples: list[dict[str, Any]]) -> tuple[str | None, str | None]:
    keys = list(dict.fromkeys(key for data in examples for key, value in data.items() if isinstance(value, str)))
    image = next(iter(named(keys, "image")), None)
    prose = [key for key in keys if key != image and any(" " in str(data.get(key)) for data in examples)]
    return next(iter(named(keys, "text") + named(keys, "heading") + prose), None), image


def _plain(value: object) -> str:
    return folded(value) if isinstance(value, float) and is_whole(folded(value)) else str(value)
