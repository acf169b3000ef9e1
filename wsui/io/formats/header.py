"""Finds the row of column names below any title, and the totals below the data, in a CSV file or a sheet."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from wsui.data.spelling import folded
from wsui.errors import InputError, counted, listed
from wsui.io.names import is_known
from wsui.io.options import ask
from wsui.io.reading import Preview, Report
from wsui.io.table import Table

HEAD_ROWS = 200
_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?%?")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?")


def find_header(rows: Sequence[Sequence[str]], file: str, report: Report) -> int:
    """The number of the row that names the columns, from 1, or 0 where the table has no such row."""
    head = [[cell.strip() for cell in row] for row in rows[:HEAD_ROWS]]
    if not any(map(any, head)):
        raise InputError(f"{file!r} has no rows of data. Export it again.")
    columns = zip_longest(*head[:8])
    report.previews[file] = Preview(file, {str(place): cells for place, cells in enumerate(columns)}, {})
    if (given := report.option("header", file)) is not None:
        if not isinstance(given, int) or not 0 <= given <= len(head):
            raise InputError(f"header must be a row of {file!r}, from 1 to {len(head)}, or 0 for none; not {given!r}.")
        return given
    place = _first_wide_row(head)
    if not _has_familiar_names(head, place) and _is_data(head, place, file):
        report.note(f"{file!r} has no column names, so its first row was read as data.")
        return 0
    if above := sum(map(any, head[:place])):
        report.note(f"Skipped {counted(above, 'row')} above the column names of {file!r}.")
    return place + 1


def without_total(table: Table, report: Report) -> Table:
    """The table without a last row of totals. In a first column of two values, "total" is a class."""
    first, *others = (str(column.cells[-1].as_py() or "").strip() for column in table.columns.values())
    is_total = _TOTAL.fullmatch(first) and others and all(map(_NUMBER.fullmatch, filter(None, others)))
    if not is_total or len(next(iter(table.columns.values())).sample.values) < 3:
        return table
    report.warn(f"The last row of {table.file!r}, {first!r}, was taken for a summary and left out.")
    return table.take(np.arange(len(table) - 1))


def _first_wide_row(rows: list[list[str]]) -> int:
    """Of the rows that are over half as wide as the widest: the first with familiar names, or that fills the table."""
    used = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    filled = [sum(map(bool, row)) for row in rows]
    wide = [place for place, count in enumerate(filled) if 2 * count > max(filled)][:30]
    named = [
        place for place in wide if filled[place] > max(filled[:place], default=0) and _has_familiar_names(rows, place)
    ]
    spare = [len(used) > 3 or not any(row[: used[0] + 1]) for row in rows]  # A column of row names needs no name.
    return [*named, *(place for place in wide if filled[place] + spare[place] >= len(used)), *wide][0]


def _has_familiar_names(rows: list[list[str]], place: int) -> bool:
    """A cell such as "y" or "text" is no column name if the rows below hold it too. pandas counts from 0."""
    names = [cell for cell in rows[place] if cell]
    is_numbered = len(names) > 1 and names == [str(number) for number in range(len(names))]
    return is_numbered or any(is_known(name) and not any(name in row for row in rows[place + 1 :]) for name in names)


def _is_data(rows: list[list[str]], place: int, file: str) -> bool:
    """Whether a row is like the others. Names never repeat, and are no fractions or prose; else ask."""
    cells, others = {at: cell for at, cell in enumerate(rows[place]) if cell}, rows[:place] + rows[place + 1 :]
    values = {folded(cell) for row in others for cell in row[:50]}
    forms = {(at, _form(cell)) for row in others for at, cell in enumerate(row[:50])}
    alike = [_form(cell) for at, cell in cells.items() if folded(cell) in values or (at, _form(cell)) in forms]
    if 2 * len(alike) < min(len(cells), 50):
        return False
    repeats = len(set(map(folded, cells.values()))) < len(cells) or len(cells) == 1
    if repeats or {"-0", "0.0", "-0.0"} & set(alike) or (len(alike) == len(cells) and "prose" in alike):
        return True
    choices = {"Yes, column names": {file: place + 1}, "No names, it is data": {file: 0}}
    raise ask(f"Is row {place + 1} of {file!r} ({listed(cells.values())}) column names or data?", "header", choices)


def _form(cell: str) -> str:
    """What cells of one kind have in common: "item 17" is like "item 4"."""
    return "prose" if len(cell.split()) >= 4 else re.sub(r"\d+", "0", re.sub(r"e[+-]\d+$", "", cell))
