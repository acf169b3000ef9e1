"""A dataset with all that belongs to it as one file, for a colleague or a backup."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from wsui.errors import InputError
from wsui.io.access import checked
from wsui.io.archives import unpacked
from wsui.progress import Progress, silent
from wsui.workspace import files
from wsui.workspace.entry import MANIFEST, read_entry, read_manifest
from wsui.workspace.soundness import check_sound
from wsui.workspace.store import Workspace, load_folder

SUFFIX = ".wsui"
PACKED = (".parquet", ".safetensors")


def export_bundle(workspace: Workspace, dataset_id: str, path: str | Path, progress: Progress = silent) -> None:
    """Write one file with a dataset, its images, gold, subsets, figures, and its finished runs and sweeps.

    Parameters
    ----------
    workspace, dataset_id
        Where the dataset is kept.
    path
        The file to write, ending in ``.wsui``.
    progress
        Called with the share done and a few words.

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> path = getfixture("tmp_path") / "sent.wsui"
    >>> export_bundle(workspace, workspace.add(wsui.Dataset.from_arrays([[0], [1]])), path)
    >>> path.is_file()
    True
    """
    folder = workspace.folder(dataset_id)
    with files.atomic_file(Path(path)) as file, ZipFile(file, "w", compresslevel=1, strict_timestamps=False) as bundle:
        with workspace.lock(dataset_id):
            workspace.load(dataset_id)  # A damaged dataset is refused here, not on arrival.
            files.write_json(folder / MANIFEST, read_manifest(folder) | {"format": files.FORMAT})
            for part in _parts(folder):
                bundle.write(part, part.relative_to(folder), ZIP_STORED if part.suffix in PACKED else ZIP_DEFLATED)
        images = sorted(folder.glob("images/*/*"))
        for done, image in enumerate(images):
            progress(done / len(images), "Packing the images")
            bundle.write(image, image.relative_to(folder))


def import_bundle(workspace: Workspace, source: str | Path | IO[bytes], progress: Progress = silent) -> str:
    """Add a bundle's dataset to a workspace, whole or not at all. Nothing in it is run, or can be resumed.

    Parameters
    ----------
    workspace
        Where to keep it.
    source
        The bundle, as a path or an open file.
    progress
        Called with the share done and a few words.

    Returns
    -------
    str
        The id of the new dataset.

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> path = getfixture("tmp_path") / "sent.wsui"
    >>> export_bundle(workspace, workspace.add(wsui.Dataset.from_arrays([[0], [1]])), path)
    >>> workspace.load(import_bundle(workspace, path))
    Dataset(2 items, 1 sources, 2 classes, 0 gold)
    """
    with workspace.staging() as scratch, ExitStack() as cleanup:
        archive = scratch / "bundle.zip"
        if isinstance(source, str | Path):
            files.link_or_copy(checked(source, None), archive)
        else:
            with archive.open("wb") as file:
                shutil.copyfileobj(source, file)
        folder = unpacked(archive, scratch, cleanup, progress)
        if not (folder / MANIFEST).is_file():
            raise InputError("This is not a bundle that wsui exported. Load other files as votes.")
        with files.reading("The bundle"):
            wanted = {*_parts(folder), *folder.glob("images/*/*")}
            for path in list(folder.rglob("*")):
                if path.is_file() and path not in wanted:
                    path.unlink()
            if problem := read_entry(folder).problem:
                raise files.StorageError(problem)
            check_sound(load_folder(folder))
        files.write_json(folder / MANIFEST, read_manifest(folder) | {"created": files.now()})
        return workspace.adopt(folder)


def _parts(folder: Path) -> Iterator[Path]:
    """The files that travel, apart from images: no job that could still run, and no log with this machine's paths."""
    current = read_manifest(folder)["content"]
    finished = [job for job in folder.glob("jobs/*") if re.fullmatch(r"[a-z0-9-]+", job.name) and _is_done(job)]
    candidates = [
        *(path for path in folder.iterdir() if path.name == current or not path.name.startswith("content-")),
        *(path for kind in folder.iterdir() if kind.name not in ("jobs", "images") for path in kind.rglob("*")),
        *(path for job in finished for path in job.rglob("*") if path.name != "log.txt"),
    ]
    for path in sorted(candidates):
        if path.is_file() and not path.name.startswith(".") and path.name not in ("jobs", "images"):
            yield path


def _is_done(job: Path) -> bool:
    try:
        return files.read_json(job / "status.json").get("state") == "done"
    except files.StorageError:
        return False
