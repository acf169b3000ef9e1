"""Gives the items their image files, and their bags' proportions."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.ids import locate
from wsui.data.spelling import match_classes
from wsui.errors import InputError, counted, listed
from wsui.io.access import is_allowed
from wsui.io.build.items import Items
from wsui.io.images import common_folder, readable, relative_names
from wsui.io.reading import Reading, Report
from wsui.io.table import Table


def attach_images(
    items: Items, folder: Path | None, paths: Sequence[Path], classes: Sequence[str], report: Report
) -> None:
    """Find each item's image: where its table says, seen from ``folder``; else among ``paths``, by name or by id."""
    named = "image_paths" in items.columns
    codes, names = pd.factorize(pd.Series(items.columns["image_paths"] if named else items.names, dtype="str"))
    found = np.array([_existing(name, folder, report) if named else "" for name in names], object)
    listing, relative = np.array([*map(str, paths), ""], object), relative_names(common_folder(paths), paths)
    lost = np.flatnonzero((found == "") & (names != ""))
    found[lost] = listing[locate(names[lost], relative)]
    if not (found != "").any():
        items.columns.pop("image_paths", None)
        report.warn(
            f"No image was found for the items of {items.file!r} ({listed(names, 3)}). Give their folder as images."
        )
        return
    if len(missing := names[(found == "") & (names != "")]):
        report.warn(f"No image was found for {counted(len(missing), 'item')}: {listed(missing)}.")
    spare = np.flatnonzero(~pd.Index(listing[:-1]).isin(found))
    if not items.sources and len(spare) and items.ids is not None and not relative[spare].isin(items.ids).any():
        report.note(f"Added {counted(len(spare), 'image')} that {items.file!r} doesn't list, as unlabeled items.")
        items.grow(relative[spare])
        codes, found = np.r_[codes, len(found) + np.arange(len(spare))], np.r_[found, listing[spare]]
    present = np.flatnonzero(found != "")
    found[present[~readable(found[present].tolist(), report)]] = ""
    items.columns["image_paths"] = found[codes]
    if items.sources and not items.columns.keys() & {"gold", "truth"}:
        labels = match_classes([Path(path).parent.name for path in found], classes)
        if labels.min() > -2 and len(set(labels) - {-1}) > 1:
            items.columns["gold"] = labels[codes].astype(np.int16)
            report.describe("The images' folders are named after the classes, and give the gold.")


def _existing(name: str, folder: Path | None, report: Report) -> str:
    if not name or "://" in name or name.startswith(("//", "\\\\")):
        return ""
    path = os.path.abspath(os.path.join(folder or "", name.replace("\\", "/")))  # noqa: PTH100, PTH118 (far quicker)
    return path if is_allowed(path, report.options.within) and os.path.isfile(path) else ""  # noqa: PTH113


def bags_and_shares(
    items: Items, table: Table, reading: Reading, report: Report
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each item's bag, or -1, and each bag's shares of the classes, from a table of counts, shares or percentages."""
    table, file = table.without_empty_rows(), table.file
    columns, bag = reading.columns(table, "proportion"), next(iter(reading.columns(table, "bag")), None)
    if bag is None or not columns:
        raise InputError(f"{file!r} needs a column 'bag', a column for each class, and a row for each bag.")
    if len(bag.values) < len(bag):
        cause = f"{listed(bag.values[bag.counts > 1])} has several" if not bag.is_unique else "a row names no bag"
        raise InputError(f"{file!r} needs one row for each bag, with a column for each class, but {cause}.")
    if (names := items.columns.get("bags")) is None:
        raise InputError(f"{file!r} holds proportions, but no column 'bag' says each item's bag.")
    codes, distinct = pd.factorize(pd.Series(names, dtype="str").where(names != ""))
    place = locate(pd.Index(distinct, dtype="str"), bag.values)
    if not (place >= 0).any():
        raise InputError(f"None of the bags of {file!r} ({listed(bag.values, 3)}) is an item's bag.")
    if (place < 0).any():
        report.warn(f"{file!r} lacks the bags {listed(distinct[place < 0])}, so their items are in no bag.")
    used = np.unique(place[place >= 0])
    if len(idle := bag.values.delete(used)):
        report.warn(f"Left out {counted(len(idle), 'bag')} of {file!r} without items: {listed(idle)}.")
    bags = np.append(np.where(place >= 0, np.searchsorted(used, place), -1), -1)[codes]
    amounts = np.zeros((len(used), len(reading.classes)))
    for column in columns:
        if (label := reading.label_coding.get(reading.class_columns[column.name])) is not None:
            amounts[:, label] += np.nan_to_num(column.numbers(file, report.options.decimal))[used]
            if len(columns) == 1 and len(reading.classes) == 2 and amounts.max() <= 1:
                amounts[:, 1 - label] = 1 - amounts[:, label]
    return bags, validation.proportions(amounts, bags, bag.values[used].tolist())
