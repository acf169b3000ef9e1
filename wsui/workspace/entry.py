"""A dataset's folder: a small manifest that points at the current content file."""

import re
import secrets
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from wsui.data.dataset import Dataset
from wsui.progress import Progress
from wsui.workspace import files
from wsui.workspace.content import read_dataset, write_dataset
from wsui.workspace.images import keep_images, locate_images

MANIFEST, ANSWERS = "dataset.json", "answers.jsonl"
SETTINGS, QUEUE_ORDER = "settings", "queue order"
"""The kind and the name of the record that seeds a dataset's random queues."""


@dataclass(frozen=True)
class Entry:
    """What is known of a dataset without loading it. ``problem`` says why it can't be opened, if so."""

    id: str
    name: str
    items: int = 0
    sources: int = 0
    classes: int = 0
    created: str = ""
    problem: str | None = None


def read_manifest(folder: Path) -> dict[str, Any]:
    """The name, sizes and content file of the dataset in a folder."""
    with files.reading(folder / MANIFEST):
        manifest = files.read_json(folder / MANIFEST)
        files.check_format(manifest["format"], "This dataset")
        if not (re.fullmatch(r"content-\w+\.zip", manifest["content"]) and isinstance(manifest["name"], str)):
            raise ValueError("it names no dataset")
        if (budget := manifest.get("gold_budget")) and not (
            len(budget) in (2, 4) and all(type(number) is int and number >= 0 for number in budget)
        ):
            raise ValueError("its gold budget is not made of whole numbers")
        return manifest


def read_entry(folder: Path) -> Entry:
    """The entry of a folder, damaged or not. It waits for no lock."""
    manifest = {"name": folder.name}
    try:
        with files.reading(folder):
            return _entry(folder, manifest := read_manifest(folder))
    except files.StorageError as error:
        if "content" in manifest and (folder / MANIFEST).exists() and read_manifest(folder) != manifest:
            return read_entry(folder)  # It was being replaced.
        return Entry(folder.name, manifest["name"], problem=str(error))


def read_stored(folder: Path) -> Dataset:
    """The dataset in a folder. The last few stay in memory."""
    manifest = read_manifest(folder)
    path = folder / manifest["content"]
    with files.reading(path):
        return _cached(path, path.stat().st_mtime_ns, manifest["name"])


def write_stored(folder: Path, data: Dataset, manifest: dict[str, Any], progress: Progress) -> str:
    """Write the content under a new name, which is returned, and only then point the manifest at it."""
    path = folder / f"content-{secrets.token_hex(6)}.zip"
    _tidy(folder)
    try:
        write_dataset(path, keep_images(data, folder, progress))
        sizes = {"items": len(data), "sources": len(data.sources), "classes": len(data.classes)}
        stored = {"format": files.FORMAT, "content": path.name, "bytes": path.stat().st_size}
        files.write_json(folder / MANIFEST, manifest | sizes | stored)
    finally:
        _tidy(folder)
    return path.name


def _tidy(folder: Path) -> None:
    """Remove the content that is not current: replaced, or left by a write that failed or was killed."""
    if (folder / MANIFEST).exists():
        current = read_manifest(folder)["content"]
        for path in (*folder.glob("content-*.zip"), *folder.glob(f"*{files.UNFINISHED}")):
            if path.name != current:
                path.unlink()


def _entry(folder: Path, manifest: dict[str, Any]) -> Entry:
    if (folder / manifest["content"]).stat().st_size != manifest["bytes"]:
        raise ValueError(f"{manifest['content']} has changed its size")
    items, sources, classes = (int(manifest[key]) for key in ("items", "sources", "classes"))
    return Entry(folder.name, manifest["name"], items, sources, classes, str(manifest["created"]))


@lru_cache(maxsize=3)
def _cached(path: Path, modified: int, name: str) -> Dataset:
    return locate_images(replace(read_dataset(path), name=name, stored_as=(path.parent.name, path.name)), path.parent)
