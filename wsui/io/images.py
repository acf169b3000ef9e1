"""Image files and text documents as items: a folder per class, or images that a table names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from wsui.data.images import IMAGE_SUFFIXES, is_image
from wsui.data.limits import check_limit
from wsui.errors import InputError, counted, listed
from wsui.io.access import Folders, files_under
from wsui.io.names import SPLIT_NAMES, UNLABELED, split_of, tokens
from wsui.io.reading import Report
from wsui.io.table import Table


def is_image_name(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def images_under(folder: Path, within: Folders) -> list[Path]:
    return [path for path in files_under(folder, within) if is_image_name(path)]


def relative_names(root: Path, paths: Sequence[Path]) -> pd.Index:
    """Paths as they look from a folder above them, with forward slashes."""
    start = len(os.path.join(root, ""))  # noqa: PTH118 (a Path drops the closing slash)
    names = (str(path)[start:].replace(os.sep, "/") for path in paths)
    return pd.Index([name.encode(errors="replace").decode() for name in names], dtype="str")


def common_folder(paths: Sequence[Path]) -> Path:
    return Path(os.path.commonpath([path.parent for path in paths] or [Path()]))


def images_table(paths: Sequence[Path], test: set[str], report: Report) -> Table:
    """Images as items. ``test`` has the paths of a test split that no folder shows."""
    check_limit("items", len(paths))
    root, files = common_folder(paths), readable(np.array([str(path) for path in paths], object), report)
    if not len(files := files[files != ""]):
        raise InputError(f"No image in {root.name!r} can be read. wsui reads JPEG, PNG, BMP, GIF, WebP and TIFF.")
    splits = {"split": ["test" if file in test else "train" for file in files]} if test else {}
    return replace(folder_table(root, files.tolist(), splits), arrays={"image_paths": files})


def folder_table(root: Path, paths: Sequence[Path], more: dict[str, list[str]]) -> Table:
    """Files as items. A file's folder is its class, unless it is a split; a folder above may be one too."""
    ids = relative_names(root, paths)
    tops = {name.partition("/")[0] for name in ids if "/" in name}
    split = {top: split_of(top) if len(tokens(top)) == 1 else None for top in tops}
    if None in split.values():  # "train" may be a class, as beside "truck".
        split = {top: UNLABELED if number == UNLABELED else None for top, number in split.items()}
    classes, splits = [], []
    for name in ids:
        folders = name.split("/")[:-1]
        number = split[folders[0]] if folders else None
        classes.append("".join(folders[number is not None :][-1:]))
        splits.append("" if number is None else SPLIT_NAMES[number])
    columns = {"id": ids.tolist(), **more}
    if len(set(classes) - {""}) > 1:
        columns["gold"] = classes
    if len(set(splits)) > 1:
        columns.setdefault("split", splits)
    table = Table.of(root.name, list(columns), [pa.array(cells, pa.large_string()) for cells in columns.values()])
    return replace(table, roles={name: name for name in columns}, holds="votes", coding="classes")


def readable(paths: np.ndarray, report: Report) -> np.ndarray:
    """The paths, with "" for each file that is no image that can be opened. Those are named."""
    good = paths.copy()
    for place, path in enumerate(paths):
        if place % 500 == 0:
            report.progress(0.3 + 0.6 * place / len(paths), "Checking the images")
        good[place] = path if path and is_image(path) else ""
    if names := [Path(path).name for path in paths[good != paths]]:
        report.warn(f"Skipped {counted(len(names), 'unreadable or oversized image')}: {listed(names)}.")
    return good
