"""A Dataset as one file: a zip of ``.npy`` arrays, Parquet tables and JSON, with checksums and no pickle."""

import io
import json
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.data.embeddings import Embeddings
from wsui.data.provenance import Annotation, Audit, Versions
from wsui.data.source import Source
from wsui.data.table_form import TableForm
from wsui.data.votes import Votes
from wsui.workspace.files import FORMAT, atomic_file, reading
from wsui.workspace.migrations import upgraded_content, upgraded_labels
from wsui.workspace.packing import read_round, round_values

ARRAYS = ("truth", "features", "images", "columns", "bags", "proportions")
STRINGS = ("texts", "image_paths")
NAMES = ("classes", "feature_names", "notes")
RECORD = ("draws", "superseded", "draw_versions", "postponed", "removed")


_READERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "json": json.load,
    "npy": np.lib.format.read_array,
    "parquet": lambda member: pd.read_parquet(io.BytesIO(member.read())),
}


def write_dataset(path: Path, data: Dataset) -> None:
    """Store every field."""
    matrix = data.all_votes.to_sparse()
    about = {"format": FORMAT, "name": data.name, "has_ids": data.has_ids, "versions": asdict(data.versions)}
    _write(
        path,
        {
            "about": about | {key: getattr(data, key) for key in NAMES},
            "ids": data.ids.tolist(),
            "form": asdict(data.form),
            "class_descriptions": dict(data.class_descriptions) or None,
            "sources": {part.name: [getattr(one, part.name) for one in data.all_sources] for part in fields(Source)},
            "vote_classes": matrix.data.astype(np.min_scalar_type(len(data.classes))),
            "vote_sources": matrix.indices.astype(np.min_scalar_type(len(data.all_sources))),
            "vote_starts": matrix.indptr,
            "soft": data.all_votes.soft,
            **{key: getattr(data, key) for key in ARRAYS},
            **{key: values.tolist() for key in STRINGS if (values := getattr(data, key)) is not None},
            **_embedding_parts(data.embeddings),
            **_label_parts(data),
        },
    )


def read_dataset(path: Path) -> Dataset:
    """What ``write_dataset`` stored, in this format or an earlier one."""
    with reading(path):
        parts = upgraded_content(_read(path))
        about, starts = parts["about"], parts["vote_starts"]
        names: dict[str, Any] = {key: tuple(map(str, about[key])) for key in NAMES}
        stored = {"deleted": [False] * len(parts["sources"]["name"])} | parts["sources"]
        sources = tuple(
            Source(str(name), str(id_), int(made), tuple(map(int, switched)), definition, deleted is True)
            for name, id_, made, switched, definition, deleted in zip(
                *(stored[part.name] for part in fields(Source)), strict=True
            )
        )
        entries = (parts["vote_classes"].astype(np.int16), parts["vote_sources"].astype(starts.dtype), starts)
        matrix = sp.csr_array(entries, shape=(len(parts["ids"]), len(sources)))
        matrix.check_format(full_check=True)
        strings: dict[str, Any] = {key: np.array(parts[key], dtype=object) for key in STRINGS if key in parts}
        return Dataset(
            ids=pd.Index(parts["ids"], dtype=str),
            all_sources=sources,
            all_votes=Votes.from_sparse(matrix, len(names["classes"]), parts.get("soft")),
            versions=Versions(**{key: int(version) for key, version in about["versions"].items()}),
            embeddings=_embeddings(parts),
            class_descriptions={str(name): str(text) for name, text in parts.get("class_descriptions", {}).items()},
            has_ids=bool(about["has_ids"]),
            form=TableForm.from_values(parts["form"]) if "form" in parts else TableForm(),
            name=str(about["name"]),
            **names,
            **strings,
            **{key: parts[key] for key in ARRAYS if key in parts},
            **_labels(parts, len(names["classes"])),
        )


def write_labels(path: Path, data: Dataset) -> None:
    """Store only what a budget or answers can change: the gold, how it was chosen, and the complementary labels."""
    _write(path, _label_parts(data))


def read_labels(path: Path, data: Dataset) -> Dataset:
    """``data`` with what ``write_labels`` stored."""
    with reading(path):
        return replace(data, **_labels(upgraded_labels(_read(path)), len(data.classes)))


def _embedding_parts(held: Embeddings | None) -> dict[str, Any]:
    """Half precision loses nothing, as the vectors were cached in it."""
    if held is None:
        return {}
    return {"embeddings": held.vectors.astype(np.float16), "embedded_by": {"model": held.model, "side": held.side}}


def _embeddings(parts: dict[str, Any]) -> Embeddings | None:
    if "embeddings" not in parts:
        return None
    maker = parts["embedded_by"]
    return Embeddings(parts["embeddings"].astype(np.float32), str(maker["model"]), int(maker["side"]))


def _label_parts(data: Dataset) -> dict[str, Any]:
    record = data.annotation
    parts: dict[str, Any] = {key: getattr(data, key) for key in ("gold", "origin", "gold_versions", "complementary")}
    parts |= {key: getattr(record, key) for key in RECORD}
    parts |= {"sampling": {"random_gold": data.random_gold, "revealed": record.revealed}, "audits": []}
    parts |= {"rounds": list(map(round_values, record.rounds)) or None, "void_tests": record.void_tests or None}
    for number, audit in enumerate(record.audits):
        parts["audits"].append({"planned": int(audit.planned), "method": audit.method, "open": bool(audit.open)})
        parts |= {f"audit_{number}_labels": audit.labels, f"audit_{number}_draws": audit.draws}
    return parts


def _labels(parts: dict[str, Any], n_classes: int) -> dict[str, Any]:
    """The fields of a Dataset that ``_label_parts`` stored."""
    audits = tuple(
        Audit(labels=parts[f"audit_{number}_labels"], draws=parts[f"audit_{number}_draws"], **settings)
        for number, settings in enumerate(parts["audits"])
    )
    word, revealed = parts["sampling"]["random_gold"], parts["sampling"]["revealed"] is True
    tests: dict[str, Any] = {
        "rounds": tuple(read_round(one, len(parts["gold"]), n_classes) for one in parts.get("rounds", ())),
        "void_tests": tuple(map(int, parts.get("void_tests", ()))),
    }
    return {
        **{key: parts[key] for key in ("gold", "origin", "gold_versions")},
        "complementary": parts.get("complementary"),
        "annotation": Annotation(audits=audits, revealed=revealed, **tests, **{key: parts[key] for key in RECORD}),
        "random_gold": None if word is None else word is True,
    }


def _write(path: Path, parts: dict[str, Any]) -> None:
    present = {key: value for key, value in parts.items() if value is not None}
    with atomic_file(path) as file, ZipFile(file, "w") as archive:
        for key, value in {"parts": list(present), **present}.items():
            if isinstance(value, np.ndarray):
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            elif isinstance(value, pd.DataFrame):
                archive.writestr(f"{key}.parquet", value.to_parquet(index=False))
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
                parts[key] = _READERS[suffix](member)
                member.read()  # The checksum is compared at the end.
    if missing := set(parts.pop("parts", ())) - set(parts):
        raise ValueError(f"it lacks {min(missing)}")
    return parts
