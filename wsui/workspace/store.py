"""The workspace: a folder of datasets. ``docs/workspace.md`` gives its layout."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from wsui.data.dataset import Dataset
from wsui.errors import InputError, unknown
from wsui.progress import Progress, silent
from wsui.workspace import files
from wsui.workspace.content import read_dataset, write_dataset
from wsui.workspace.files import StorageError
from wsui.workspace.images import keep_images, locate_images
from wsui.workspace.records import Records

MANIFEST = "dataset.json"
ANSWERS = "answers.jsonl"
ID = re.compile(r"[a-z0-9][a-z0-9-]*")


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


class Revision(NamedTuple):
    """Stamps that change with the stored items and votes, and with the gold on top of them."""

    content: str
    gold: str


class Workspace:
    """Datasets on disk, shared safely by any number of tabs, jobs and commands.

    ``root`` defaults to the folder in ``WSUI_WORKSPACE``, or else ``wsui-workspace`` in the home folder.
    """

    def __init__(self, root: str | Path | None = None) -> None:
        self.root = Path(root or os.environ.get("WSUI_WORKSPACE") or "~/wsui-workspace").expanduser().resolve()
        marker = self.root / "workspace.json"
        if marker.exists():
            with files.reading(marker):
                files.check_format(files.read_json(marker)["format"], f"The workspace {self.root}")
        with files.writing(self.root):
            for name in ("datasets", "locks", "staging"):
                (self.root / name).mkdir(parents=True, exist_ok=True)
        if not marker.exists():
            files.write_json(marker, {"format": files.FORMAT})

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def datasets(self) -> list[Entry]:
        """Every dataset, oldest first, damaged ones included."""
        entries = (self.entry(dataset_id) for dataset_id in self._ids())
        return sorted(entries, key=lambda entry: (entry.problem is not None, entry.created, entry.id))

    def entry(self, dataset_id: str) -> Entry:
        """One row of ``datasets``."""
        folder, name = self.root / "datasets" / dataset_id, dataset_id
        try:
            with self.lock(dataset_id), files.reading(folder):
                manifest = read_manifest(folder)
                name = str(manifest["name"])
                if (folder / manifest["content"]).stat().st_size != manifest["bytes"]:
                    raise ValueError(f"{manifest['content']} has changed its size")
                items, sources, classes = (int(manifest[key]) for key in ("items", "sources", "classes"))
                return Entry(dataset_id, name, items, sources, classes, str(manifest["created"]))
        except StorageError as error:
            return Entry(dataset_id, name, problem=str(error))

    def folder(self, dataset_id: str) -> Path:
        """Where everything of a dataset lives."""
        folder = self.root / "datasets" / dataset_id
        if not (ID.fullmatch(dataset_id) and folder.is_dir()):
            raise unknown("dataset", dataset_id, self._ids()) if self._ids() else InputError("The workspace is empty.")
        return folder

    @contextmanager
    def lock(self, dataset_id: str) -> Iterator[None]:
        """Hold a dataset against other threads and processes, for a moment. A thread may nest it."""
        if not ID.fullmatch(dataset_id):
            raise unknown("dataset", dataset_id, self._ids())
        lock = FileLock(self.root / "locks" / f"{dataset_id}.lock", is_singleton=True)
        with files.writing(self.root / "locks"):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def records(self, dataset_id: str, kind: str) -> Records:
        """A dataset's records of one kind, such as "subsets", "figures" or "settings"."""
        return Records(self.folder(dataset_id) / kind)

    def add(self, data: Dataset, progress: Progress = silent) -> str:
        """Keep a dataset, with its image files, and give its new id."""
        with self.staging() as folder:
            _store(folder, data, {"name": data.name, "created": files.now()}, progress)
            return self.adopt(folder)

    def stored(self, dataset_id: str) -> Dataset:
        """The dataset as it was kept: without the gold budget and the answers. The last few stay in memory."""
        with self.lock(dataset_id):
            folder = self.folder(dataset_id)
            manifest = read_manifest(folder)
            with files.reading(folder / manifest["content"]):
                stamp = (folder / manifest["content"]).stat().st_mtime_ns
                return _read(folder, manifest["content"], stamp, str(manifest["name"]))

    def load(self, dataset_id: str) -> Dataset:
        """The dataset as the dashboard shows it: with its gold budget revealed, and then its answers applied."""
        with self.lock(dataset_id):
            data = self.stored(dataset_id)
            if budget := self.gold_budget(dataset_id):
                data = data.reveal(*budget)
            if not (self.folder(dataset_id) / ANSWERS).exists():
                return data
            from wsui.workspace.answers import apply_answers

            return apply_answers(self.folder(dataset_id), data)

    def revision(self, dataset_id: str) -> Revision:
        """Changes whenever ``load`` would give something else. It reads no array."""
        folder = self.folder(dataset_id)
        manifest, log = read_manifest(folder), folder / ANSWERS
        answers = (log.stat().st_size, log.stat().st_mtime_ns) if log.exists() else None
        return Revision(f"{manifest['content']} {manifest['name']}", f"{self.gold_budget(dataset_id)} {answers}")

    def gold_budget(self, dataset_id: str) -> tuple[int, int] | None:
        """How many hidden labels ``load`` reveals, and with which seed; None where it keeps the stored gold."""
        records = self.records(dataset_id, "settings")
        with suppress(StorageError), files.reading(records.folder):
            if setting := records.get("gold budget"):
                return int(setting["budget"]), int(setting["seed"])
        return None

    def set_gold_budget(self, dataset_id: str, budget: int, seed: int = 0) -> None:
        """From now on, ``load`` reveals this many hidden labels as the gold."""
        self.stored(dataset_id).reveal(budget, seed)
        self.records(dataset_id, "settings").save("gold budget", {"budget": budget, "seed": seed})

    def replace(self, dataset_id: str, data: Dataset, progress: Progress = silent) -> None:
        """Store other content, such as further sources, under the same id and name. ``data`` may come from ``load``."""
        with self.lock(dataset_id):
            folder, stored, shown = self.folder(dataset_id), self.stored(dataset_id), self.load(dataset_id)
            same_items = data.ids.equals(stored.ids) and data.classes[: len(stored.classes)] == stored.classes
            if same_items and any(np.array_equal(data.gold, known.gold) for known in (stored, shown)):
                data = data.with_gold(stored.gold, stored.origin, stored.annotation)
                keep_budget = data.truth is not None and np.array_equal(data.truth, np.asarray(stored.truth))
            elif (folder / ANSWERS).exists():
                raise InputError(
                    "This would change the items, classes or imported gold, on which the gold added by hand rests. "
                    "Keep it as a new dataset."
                )
            else:
                keep_budget = False
            if not keep_budget:
                self.records(dataset_id, "settings").delete("gold budget")
            with files.writing(folder):
                _store(folder, data, read_manifest(folder), progress)

    def rename(self, dataset_id: str, name: str) -> None:
        """Change the name that is shown. The id stays."""
        if not name.strip():
            raise InputError("Give the dataset a name.")
        with self.lock(dataset_id):
            folder = self.folder(dataset_id)
            files.write_json(folder / MANIFEST, read_manifest(folder) | {"name": name.strip()})

    def delete(self, dataset_id: str) -> None:
        """Remove a dataset with its gold, subsets, runs and figures, for good. Its jobs stop."""
        with self.lock(dataset_id):
            self.discard(self.folder(dataset_id))

    def discard(self, folder: Path) -> None:
        """Remove a folder of the workspace in one step, so that a kill leaves no half of it in view."""
        doomed = self.root / "staging" / secrets.token_hex(8)
        with files.writing(folder):
            folder.rename(doomed)
        shutil.rmtree(doomed, ignore_errors=True)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder on the workspace's disk, removed afterwards. Those of killed processes are swept up."""
        area = self.root / "staging"
        folder = area / secrets.token_hex(8)
        with files.writing(self.root):
            for other in area.iterdir():
                with suppress(Timeout), self._claim(other):
                    pass
            with self._claim(folder):
                folder.mkdir()
                yield folder

    def adopt(self, staged: Path) -> str:
        """Make a finished staging folder a dataset, in one step, and give its id."""
        words = re.findall("[a-z0-9]+", str(read_manifest(staged)["name"]).lower())
        dataset_id = f"{'-'.join(words)[:32].strip('-') or 'dataset'}-{secrets.token_hex(3)}"
        staged.rename(self.root / "datasets" / dataset_id)
        files.sync_folder(self.root / "datasets")
        return dataset_id

    @contextmanager
    def _claim(self, staged: Path) -> Iterator[None]:
        path = self.root / "locks" / f"{staged.name}.staging"
        with FileLock(path, timeout=0):
            try:
                yield
            finally:
                shutil.rmtree(staged, ignore_errors=True)
        with suppress(OSError):
            path.unlink()

    def _ids(self) -> list[str]:
        return [path.name for path in (self.root / "datasets").iterdir() if ID.fullmatch(path.name) and path.is_dir()]


def read_manifest(folder: Path) -> dict[str, Any]:
    """The name, sizes and content file of the dataset in a folder."""
    with files.reading(folder / MANIFEST):
        manifest = files.read_json(folder / MANIFEST)
        files.check_format(manifest["format"], "This dataset")
        if not (re.fullmatch(r"content-\w+\.zip", manifest["content"]) and isinstance(manifest["name"], str)):
            raise ValueError("it names no dataset")
        return manifest


def _store(folder: Path, data: Dataset, manifest: dict[str, Any], progress: Progress) -> None:
    """Write the content under a new name, and then point the manifest at it."""
    path = folder / f"content-{secrets.token_hex(6)}.zip"
    write_dataset(path, keep_images(data, folder, progress))
    sizes = {"items": len(data), "sources": len(data.sources), "classes": len(data.classes)}
    stored = {"format": files.FORMAT, "content": path.name, "bytes": path.stat().st_size}
    files.write_json(folder / MANIFEST, manifest | sizes | stored)
    for old in folder.glob("content-*.zip"):
        if old != path:
            old.unlink()


@lru_cache(maxsize=3)
def _read(folder: Path, content: str, stamp: int, name: str) -> Dataset:
    return locate_images(replace(read_dataset(folder / content), name=name), folder)
