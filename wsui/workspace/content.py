"""A Dataset as one file: a zip of ``.npy`` arrays and JSON, with checksums and no pickle."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.data.provenance import Annotation, Audit
from wsui.data.votes import Votes
from wsui.workspace.files import atomic_file, reading

ARRAYS = ("gold", "origin", "truth", "features", "images", "complementary", "bags", "proportions")
STRINGS = ("texts", "image_paths")
NAMES = ("sources", "classes", "feature_names", "notes")


def write_dataset(path: Path, data: Dataset) -> None:
    """Store every field."""
    matrix = data.votes.matrix
    _write(
        path,
        {
            "about": {"name": data.name, "left_out": int(data.left_out), **{key: getattr(data, key) for key in NAMES}},
            "ids": data.ids.tolist(),
            "vote_classes": matrix.data.astype(np.min_scalar_type(len(data.classes))),
            "vote_sources": matrix.indices.astype(np.min_scalar_type(len(data.sources))),
            "vote_starts": matrix.indptr,
            "soft": data.votes.soft,
            **{key: getattr(data, key) for key in ARRAYS},
            **{key: values.tolist() for key in STRINGS if (values := getattr(data, key)) is not None},
            **_annotation_parts(data.annotation),
        },
    )


def read_dataset(path: Path) -> Dataset:
    """What ``write_dataset`` stored."""
    with reading(path):
        parts = _read(path)
        names: dict[str, Any] = {key: tuple(map(str, parts["about"][key])) for key in NAMES}
        starts = parts["vote_starts"]
        entries = (parts["vote_classes"].astype(np.int16), parts["vote_sources"].astype(starts.dtype), starts)
        matrix = sp.csr_array(entries, shape=(len(parts["ids"]), len(names["sources"])))
        matrix.check_format(full_check=True)
        strings: dict[str, Any] = {key: np.array(parts[key], dtype=object) for key in STRINGS if key in parts}
        arrays: dict[str, Any] = {key: parts[key] for key in ARRAYS if key in parts}
        return Dataset(
            ids=pd.Index(parts["ids"], dtype=str),
            votes=Votes(matrix, len(names["classes"]), parts.get("soft")),
            annotation=_annotation(parts),
            name=str(parts["about"]["name"]),
            left_out=int(parts["about"].get("left_out", 0)),
            **names,
            **arrays,
            **strings,
        )


def write_labels(path: Path, data: Dataset) -> None:
    """Store only what a budget or answers can change: the gold, how it was chosen, and the complementary labels."""
    labels = {"gold": data.gold, "origin": data.origin, "complementary": data.complementary}
    _write(path, labels | _annotation_parts(data.annotation))


def read_labels(path: Path, data: Dataset) -> Dataset:
    """``data`` with what ``write_labels`` stored."""
    with reading(path):
        parts = _read(path)
        data = replace(data, complementary=parts.get("complementary"))
        return data.with_gold(parts["gold"], parts["origin"], _annotation(parts))


def _annotation_parts(record: Annotation) -> dict[str, Any]:
    parts: dict[str, Any] = {"draws": record.draws, "superseded": record.superseded, "audits": []}
    for number, audit in enumerate(record.audits):
        parts["audits"].append({"planned": int(audit.planned), "method": audit.method, "open": bool(audit.open)})
        parts |= {f"audit_{number}_labels": audit.labels, f"audit_{number}_draws": audit.draws}
    return parts


def _annotation(parts: dict[str, Any]) -> Annotation:
    audits = tuple(
        Audit(labels=parts[f"audit_{number}_labels"], draws=parts[f"audit_{number}_draws"], **settings)
        for number, settings in enumerate(parts["audits"])
    )
    return Annotation(parts["draws"], parts["superseded"], audits)


def _write(path: Path, parts: dict[str, Any]) -> None:
    present = {key: value for key, value in parts.items() if value is not None}
    with atomic_file(path) as file, ZipFile(file, "w") as archive:
        for key, value in {"parts": list(present), **present}.items():
            if isinstance(value, np.ndarray):
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            else:
                archive.writestr(f"{key}.json", json.dumps(value))


def _read(path: Path) -> dict[str, Any]:
    parts = {}
    with ZipFile(path) as archive:
        if sum(info.file_size for info in archive.infolist()) > path.stat().st_size:
            raise ValueError("it claims to hold more than its size")
        for name in archive.namelist():
            key, suffix = name.split(".")
            with archive.open(name) as member:
                parts[key] = json.load(member) if suffix == "json" else np.lib.format.read_array(member)
                member.read()  # The checksum is compared at the end.
    if missing := set(parts.pop("parts", ())) - set(parts):
        raise ValueError(f"it lacks {min(missing)}")
    return parts
