"""What each of several files holds, and how they belong together."""

from collections.abc import Sequence

import pandas as pd

from wsui.errors import InputError, listed
from wsui.io.names import mentions, named, split_of
from wsui.io.options import ask
from wsui.io.reading import Reading, Report
from wsui.io.table import Table


def part_of(table: Table) -> str:
    """What a table among several holds."""
    names = [name for name in table.columns if name not in table.unnamed]
    if table.numbered and not (table.n_sources or table.split is not None):
        return "gold" if "gold" in names else "features"
    if table.roles or table.numbered or (named(names, "worker") and len(names) > 2):
        return "votes"
    if bag := named(names, "bag"):
        rest = [table.columns[name] for name in names if name != bag[0]]
        if named(names, "id") and len(rest) == 1:
            return "bags"
        if table.columns[bag[0]].is_unique and not named(names, "id") and all(column.is_numeric for column in rest):
            return "proportions"
    if named(names, "gold") or {"label", "origin", "record"} <= set(names):
        return "gold" if len(names) <= 2 or "record" in names else "votes"
    return next((part for part in ("gold", "features", "proportions") if mentions(table.stem, f"{part} file")), "votes")


def are_alike(table: Table, other: Table) -> bool:
    """Whether two tables have the same columns, but for one such as a remark, as batches and copies of a sheet do."""
    apart, common = table.columns.keys() ^ other.columns.keys(), table.columns.keys() & other.columns.keys()
    return not apart or (len(apart) == 1 < len(common) and not named(apart, "text") + named(apart, "gold"))


def repeated_columns(tables: Sequence[Table]) -> dict[str, bool]:
    """The columns that several files give for the same items, and for each whether the files differ in it."""
    tables = [table for table in tables if not table.numbered and not named(table.columns, "worker")]
    tables = [table for table in tables if sum(are_alike(table, other) for other in tables) > 1]
    if not tables or splits_of(tables):
        return {}
    frames = []
    for table in tables:
        frame = table.frame()
        key = [*named(table.columns, "id"), *(name for name, column in table.columns.items() if column.is_unique)]
        frames.append(frame.set_axis(frame[key[0]] if key else frame.index.astype(str)).rename_axis(None))
    cells = pd.concat(frames).groupby(level=0)
    is_shared, differs = cells.count().max() > 1, cells.nunique().max() > 1
    return differs[is_shared].to_dict()


def splits_of(tables: Sequence[Table]) -> dict[Table, int | None]:
    """Tables are the splits of one dataset where their format says so, or where each is named after another one."""
    by_name = {table: split_of(table.stem) if table.split is None else table.split for table in tables}
    if len(tables) > 1 and len(set(by_name.values()) - {None}) == len(tables):
        return by_name
    splits: dict[Table, int | None] = {table: table.split for table in tables if table.split is not None}
    whole = [table for table in tables if table.n_sources > 1 and table not in splits and "id" not in table.columns]
    if len(set(splits.values())) < len(splits) or len(whole) > 1:
        raise InputError(f"{listed(sorted({table.file for table in tables}))} are datasets of their own. Name one.")
    return splits


def check_row_numbers(readings: dict[Table, Reading], report: Report) -> None:
    """Items without ids are known by their row numbers, but the shuffled ids of a further file need not be those."""
    main = [table for table, reading in readings.items() if reading.holds == "votes"]
    if not main or any(readings[table].columns(table, "id", "image") for table in main):
        return
    for table, reading in readings.items():
        for ids in reading.columns(table, "id"):
            numbers, key = pd.RangeIndex(len(main[0])).astype(str), f"{table.file}:{ids.name}"
            are_shuffled = (
                len(table) == len(numbers) and numbers.isin(ids.values).all() and not numbers.equals(ids.values)
            )
            if are_shuffled and not {key, ids.name} & report.options.roles.keys():
                choices = {"Those ids are its row numbers": {key: "id"}, "Row by row, in order": {key: "ignore"}}
                cause = f"{main[0].file!r} has no ids, and {table.file!r} has its row numbers in another order."
                raise ask(f"{cause} How do they match?", "roles", choices)
