"""A dataset's image files live in its own folder, so they outlast an upload and move with the dataset."""

import os
import re
import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.images import IMAGE_SUFFIXES
from wsui.progress import Progress
from wsui.workspace.files import link_or_copy

STORED_PATH = re.compile(r"(images/\w+/(?!\.\.$)[^/\\:]+)?")


def keep_images(data: Dataset, folder: Path, progress: Progress) -> Dataset:
    """Bring the image files into ``folder``, and give ``data`` with paths relative to it.

    A file that is missing, or is no image by its suffix, keeps its name, so that it can be reported as unreadable.
    """
    if data.image_paths is None:
        return data
    inside = f"{folder}{os.sep}"
    homes: dict[Path, str] = {}
    kept = {"": ""}
    for done, path in enumerate(data.image_paths):
        if done % 500 == 0:
            progress(done / len(data), "Keeping the images")
        if path in kept:
            continue
        source = Path(path)
        if path.startswith(inside) and STORED_PATH.fullmatch(relative := source.relative_to(folder).as_posix()):
            kept[path] = relative
            continue
        if source.parent not in homes:
            homes[source.parent] = f"images/{secrets.token_hex(6)}"
            (folder / homes[source.parent]).mkdir(parents=True)
        name = re.sub(r"[\\:]|^\.*$", "_", source.name)
        target = folder / homes[source.parent] / name
        if target.exists():
            target = target.with_name(f"{done}-{name}")
        if source.suffix.lower() in IMAGE_SUFFIXES and source.is_file() and os.access(source, os.R_OK):
            link_or_copy(source, target)
        kept[path] = target.relative_to(folder).as_posix()
    return replace(data, image_paths=np.array([kept[path] for path in data.image_paths], dtype=object))


def locate_images(data: Dataset, folder: Path) -> Dataset:
    """Undo the relative paths of ``keep_images``. The fingerprint stays that of the stored form, wherever it lies."""
    if data.image_paths is None:
        return data
    for path in data.image_paths:
        if not STORED_PATH.fullmatch(path):
            raise ValueError(f"the image {path!r} lies outside the dataset's folder")
    paths = np.array([path and f"{folder}{os.sep}{path}" for path in data.image_paths], dtype=object)
    located = replace(data, image_paths=paths)
    located.memo("fingerprint", data.content_fingerprint)
    return located
