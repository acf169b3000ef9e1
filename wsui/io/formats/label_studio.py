"""Label Studio's JSON export, as a long table. Annotators and model versions are sources, and ground truth is gold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from wsui.data.spelling import folded
from wsui.errors import unknown
from wsui.io.access import parsing
from wsui.io.formats.records import frame_table
from wsui.io.options import ask
from wsui.io.reading import Json, Report
from wsui.io.table import Table
from wsui.io.words import several_labels

_ROLES = {"task_id": "id", "worker": "worker", "answer": "vote", "ground truth": "gold"}
_ANSWER_KEYS = ("choices", "rating", "taxonomy")
_SPAN_KEYS = {"start", "x", "points", "labels"}


def read(parsed: Json, report: Report) -> list[Table] | None:
    """A row for each task, with its data, and one for each answer."""
    tasks, file = parsed.value if isinstance(parsed.value, list) else [parsed.value], parsed.file.name
    heads = [task for task in tasks[:20] if isinstance(task, dict) and "data" in task]
    if not any(isinstance(task.get("annotations", task.get("predictions")), list) for task in heads):
        return None
    with parsing(file, "a Label Studio export"):
        field, rows = _field(tasks, file, report), []
        for number, task in enumerate(tasks, start=1):
            data = {
                f"Input.{name}": value for name, value in (task.get("data") or {}).items() if isinstance(value, str)
            }
            rows.append(item := {"task_id": task.get("id", number), "worker": None, "answer": None} | data)
            for source, entry in _entries(task):
                label = _label(entry, field, f"Task {item['task_id']} of {file!r}")
                rows.append(item | ({"worker": source, "answer": label} if source else {"ground truth": label}))
        table = frame_table(pd.DataFrame(rows, dtype=object), file)
    report.note("A Label Studio export: annotators and models are sources, and ground truth annotations are the gold.")
    return [replace(table, roles={name: role for name, role in _ROLES.items() if name in table.columns})]


def _entries(task: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each answer with its source, which is "" for ground truth."""
    for entry in task.get("annotations") or ():
        if isinstance(person := entry.get("completed_by", "unknown"), dict):
            person = person.get("email") or person.get("id")
        if not entry.get("was_cancelled"):
            yield "" if entry.get("ground_truth") else person if "@" in str(person) else f"annotator {person}", entry
    for entry in task.get("predictions") or ():
        if isinstance(entry, dict):  # Some exports list only the predictions' numbers.
            yield str(entry.get("model_version") or "").strip() or "model", entry


def _answers(entry: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The field of the labeling interface, and the answer, of each result that is no span."""
    for result in entry.get("result") or ():
        value = result.get("value") or {}
        for key in [] if value.keys() & _SPAN_KEYS else [key for key in _ANSWER_KEYS if key in value]:
            yield folded(result.get("from_name", "")), value[key]


def _field(tasks: list[dict[str, Any]], file: str, report: Report) -> str:
    """The one field whose answers are read."""
    entries = [entry for task in tasks for _, entry in _entries(task) if entry.get("result")]
    fields, given = list(dict.fromkeys(field for it in entries for field, _ in _answers(it))), report.options.field
    if given is not None and folded(given) not in fields:
        raise unknown("field", given, fields)
    if entries and not fields:
        raise several_labels(repr(file), entries[0]["result"][0].get("type"))
    if len(fields) > 1 and given is None:
        raise ask(f"Which field of {file!r} holds the labels?", "field", {field: field for field in fields})
    return folded(given) if given is not None else "".join(fields)


def _label(entry: dict[str, Any], field: str, where: str) -> str:
    answers = [answer if isinstance(answer, list) else [answer] for name, answer in _answers(entry) if name == field]
    labels = [" > ".join(label) if isinstance(label, list) else str(label) for answer in answers for label in answer]
    if len(labels) > 1:
        raise several_labels(where, labels)
    return "".join(labels)
