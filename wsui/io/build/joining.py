"""Joins the items of several tables: splits, further sources, further batches, and files of gold or features."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.ids import locate, rows_by_id, rows_in_order
from wsui.data.limits import check_limit
from wsui.data.votes import VoteList
from wsui.errors import InputError, counted, listed
from wsui.io.build.items import Items, is_given, single_votes, spread
from wsui.io.build.rows import table_items
from wsui.io.names import SPLIT_NAMES, split_of
from wsui.io.options import ask
from wsui.io.reading import Reading, Report
from wsui.io.table import Table


def joined(
    tables: Sequence[Table], readings: Sequence[Reading], report: Report, prepare: Callable[[Items], None] | None = None
) -> Items:
    """All that the tables say about the items. ``prepare`` gets the items before further files are joined to them."""
    pairs = zip(tables, readings, strict=True)
    read = {table: table_items(table, reading, report) for table, reading in pairs if reading.holds != "proportions"}
    if not read:
        raise InputError("There are no votes and no items in these files. Add a table of votes, or images.")
    reading_of, n_classes = dict(zip(tables, readings, strict=True)), len(readings[0].classes)
    main = [table for table in read if reading_of[table].holds == "votes"] or list(read)[:1]
    splits = {table: split_of(table.stem) if table.split is None else table.split for table in main}
    if len(splits) < 2 or None in splits.values() or len(set(splits.values())) < len(splits):
        splits = {table: table.split for table in main if table.split is not None}
    if (
        len(set(splits.values())) < len(splits)
        or sum(
            table.numbered and "id" not in table.columns and table.split is None and len(read[table].sources) > 1
            for table in main
        )
        > 1
    ):
        raise InputError(
            f"{listed(sorted({table.file for table in main}))} are datasets of their own. Name one of them."
        )
    parts = [read[table] for table in main if table not in splits]
    if splits:
        parts.insert(0, _stacked({int(split or 0): read[table] for table, split in splits.items()}, n_classes, report))
    voting = [part for part in parts if part.sources] or parts[:1]
    first = (
        parts[0]
        if not parts[0].sources and parts[0].columns.keys() & {"texts", "image_paths", "features"}
        else voting[0]
    )
    items = _merged([first, *(part for part in voting if part is not first)], n_classes, report)
    if prepare:
        prepare(items)
    for table, side in read.items():
        if table not in main or (side in parts and side not in (first, *voting)):
            _check_row_numbers(items, side, table, reading_of[table], report)
            _copy_columns(items, side, _rows_of(items, side, report), report)
    return items


def _rows_of(items: Items, other: Items, report: Report) -> np.ndarray:
    """For each item, its row in another file, or -1. Ids of that file that match no item are named."""
    if other.ids is not None:
        rows, notes = rows_by_id(items.names, other.ids, other.file)
    elif "texts" in items.columns and not np.array_equal(
        other.columns.get("texts", items.columns["texts"]), items.columns["texts"]
    ):
        ours, theirs = (pd.Index(part.columns["texts"], dtype="str") for part in (items, other))
        if not ours.is_unique or not theirs.is_unique:
            raise InputError(
                f"{other.file!r} has no ids, and its texts are not the items' in order. Add a column 'id'."
            )
        rows, notes = rows_by_id(ours, theirs, other.file)
    elif items.in_rows:
        rows, notes = rows_in_order(items.size, other.size, other.file)
    else:
        raise InputError(f"{other.file!r} has no column of ids, and a long table's items have no order. Add one.")
    for note in notes:
        report.note(note)
    return rows


def _check_row_numbers(items: Items, other: Items, table: Table, reading: Reading, report: Report) -> None:
    """Items without ids are known by their row numbers, but shuffled ids of another file need not be those."""
    if items.ids is not None or other.ids is None or other.size != items.size or other.ids.equals(items.names):
        return
    column = f"{table.file}:{next(iter(reading.columns(table, 'id', 'image'))).name}"
    if (
        not {column, column.removeprefix(f"{table.file}:")} & report.options.roles.keys()
        and other.ids.isin(items.names).all()
    ):
        raise ask(
            f"{items.file!r} has no ids, and {other.file!r} has its row numbers in another order. How do they match?",
            "roles",
            {"Those ids are its row numbers, from 0": {column: "id"}, "Row by row, in order": {column: "ignore"}},
        )


def _stacked(splits: dict[int, Items], n_classes: int, report: Report) -> Items:
    """The splits one after the other. Where their ids restart, each is prefixed with its split's name."""
    splits = dict(sorted(splits.items()))
    restart = not pd.Index([], dtype="str").append([part.names for part in splits.values()]).is_unique
    for split, part in splits.items():
        part.ids = f"{SPLIT_NAMES[split]}-" + part.names if restart else part.names
        part.columns["split"] = np.full(part.size, split, np.int8)
    return _merged(list(splits.values()), n_classes, report, overlap=False)


