"""The WRENCH benchmark's layout: a JSON file per split, keyed by id, and the class names in label.json."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from wsui.errors import InputError
from wsui.io.access import parsing
from wsui.io.draft import Draft
from wsui.io.joining import stack
from wsui.io.reading import Reading
from wsui.io.records import parse_json
from wsui.io.rows import sparse_words
from wsui.io.table import Column
from wsui.io.words import several_labels

_SPLITS = ("train.json", "valid.json", "test.json")


def is_wrench(value: Any) -> bool:
    """Whether a JSON value is one split."""
    first = next(iter(value.values()), None) if isinstance(value, dict) else None
    return isinstance(first, dict) and "weak_labels" in first


def read_wrench_folder(files: Sequence[Path], reading: Reading) -> Draft | None:
    """The splits among some files, or None where they are not in this layout."""
    paths = {path.name.lower(): path for path in files}
    present = [name for name in _SPLITS if name in paths]
    drafts: list[Draft] = []
    for name in present:
        reading.progress(len(drafts) / 4, f"Reading {name}")
        entries = parse_json(paths[name].read_bytes(), name, reading)
        if not is_wrench(entries):
            if drafts and entries:
                raise InputError(f"{name!r} needs an entry with 'weak_labels' for each id, as the other splits have.")
            if entries:
                return None
            continue
        drafts.append(wrench_draft(entries, name, reading, "gold" if name == "valid.json" else "truth"))
    if not drafts:
        return None
    for draft in drafts:
        draft.ids = f"{Path(draft.file).stem}-" + draft.names
    whole = stack(drafts, [draft.file for draft in drafts], reading)
    if "label.json" in paths:
        names = parse_json(paths["label.json"].read_bytes(), "label.json", reading)
        with parsing("label.json", "the names of the classes 0, 1, 2..."):
            whole.classes = [str(names[str(number)]) for number in range(len(names.keys() - {"-1"}))]
    reading.note("A WRENCH folder: the labels of valid.json are the gold, and the others are hidden truth.")
    return whole


def wrench_draft(entries: dict[str, Any], file: str, reading: Reading, labels_are: str = "gold") -> Draft:
    """One split."""
    with parsing(file, "a WRENCH split, with 'weak_labels' of one length in each entry"):
        rows = list(entries.values())
        labels = [row.get("label") for row in rows]
        if isinstance(labels[0], list):
            raise several_labels(repr(file), labels[0])
        votes = np.array([row["weak_labels"] for row in rows], float)
        _, width = votes.shape
        cells = Column("weak_labels", pa.array(votes.ravel()))
        known = Column("label", pa.array(np.array(labels, float).reshape(len(rows))))
        ids = pd.Index(list(entries), dtype="str")
        content = _content([row.get("data") or {} for row in rows])
    draft = Draft(file, len(rows), ids, content, [f"source {j}" for j in range(width)], coding="snorkel", numbered=True)
    draft.votes = sparse_words(reading.vocabulary.encode(cells, file).reshape(votes.shape))
    draft.columns[labels_are] = reading.vocabulary.encode(known, file)
    return draft


def _content(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    content = {}
    if "text" in rows[0]:
        content["texts"] = np.array(
            [str(row.get("text") or "").encode(errors="replace").decode() for row in rows], object
        )
    if "feature" in rows[0]:
        content["features"] = np.array([row["feature"] for row in rows], np.float32).reshape(len(rows), -1)
    return content
