"""Joins the items of several tables: splits, further sources, further batches, and files of gold or features."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.ids import locate, rows_by_id, rows_in_order
from wsui.data.limits import check_limit
from wsui.data.votes import VoteList, Votes
from wsui.errors import InputError, counted, listed
from wsui.io.build.items import CONTENT, Items, is_given, single_votes, spread
from wsui.io.build.rows import table_items
from wsui.io.names import SPLIT_NAMES
from wsui.io.reading import Reading, Report
from wsui.io.table import Table


def joined(
    tables: Sequence[Table], readings: Sequence[Reading], report: Report, prepare: Callable[[Items], None] | None = None
) -> Items:
    """All that the tables say about the items. ``prepare`` gets the items before further files are joined to them."""
    pairs = [pair for pair in zip(tables, readings, strict=True) if pair[1].holds != "proportions"]
    if not pairs:
        raise InputError("There are no votes and no items in these files. Add a table of votes, or images.")
    read, n_classes = [(table_items(*pair, report), pair[1]) for pair in pairs], len(readings[0].classes)
    splits = {reading.split: part for part, reading in read if reading.split is not None}
    parts = [_stacked(splits, n_classes, report)] if splits else []
    parts += [part for part, reading in read if reading.split is None and reading.holds == "votes"]
    sides = [part for part, reading in read if reading.holds != "votes"]
    main = [part for part in parts if part.sources or (part is parts[0] and part.columns.keys() & CONTENT)]
    main = main or (parts + sides)[:1]
    items = _merged(main, n_classes, report)
    if prepare:
        prepare(items)
    for side in parts + sides:
        if side not in main:
            _copy_columns(items, side, _rows_of(items, side, report), report)
    return items


def _rows_of(items: Items, other: Items, report: Report) -> np.ndarray:
    """For each item, its row in another file, or -1: by id, else by text, else in order."""
    texts = [pd.Index(part.columns["texts"], dtype="str") for part in (items, other) if "texts" in part.columns]
    if other.ids is not None:
        rows, notes = rows_by_id(items.names, other.ids, other.file)
    elif len(texts) == 2 and not texts[0].equals(texts[1]):
        if not all(part.is_unique for part in texts):
            raise InputError(f"{other.file!r} has no ids, and its texts are in another order. Add a column 'id'.")
        rows, notes = rows_by_id(texts[0], texts[1], other.file)
    elif items.in_rows:
        rows, notes = rows_in_order(items.size, other.size, other.file)
    else:
        raise InputError(f"{other.file!r} has no column of ids, and a long table's items have no order. Add one.")
    for note in notes:
        report.note(note)
    return rows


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
    for ids in (other.ids for other in others if other.ids is not None and other.size == main.size):
        if main.ids is None and not ids.isin(main.names).any():  # Then the files can only match in order.
            main.ids = ids
            report.note(f"{main.file!r} has no ids, so its rows were matched to the items in order.")
    places = [np.arange(main.size)]
    for other in others:
        if other.ids is None:
            rows = _rows_of(main, other, report)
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
    main.sources = list(dict.fromkeys(name for part in parts for name in part.sources))
    voting = [
        (
            part.votes.take(np.flatnonzero(place >= 0)),
            place[place >= 0],
            pd.Index(main.sources).get_indexer(part.sources),
        )
        for part, place in zip(parts, places, strict=True)
        if part.votes is not None
    ]
    main.votes = _all_votes(voting, main, n_classes, report) if voting else None
    return main


def _all_votes(
    parts: list[tuple[Votes, np.ndarray, np.ndarray]], items: Items, n_classes: int, report: Report
) -> Votes:
    """One matrix from several, each with the place of its items and of its sources."""
    lists = [(votes.to_list(), rows, columns) for votes, rows, columns in parts]
    answers = [(rows[cast.item], columns[cast.source], cast.label) for cast, rows, columns in lists]
    hard = single_votes(VoteList(*map(np.concatenate, zip(*answers, strict=True))), items, n_classes, report)
    if all(votes.soft is None for votes, *_ in parts):
        return hard
    check_limit("cells in a table", items.size * len(items.sources) * n_classes)
    soft = np.eye(n_classes + 1, n_classes, dtype=np.float32)[hard.dense()]
    for votes, rows, columns in parts:
        if votes.soft is not None:
            soft[rows[:, None], columns] = votes.soft
    return validation.hold_votes(soft, items.size, n_classes)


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
