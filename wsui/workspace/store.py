"""The workspace: a folder of datasets. ``docs/workspace.md`` gives its layout."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from wsui.data.dataset import Dataset
from wsui.data.editing import as_next_version
from wsui.data.provenance import Origin
from wsui.errors import InputError, unknown
from wsui.io.conversion import as_dataset
from wsui.progress import Progress, silent
from wsui.workspace import files
from wsui.workspace.answers import apply_answers
from wsui.workspace.entry import (
    ANSWERS,
    MANIFEST,
    QUEUE_ORDER,
    SETTINGS,
    Entry,
    read_entry,
    read_manifest,
    read_stored,
    write_stored,
)
from wsui.workspace.records import Records

ID = re.compile(r"[a-z0-9-]+-[0-9a-f]{6}")
STAGED = "[0-9a-f]" * 16
_ANSWERS_STORED = "answers_stored"
"""In a manifest: that the content now holds the logged answers, and that the log has yet to be put aside."""


class Revision(NamedTuple):
    """Stamps that change with the stored items and votes, and with the gold on top of them."""

    content: str
    gold: str


class Workspace:
    """Datasets on disk, shared safely by any number of tabs, jobs and commands.

    Parameters
    ----------
    root
        The folder. By default the dashboard's own: that in ``WSUI_WORKSPACE``, or else ``~/wsui-workspace``.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> workspace.load(workspace.add(Dataset.from_arrays([[0], [1]])))
    Dataset(2 items, 1 sources, 2 classes, 0 gold)
    """

    def __init__(self, root: str | Path | None = None) -> None:
        self.root = Path(root or os.environ.get("WSUI_WORKSPACE") or "~/wsui-workspace").expanduser().resolve()
        marker, found = self.root / "workspace.json", 0
        if marker.exists():
            with files.reading(f"{marker}, which is written anew if you delete it,"):
                files.check_format(found := json.loads(marker.read_bytes())["format"], f"The workspace {self.root}")
        with files.writing(self.root):
            for name in ("datasets", "locks", "staging"):
                (self.root / name).mkdir(parents=True, exist_ok=True)
        if found < files.FORMAT:
            files.write_json(marker, {"format": files.FORMAT})

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def datasets(self) -> list[Entry]:
        """Every dataset, oldest first, damaged ones included."""
        entries = (read_entry(self.root / "datasets" / dataset_id) for dataset_id in self._ids())
        return sorted(entries, key=lambda entry: (entry.problem is not None, entry.created, entry.id))

    def entry(self, dataset_id: str) -> Entry:
        """One row of ``datasets``."""
        return read_entry(self.folder(dataset_id))

    def folder(self, dataset_id: str) -> Path:
        """Where everything of a dataset lives."""
        folder = self.root / "datasets" / dataset_id
        if not (ID.fullmatch(dataset_id) and folder.is_dir()):
            raise unknown("dataset", dataset_id, self._ids()) if self._ids() else InputError("The workspace is empty.")
        return folder

    @contextmanager
    def lock(self, dataset_id: str) -> Iterator[None]:
        """Hold a dataset against other threads and processes, for a moment. A thread may nest it."""
        if not re.fullmatch("[a-z0-9-]+", dataset_id):
            raise unknown("dataset", dataset_id, self._ids())
        lock = FileLock(self.root / "locks" / f"{dataset_id}.lock", is_singleton=True)
        with files.writing(self.root / "locks"):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def records(self, dataset_id: str, kind: str) -> Records:
        """A dataset's records of one kind, such as "subsets" or "figures"."""
        return Records(self.folder(dataset_id) / kind)

    def add(self, data: Dataset, progress: Progress = silent) -> str:
        """Keep a dataset, with its image files, and give its new id."""
        data = as_dataset(data)
        with self.staging() as folder:
            write_stored(folder, data, {"name": data.name, "created": files.now()}, progress)
            return self.adopt(folder)

    def stored(self, dataset_id: str) -> Dataset:
        """The dataset as it was kept: without the gold budget and the answers. The last few stay in memory."""
        with self.lock(dataset_id):
            return read_stored(self.folder(dataset_id))

    def load(self, dataset_id: str) -> Dataset:
        """The dataset as the dashboard shows it: with its gold budget revealed, and then its answers applied."""
        with self.lock(dataset_id):
            return load_folder(self.folder(dataset_id))

    def revision(self, dataset_id: str) -> Revision:
        """Changes whenever ``load`` would give something else. It reads no array."""
        folder = self.folder(dataset_id)
        manifest, log = read_manifest(folder), folder / ANSWERS
        answers = (log.stat().st_size, log.stat().st_mtime_ns) if log.exists() else None
        return Revision(f"{manifest['content']} {manifest['name']}", f"{manifest.get('gold_budget')} {answers}")

    def gold_budget(self, dataset_id: str) -> tuple[int, int] | None:
        """How many hidden labels ``load`` reveals, and with which seed; None where it keeps the stored gold."""
        setting = read_manifest(self.folder(dataset_id)).get("gold_budget")
        return (setting[0], setting[1]) if setting else None

    def set_gold_budget(self, dataset_id: str, budget: int | None, seed: int = 0) -> None:
        """From now on, ``load`` reveals this many hidden labels as the gold; with None, it gives the stored gold."""
        with self.lock(dataset_id):
            stored = self.stored(dataset_id)
            if budget is not None:
                stored.reveal(budget, seed)
            self._amend(dataset_id, gold_budget=None if budget is None else [int(budget), int(seed), *stored.next_draw])

    def update(self, dataset_id: str, change: Callable[[Dataset], Dataset], progress: Progress = silent) -> None:
        """Store ``change`` of the loaded dataset, such as further sources. Nothing can come between the two."""
        with self.lock(dataset_id):
            self.replace(dataset_id, change(self.load(dataset_id)), progress)

    def replace(self, dataset_id: str, data: Dataset, progress: Progress = silent) -> None:
        """Store other content under the same id and name. One that was loaded before a later change is refused."""
        with self.lock(dataset_id):
            folder, stored, shown = self.folder(dataset_id), self.stored(dataset_id), self.load(dataset_id)
            manifest, given = read_manifest(folder), data
            descends = data.stored_as is not None and data.stored_as[0] == dataset_id
            if descends and data.stored_as != stored.stored_as:
                raise InputError(
                    "This dataset was changed elsewhere after you loaded it, and storing yours would undo that. "
                    "Load it again and repeat your change, or use Workspace.update."
                )
            if descends and (_has_new_classes(data, shown) or _has_more_items(data, shown)):
                manifest |= {"gold_budget": None, _ANSWERS_STORED: True}
            elif _same_labels(data, stored) or _same_labels(data, shown):
                data = data if descends else as_next_version(data, stored)
                data = data.with_gold(stored.gold, stored.origin, stored.annotation, stored.gold_versions)
                if data.complementary is shown.complementary:  # Those that answers added stay in the log alone.
                    data = replace(data, complementary=stored.complementary)
            elif descends and _without_imported_gold(data, shown):
                kept = np.where(stored.origin == Origin.IMPORTED, -1, stored.gold)
                record, manifest["gold_budget"] = replace(stored.annotation, revealed=False), None
                data = data.with_gold(kept, stored.origin, record, stored.gold_versions)
            elif (folder / ANSWERS).exists():
                raise InputError(
                    "This would change the items, classes or imported gold, on which the gold added by hand rests. "
                    "Keep it as a new dataset."
                )
            else:
                manifest["gold_budget"] = None
            with files.writing(folder):
                content = write_stored(folder, data, manifest, progress)
            _retire_answers(folder)
            if descends:  # The caller may go on from this dataset, which is now the stored one.
                object.__setattr__(given, "stored_as", (dataset_id, content))

    def rename(self, dataset_id: str, name: str) -> None:
        """Change the name that is shown. The id stays."""
        if not name.strip():
            raise InputError("Give the dataset a name.")
        self._amend(dataset_id, name=name.strip())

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
            for other in area.glob(STAGED):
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

    def _amend(self, dataset_id: str, **changes: object) -> None:
        with self.lock(dataset_id):
            folder = self.folder(dataset_id)
            files.write_json(folder / MANIFEST, read_manifest(folder) | changes)

    def _ids(self) -> list[str]:
        return [path.name for path in (self.root / "datasets").iterdir() if ID.fullmatch(path.name) and path.is_dir()]


