"""Image files as items: a folder per class, or images that a table names."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from wsui.data.ids import locate
from wsui.data.images import IMAGE_SUFFIXES, is_image
from wsui.data.limits import check_limit
from wsui.data.spelling import folded
from wsui.errors import InputError, counted, listed
from wsui.io.access import Folders, files_under, is_allowed
from wsui.io.draft import Draft
from wsui.io.names import UNLABELED, split_of, tokens
from wsui.io.reading import Reading
from wsui.io.table import Column


def is_image_name(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def images_under(folder: Path, within: Folders) -> list[Path]:
    return [path for path in files_under(folder, within) if is_image_name(path)]


def relative_names(root: Path, paths: Sequence[Path]) -> pd.Index:
    """Paths as they look from a folder above them, with forward slashes."""
    start = len(os.path.join(root, ""))  # noqa: PTH118 (a Path drops the closing slash)
    names = (str(path)[start:].replace(os.sep, "/") for path in paths)
    return pd.Index([name.encode(errors="replace").decode() for name in names], dtype="str")


def images_draft(root: Path, paths: Sequence[Path], reading: Reading) -> Draft:
    """Images as items. An image's folder is its class, unless it is a split; a folder above may be one too."""
    check_limit("items", len(paths))
    paths = [path for path, readable in zip(paths, _readable(paths, reading), strict=True) if readable]
    if not paths:
        raise InputError(
            f"None of the images in {root.name!r} can be read. wsui reads JPEG, PNG, BMP, GIF, WebP and TIFF."
        )
    ids = relative_names(root, paths)
    draft = Draft(root.name, len(paths), ids, {"image_paths": np.array([str(path) for path in paths], object)})
    classes, splits = _from_folders(ids)
    if len(set(classes) - {""}) > 1:
        draft.columns["gold"] = reading.vocabulary.encode(Column("the folders", pa.array(classes)), root.name)
        draft.coding = "classes"
        reading.note(f"{root.name!r} has a folder of images for each class.")
    if len(set(splits)) > 1:
        draft.columns["split"] = np.array(splits, np.int8)
    return draft


def attach_images(
    draft: Draft, folder: Path | None, root: Path | None, paths: Sequence[Path], reading: Reading
) -> None:
    """Find each item's image: where its table says, seen from ``folder``; else among ``paths``, by name or by id."""
    named = "image_paths" in draft.columns
    codes, names = pd.factorize(pd.Series(draft.columns["image_paths"] if named else draft.names, dtype="str"))
    found = np.array([_existing(name, folder, reading) if named else "" for name in names], object)
    listing = np.array([*map(str, paths), ""], object)
    relative = relative_names(root, paths) if root else pd.Index([], dtype="str")
    lost = np.flatnonzero((found == "") & (names != ""))
    found[lost] = listing[locate(names[lost], relative)]
    if not (found != "").any():
        draft.columns.pop("image_paths", None)
        reading.warn(
            f"No image was found for the items of {draft.file!r} ({listed(names, 3)}). Give their folder as images."
        )
        return
    if len(missing := names[(found == "") & (names != "")]):
        reading.warn(f"No image was found for {counted(len(missing), 'item')}: {listed(missing)}.")
    spare = np.flatnonzero(~pd.Index(listing[:-1]).isin(found))
    if not draft.sources and len(spare) and draft.ids is not None and not relative[spare].isin(draft.ids).any():
        reading.note(f"Added {counted(len(spare), 'image')} that {draft.file!r} doesn't list, as unlabeled items.")
        draft.grow(relative[spare])
        codes, found = np.r_[codes, len(found) + np.arange(len(spare))], np.r_[found, listing[spare]]
    present = np.flatnonzero(found != "")
    found[present[~_readable(found[present].tolist(), reading)]] = ""
    draft.columns["image_paths"] = found[codes]
    _gold_from_folders(draft, reading)


def _existing(name: str, folder: Path | None, reading: Reading) -> str:
    if not name or "://" in name or name.startswith(("//", "\\\\")):
        return ""
    path = os.path.abspath(os.path.join(folder or "", name.replace("\\", "/")))  # noqa: PTH100, PTH118 (far quicker)
    return path if is_allowed(path, reading.options.within) and os.path.isfile(path) else ""  # noqa: PTH113


def _gold_from_folders(draft: Draft, reading: Reading) -> None:
    """Where a table of votes has no labels but its images lie in folders named after the classes."""
    if draft.columns.keys() & {"gold", "truth"} or not draft.sources:
        return
    folders = [Path(path).parent.name for path in draft.columns["image_paths"]]
    names = set(map(folded, set(folders) - {""}))
    if len(names) > 1 and names <= set(reading.vocabulary.words):
        draft.columns["gold"] = reading.vocabulary.encode(Column("the folders", pa.array(folders)), draft.file)
        reading.note("The images' folders are named after the classes, and give the gold.")


def _from_folders(ids: pd.Index) -> tuple[list[str], list[int]]:
    tops = {name.partition("/")[0] for name in ids if "/" in name}
    split = {top: split_of(top) if len(tokens(top)) == 1 else None for top in tops}
    if None in split.values():  # "train" may be a class, as beside "truck".
        split = {top: UNLABELED if number == UNLABELED else None for top, number in split.items()}
    classes, splits = [], []
    for name in ids:
        folders = name.split("/")[:-1]
        number = split[folders[0]] if folders else None
        classes.append("".join(folders[number is not None :][-1:]))
        splits.append(-1 if number is None else number)
    return classes, splits


def _readable(paths: Sequence[Path | str], reading: Reading) -> np.ndarray:
    readable = np.empty(len(paths), bool)
    for place, path in enumerate(paths):
        if place % 500 == 0:
            reading.progress(0.3 + 0.6 * place / len(paths), "Checking the images")
        readable[place] = is_image(path)
    if not readable.all():
        names = [Path(paths[place]).name for place in np.flatnonzero(~readable).tolist()]
        reading.warn(f"Skipped {counted(len(names), 'unreadable or oversized image')}: {listed(names)}.")
    return readable
