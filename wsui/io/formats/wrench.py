"""The WRENCH benchmark's layout: a JSON file per split, keyed by id, and the class names in label.json."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from wsui.io.access import parsing
from wsui.io.formats.arrays import table_of
from wsui.io.formats.delimited import as_utf8
from wsui.io.names import VALIDATION, split_of
from wsui.io.reading import File, Json, Report
from wsui.io.table import Table
from wsui.io.words import several_labels

_SPLITS = {"train.json", "valid.json", "test.json"}


def read(parsed: Json, report: Report) -> list[Table] | None:
    """One split. In a folder, the labels of valid.json are the gold and the others hidden truth."""
    file, entries = parsed.file, parsed.value
    beside = {name.lower(): path for name, path in file.beside.items()}
    in_folder = len(beside) > 1 and bool(_SPLITS & beside.keys())
    first = next(iter(entries.values()), None) if isinstance(entries, dict) else None
    if not isinstance(first, dict) or "weak_labels" not in first:
        is_extra = in_folder and "label.json" in beside and file.name.lower() not in _SPLITS
        return [] if is_extra or (in_folder and not entries) else None
    split = split_of(file.path.stem) if in_folder else None
    with parsing(file.name, "a WRENCH split, with 'weak_labels' of one length in each entry"):
        arrays = _arrays(entries, file.name, "gold" if split in (None, VALIDATION) else "truth")
        if in_folder:
            arrays["id"] = np.char.add(f"{file.path.stem.lower()}-", arrays["id"])
    names = {}
    if "label.json" in beside:
        with parsing("label.json", "the names of the classes 0, 1, 2..."):
            listing = json.loads(as_utf8(File("label.json", beside["label.json"]), report))
            names["class names"] = [str(listing[str(number)]) for number in range(len(listing.keys() - {"-1"}))]
    report.describe(
        "WRENCH's layout" + ": valid.json has the gold, and other labels are hidden truth" * in_folder + "."
    )
    return [replace(table_of(arrays, file.name, report), names=names, coding="snorkel", split=split, holds="votes")]


def _arrays(entries: dict[str, Any], file: str, labels_are: str) -> dict[str, np.ndarray]:
    rows = list(entries.values())
    labels, content = [row.get("label") for row in rows], [row.get("data") or {} for row in rows]
    if isinstance(labels[0], list):
        raise several_labels(repr(file), labels[0])
    arrays = {"id": np.array(list(entries)), labels_are: np.array(labels, float).reshape(len(rows))}
    arrays["vote"] = np.array([row["weak_labels"] for row in rows], float).reshape(
        len(rows), len(rows[0]["weak_labels"])
    )
    if "text" in content[0]:
        texts = [str(row.get("text") or "").encode(errors="replace").decode() for row in content]
        arrays["text"] = np.array(texts, np.dtypes.StringDType())
    if "feature" in content[0]:
        arrays["feature"] = np.array([row["feature"] for row in content], np.float32).reshape(len(rows), -1)
    return arrays