def load_folder(folder: Path) -> Dataset:
    """``Workspace.load``, for any folder of a dataset."""
    _retire_answers(folder)
    data = read_stored(folder)
    if budget := read_manifest(folder).get("gold_budget"):
        data = data.reveal(*budget[:2], draw=budget[2:] or (0, 0))
    if not (folder / ANSWERS).exists():
        return data
    return apply_answers(folder, data)


def _retire_answers(folder: Path) -> None:
    """After new items or classes, begin a new log and new random orders. After a kill, the next load finishes this."""
    manifest = read_manifest(folder)
    if manifest.pop(_ANSWERS_STORED, False):
        with files.writing(folder):
            if (folder / ANSWERS).exists():
                (folder / ANSWERS).rename(folder / f"answers-until-{secrets.token_hex(3)}.jsonl")
        Records(folder / SETTINGS).delete(QUEUE_ORDER)
        files.write_json(folder / MANIFEST, manifest)


def _has_more_items(new: Dataset, old: Dataset) -> bool:
    """Whether ``new`` is what ``append_items`` makes of ``old``, with no answer given in between."""
    if len(new) <= len(old) or new.versions.restart <= old.versions.current:
        return False
    return np.array_equal(new.annotation.draws, old.annotation.draws) and _same_labels(
        new.take(np.arange(len(old))), old
    )


def _same_labels(new: Dataset, old: Dataset) -> bool:
    """Whether the items, the gold and the hidden truth are the same, and every class has kept its number."""
    same_truth = old.truth is None or (new.truth is not None and np.array_equal(new.truth, old.truth))
    return new.ids.equals(old.ids) and _same_numbers(new, old) and same_truth and np.array_equal(new.gold, old.gold)


def _same_numbers(new: Dataset, old: Dataset) -> bool:
    """Only a dataset that descends from the old one may have renamed a class, and not to another one's name."""
    changed = {name for name, before in zip(new.classes, old.classes, strict=False) if name != before}
    may_rename = new.stored_as == old.stored_as and changed.isdisjoint(old.classes)
    return len(new.classes) >= len(old.classes) and (may_rename or not changed)


def _has_new_classes(new: Dataset, old: Dataset) -> bool:
    """Whether classes were added or merged, with each of the old gold labels carried over."""
    if new.classes == old.classes or new.versions.restart <= old.versions.restart or not new.ids.equals(old.ids):
        return False
    before, after = np.unique([old.gold, new.gold], axis=1)
    if len(set(before)) < len(before) or ((before < 0) != (after < 0)).any():
        raise InputError("The gold has changed since you loaded this dataset. Load it again, or use Workspace.update.")
    return True


def _without_imported_gold(new: Dataset, old: Dataset) -> bool:
    """Whether the two differ in their labels only in that the imported gold is gone."""
    return _same_labels(new, old.with_gold(np.where(old.origin == Origin.IMPORTED, -1, old.gold)))
