"""What each of several files holds, and how they belong together."""

from collections.abc import Sequence

import pandas as pd

from wsui.errors import InputError, listed
from wsui.io.names import mentions, named, split_of, tokens
from wsui.io.options import ask
from wsui.io.reading import Reading, Report
from wsui.io.suggest.roles import may_be_ids
from wsui.io.table import Table

_FILE_WORDS = {
    "gold": {"gold", "truth", "groundtruth", "gt", "true"},
    "features": {"features", "feature", "embeddings", "embedding"},
    "proportions": {"proportions", "proportion", "shares", "percentages"},
}


def part_of(table: Table) -> str:
    """What a table among several holds."""
    names = [name for name in table.columns if name not in table.unnamed]
    if table.numbered and not ("vote" in names or "soft" in table.arrays or table.split is not None):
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
    return next((part for part, words in _FILE_WORDS.items() if words & set(tokens(table.stem))), "votes")


def are_alike(table: Table, other: Table) -> bool:
    """Whether two tables have the same columns, but for one such as a remark, as batches and copies of a sheet do."""
    apart = table.columns.keys() ^ other.columns.keys()
    return not apart or (
        len(apart) == 1 < len(table.columns.keys() & other.columns.keys())
        and not named(apart, "text") + named(apart, "gold")
    )


def is_bare(table: Table) -> bool:
    """Whether a table has only a column of labels, with their ids and perhaps a confidence."""
    names = table.columns.keys() - table.unnamed - set(named(table.columns, "confidence"))
    rest = [table.columns[name] for name in names - set(named(names, "label"))]
    return not table.roles and len(rest) == len(names) - 1 <= 1 and all(map(may_be_ids, rest))


def are_true_labels(table: Table, earlier: list[Reading], has_images: bool) -> bool:
    """Whether a file of bare labels is gold. A file named "labels" may be either, so where it matters, ask."""
    words = {word for word in tokens(table.stem) if split_of(word) is None}
    roles = {role for reading in earlier for role in reading.roles.values()}
    if words & _FILE_WORDS["gold"]:
        return True
    if "gold" in roles or not (earlier or has_images) or mentions(table.stem, "model"):
        return False
    if roles & {"vote", "probability"}:
        if not mentions(table.stem, "label"):
            return False
    elif len(named(words, "label")) == len(words):
        return True
    choices = {"A model's or a person's votes": {table.file: "votes"}, "True labels": {table.file: "gold"}}
    raise ask(f"What are the labels in {table.file!r}?", "files", choices)


def repeated_columns(tables: Sequence[Table]) -> dict[str, bool]:
    """The columns that several files give for the same items, and for each whether the files differ in it."""
    tables = [table for table in tables if not table.numbered and not named(table.columns, "worker")]
    if len(tables) < 2 or splits_of(tables):
        return {}
    frames = []
    for table in tables:
        frame = table.frame()
        key = [*named(table.columns, "id"), *(name for name, column in table.columns.items() if column.is_unique)]
        frames.append(frame.set_axis(frame[key[0]] if key else frame.index.astype(str)).rename_axis(None))
    cells = {name: column.dropna() for name, column in pd.concat(frames).items()}
    shared = {str(name): column for name, column in cells.items() if column.index.has_duplicates}
    return {name: bool(column.groupby(level=0).nunique().max() > 1) for name, column in shared.items()}


def splits_of(tables: Sequence[Table]) -> dict[Table, int | None]:
    """Tables are the splits of one dataset where their format says so, or where each is named after another one."""
    by_name = {table: split_of(table.stem) if table.split is None else table.split for table in tables}
    if len(tables) > 1 and len(set(by_name.values()) - {None}) == len(tables):
        return by_name
    splits: dict[Table, int | None] = {table: table.split for table in tables if table.split is not None}
    whole = [it for it in tables if it.numbered and it not in splits and "id" not in it.columns and _has_sources(it)]
    if len(set(splits.values())) < len(splits) or len(whole) > 1:
        raise InputError(f"{listed(sorted({table.file for table in tables}))} are datasets of their own. Name one.")
    return splits


def _has_sources(table: Table) -> bool:
    """Whether arrays hold the votes of several sources."""
    return getattr(table.arrays.get("soft", table.columns.get("vote")), "shape", (0, 0))[1] > 1


def check_row_numbers(readings: dict[Table, Reading], report: Report) -> None:
    """Items without ids are known by their row numbers, but the shuffled ids of a further file need not be those."""
    main = [table for table, reading in readings.items() if reading.holds == "votes"]
    if not main or any(readings[table].columns(table, "id", "image") for table in main):
        return
    for table, reading in readings.items():
        for ids in reading.columns(table, "id") if len(table) == len(main[0]) else ():
            numbers, key = pd.RangeIndex(len(table)).astype(str), f"{table.file}:{ids.name}"
            if (
                {key, ids.name} & report.options.roles.keys()
                or ids.values.equals(numbers)
                or not numbers.isin(ids.values).all()
            ):
                continue
            choices = {"Those ids are its row numbers, from 0": {key: "id"}, "Row by row, in order": {key: "ignore"}}
            cause = f"{main[0].file!r} has no ids, and {table.file!r} has its row numbers in another order."
            raise ask(f"{cause} How do they match?", "roles", choices)
