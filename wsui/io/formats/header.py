"""Finds the row of column names below any title, and the totals below the data, in a CSV file or a sheet."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wsui.data.spelling import folded
from wsui.errors import InputError, counted, listed
from wsui.io.names import is_known
from wsui.io.options import ask
from wsui.io.reading import Preview, Report
from wsui.io.table import Table

Rows = Sequence[Sequence[str]]
HEAD_ROWS = 200
_DEEPEST = 30
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?")


def find_header(rows: Rows, file: str, report: Report) -> int:
    """The number of the row that names the columns, from 1, or 0 where the table has no such row."""
    rows = [[cell.strip() for cell in row] for row in rows[:HEAD_ROWS]]
    if not any(map(any, rows)):
        raise InputError(f"{file!r} has no rows of data. Export it again.")
    report.previews[file] = Preview(file, pd.DataFrame(rows[:8]).fillna("").rename(columns=str), {})
    given = report.option("header", file)
    if given is not None:
        if not isinstance(given, int) or not 0 <= given <= len(rows):
            raise InputError(f"header must be a row of {file!r}, from 1 to {len(rows)}, or 0 for none; not {given!r}.")
        return given
    place = _likeliest(rows)
    if _is_data(rows, place, file):
        report.note(f"{file!r} has no column names, so its first row was read as data.")
        return 0
    if above := sum(map(any, rows[:place])):
        report.note(f"Skipped {counted(above, 'row')} above the column names of {file!r}.")
    return place + 1


def without_total(table: Table, report: Report) -> Table:
    """The table without a last row of totals."""
    if len(table) < 3 or len(table.columns) < 2:
        return table
    first, *others = (str(column.cells[-1].as_py() or "").strip() for column in table.columns.values())
    if not _TOTAL.fullmatch(first) or not all(_is_number(cell.rstrip("%")) for cell in others if cell):
        return table
    if len(next(iter(table.columns.values())).sample.values) < 3:  # It is a class.
        return table
    report.warn(f"The last row of {table.file!r}, {first!r}, was taken for a summary and left out.")
    return table.take(np.arange(len(table) - 1))


def _likeliest(rows: Rows) -> int:
    """The first wide row with familiar names; else the first that is as wide as the table."""
    used = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    filled = [sum(map(bool, row)) for row in rows]
    wide = [place for place, count in enumerate(filled) if count > max(filled) / 2]
    near = [place for place in wide if place < _DEEPEST]
    for place in near:
        gain = filled[place] - max(filled[:place], default=0)
        if gain >= 0 and _familiar_names(rows, place) > (gain == 0):
            return place
    for place in near:
        index_column = len(used) > 3 or (len(rows[place]) > used[0] and not rows[place][used[0]])
        if filled[place] + index_column >= len(used):
            return place
    return wide[0]


def _familiar_names(rows: Rows, place: int) -> int:
    """A cell such as "y" or "text" is no column name if the rows below hold it too."""
    known = [cell for cell in set(rows[place]) if is_known(cell)]
    return sum(not any(cell in row for row in rows[place + 1 :]) for cell in known)


def _is_data(rows: Rows, place: int, file: str) -> bool:
    row, others = rows[place], [*rows[:place], *rows[place + 1 :]]
    words = [folded(cell) for cell in row if cell]
    if _familiar_names(rows, place) or (len(words) > 1 and words == [str(number) for number in range(len(words))]):
        return False
    repeats = len(set(words)) < len(words)
    if all(_is_number(cell) for cell in row if cell) and (repeats or not "".join(row).isdecimal()):
        return True
    columns = [column for column, cell in enumerate(row) if cell][:50]
    below = {column: [other[column] for other in others if column < len(other)] for column in columns}
    values = set(map(folded, set().union(*below.values())))
    recurs = [folded(row[column]) in values for column in columns]
    alike = [_looks_like(row[column], below[column]) for column in columns]
    if any(alike) and all(map(max, recurs, alike)):
        return True
    if 2 * sum(map(max, recurs, alike)) < len(columns):
        return False
    if repeats or len(words) == 1:
        return True
    raise ask(
        f"Is row {place + 1} of {file!r} ({listed(filter(None, row))}) column names or data?",
        "header",
        {"Yes, column names": {file: place + 1}, "No names, it is data": {file: 0}},
    )


def _looks_like(cell: str, below: list[str]) -> bool:
    """Whether a cell is prose above prose, or has digits where most cells below it do."""
    if len(cell.split()) >= 4:
        return 2 * sum(len(other.split()) >= 4 for other in below) > len(below)
    pattern = re.sub(r"\d+", "0", cell)
    if "0" not in pattern or cell.isdecimal():
        return cell.isdecimal() and len(cell) > 2 and any(len(other) == len(cell) for other in below)
    return 2 * sum(re.sub(r"\d+", "0", other) == pattern for other in below) > len(below)


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True