def _merged(parts: Sequence[Items], n_classes: int, report: Report, overlap: bool = True) -> Items:
    """The items and the sources of all: further sources of the same items, or further batches."""
    main, *others = parts
    if not others:
        return main
    places = [np.arange(main.size)]
    for other in others:
        if other.ids is None or (
            main.ids is None and overlap and other.size == main.size and not other.ids.isin(main.names).any()
        ):
            ids, other.ids = other.ids, None
            rows, main.ids = _rows_of(main, other, report), main.ids if ids is None else ids
            place = np.full(other.size, -1)
            place[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
        else:
            place = locate(other.ids, main.names) if overlap else np.full(other.size, -1)
            if len(new := other.ids[place < 0]) and overlap:
                report.warn(f"{other.file!r} adds {counted(len(new), 'item')} that earlier files lack: {listed(new)}.")
            place[place < 0] = main.size + np.arange(len(new))
            main.grow(new)
            rows = np.full(main.size, -1)
            rows[place] = np.arange(other.size)
        _copy_columns(main, other, rows, report)
        places.append(place)
    sources = pd.Index([name for part in parts for name in part.sources], dtype="str").unique()
    voting = [
        (part.votes, place, sources.get_indexer(part.sources))
        for part, place in zip(parts, places, strict=True)
        if part.votes is not None
    ]
    main.sources = sources.tolist()
    if voting:
        lists = [(votes.to_list(), place, source_of) for votes, place, source_of in voting]
        answers = [
            (place[cast.item], source_of[cast.source], np.where(place[cast.item] < 0, -1, cast.label))
            for cast, place, source_of in lists
        ]
        main.votes = single_votes(VoteList(*map(np.concatenate, zip(*answers, strict=True))), main, n_classes, report)
    if main.votes is not None and any(votes.soft is not None for votes, *_ in voting):
        check_limit("cells in a table", main.size * len(sources) * n_classes)
        soft = np.eye(n_classes + 1, n_classes, dtype=np.float32)[main.votes.dense()]
        for votes, place, source_of in voting:
            if votes.soft is not None:
                soft[place[place >= 0, None], source_of] = votes.soft[place >= 0]
        main.votes = validation.hold_votes(soft, main.size, n_classes)
    return main


def _copy_columns(main: Items, other: Items, rows: np.ndarray, report: Report) -> None:
    columns = {key: spread(key, values, rows) for key, values in other.columns.items()}
    if "gold" in columns and "gold" in main.columns and "chosen" in columns:  # Gold that is repeated stays as it was.
        columns["chosen"] &= (columns["gold"] >= 0) & (columns["gold"] != main.columns["gold"])
    for key, new in columns.items():
        old, ours, theirs = main.columns.setdefault(key, new), main.feature_names, other.feature_names
        if old is new:
            main.feature_names = theirs if key == "features" else ours
        elif key == "complementary":
            main.columns[key] = np.hstack([old, new])
        elif key == "features" and ours and theirs and set(ours).isdisjoint(theirs):
            main.columns[key], main.feature_names = np.hstack([old, new]), ours + theirs
        elif old.shape != new.shape or (key == "features" and ours != theirs):
            raise InputError(f"{other.file!r} and {main.file!r} have different {key}. Give them in one file.")
        else:
            if key in ("gold", "truth") and (differ := (old != new) & (old >= 0) & (new >= 0)).any():
                report.warn(f"{other.file!r} overrides the true label of {listed(main.names[differ])}.")
            given = is_given(key, new)
            old[given] = new[given]
