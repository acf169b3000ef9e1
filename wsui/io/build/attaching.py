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
from wsui.io.build.joining import join
from wsui.io.build.rows import Rows
from wsui.io.images import common_folder, readable, relative_names
from wsui.io.reading import Reading, Report
from wsui.io.table import Table


def with_images(
    items: Rows, folder: Path | None, paths: Sequence[Path], classes: Sequence[str], report: Report
) -> Rows:
    """Find each item's image: where its table says, seen from ``folder``; else among ``paths``, by name or by id."""
    written = items.columns.pop("image_paths", None)
    codes, names = pd.factorize(pd.Series(items.names if written is None else written, dtype="str"))
    found = np.array(["" if written is None else _existing(name, folder, report) for name in names], object)
    listing, relative = np.array([*map(str, paths), ""], object), relative_names(common_folder(paths), paths)
    lost = (found == "") & (names != "")
    found[lost] = listing[locate(names[lost], relative)]
    if len(missing := names[(found == "") & (names != "")]):
        advice = "" if any(found) else " Give their folder as images."
        report.warn(f"No image was found for {counted(len(missing), 'item')}: {listed(missing)}.{advice}")
    if not any(found):
        return items
    spare = np.flatnonzero(~pd.Index(listing[:-1]).isin(found))
    items.columns["image_paths"] = readable(found, report)[codes]
    if items.sources and not items.columns.keys() & {"gold", "truth"}:
        labels = match_classes([Path(path).parent.name for path in found], classes)
        if labels.min() > -2 and len(set(labels) - {-1}) > 1:
            items.columns["gold"] = items.columns["imported"] = labels[codes]
            report.describe("The images' folders are named after the classes, and give the gold.")
    if items.sources or items.ids is None or not len(spare):
        return items
    unlisted = {"image_paths": readable(listing[spare], report)}
    return join([items, Rows("The folder of images", np.arange(len(spare)), relative[spare], unlisted)], [], report)


def _existing(name: str, folder: Path | None, report: Report) -> str:
    if not name or "://" in name or name.startswith(("//", "\\\\")):
        return ""
    path = os.path.abspath(os.path.join(folder or "", name.replace("\\", "/")))  # noqa: PTH100, PTH118 (far quicker)
    return path if is_allowed(path, report.options.within) and os.path.isfile(path) else ""  # noqa: PTH113


def bags_and_shares(
    items: Rows, table: Table, reading: Reading, report: Report
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each item's bag, or -1, and each bag's shares of the classes, from a table of counts, shares or percentages."""
    table, file = table.without_empty_rows(), table.file
    columns, bag = reading.columns(table, "proportion"), reading.column(table, "bag")
    if bag is None or not columns or len(bag.values) < len(bag):
        raise InputError(f"{file!r} needs a column 'bag', a column for each class, and just one row for each bag.")
    if (names := items.columns.get("bags")) is None:
        raise InputError(f"{file!r} holds proportions, but no column 'bag' says each item's bag.")
    codes, distinct = pd.factorize(pd.Series(names, dtype="str").where(names != ""))
    place = locate(pd.Index(distinct, dtype="str"), bag.values)
    if not len(used := np.unique(place[place >= 0])):
        raise InputError(f"None of the bags of {file!r} ({listed(bag.values, 3)}) is an item's bag.")
    if (place < 0).any():
        report.warn(f"{file!r} lacks the bags {listed(distinct[place < 0])}, so their items are in no bag.")
    if len(idle := bag.values.delete(used)):
        report.warn(f"Left out {counted(len(idle), 'bag')} of {file!r} without items: {listed(idle)}.")
    bags = np.append(pd.Index(used).get_indexer(place), -1)[codes]
    amounts = np.zeros((len(used), len(reading.classes)))
    for column in columns:
        if (label := reading.label_coding.get(reading.class_columns[column.name])) is not None:
            amounts[:, label] += np.nan_to_num(column.numbers(file, report.options.decimal))[used]
            if len(columns) == 1 and len(reading.classes) == 2 and amounts.max() <= 1:
                amounts[:, 1 - label] = 1 - amounts[:, label]
    return bags, validation.proportions(amounts, bags, bag.values[used].tolist())
