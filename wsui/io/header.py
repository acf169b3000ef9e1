"""Finds the row of column names below any title, and the totals below the data, in a CSV file or a sheet."""

import re
from collections.abc import Sequence

import numpy as np

from wsui.data.spelling import folded
from wsui.errors import InputError, Question, counted, listed
from wsui.io.names import is_known
from wsui.io.reading import Reading
from wsui.io.table import Table

Rows = Sequence[Sequence[str]]
HEAD_ROWS = 200
_DEEPEST = 30
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?")


def find_header(rows: Rows, file: str, reading: Reading) -> int:
    """The number of the row that names the columns, from 1, or 0 where the table has no such row."""
    rows = [[cell.strip() for cell in row] for row in rows[:HEAD_ROWS]]
    if not any(map(any, rows)):
        raise InputError(f"{file!r} has no rows of data. Export it again.")
    given = reading.option("header", file)
    if given is not None:
        if not isinstance(given, int) or not 0 <= given <= len(rows):
            raise InputError(f"header must be a row of {file!r}, from 1 to {len(rows)}, or 0 for none; not {given!r}.")
        return given
    place = _likeliest(rows)
    if _is_data(rows, place, file):
        reading.note(f"{file!r} has no column names, so its first row was read as data.")
        return 0
    if above := sum(map(any, rows[:place])):
        reading.note(f"Skipped {counted(above, 'row')} above the column names of {file!r}.")
    return place + 1


def without_total(table: Table, reading: Reading) -> Table:
    """The table without a last row of totals."""
    if len(table) < 3 or len(table.columns) < 2:
        return table
    first, *others = (str(column.cells[-1].as_py() or "").strip() for column in table.columns.values())
    if not _TOTAL.fullmatch(first) or not all(_is_number(cell.rstrip("%")) for cell in others if cell):
        return table
    if len(next(iter(table.columns.values())).sample.values) < 3:  # It is a class.
        return table
    reading.warn(f"The last row of {table.file!r}, {first!r}, was taken for a summary and left out.")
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
        index_column = len(rows[place]) > used[0] and not rows[place][used[0]]
        if filled[place] + index_column == len(used):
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
    values = set(map(folded, {other[column] for other in others for column in columns if column < len(other)}))
    if 2 * sum(folded(row[column]) in values for column in columns) < len(columns):
        return False
    if repeats or len(words) == 1:
        return True
    raise InputError(
        f"Row {place + 1} of {file!r} ({listed(filter(None, row))}) may be column names or data. "
        f"Set header to {place + 1}, or to 0 if the columns have no names.",
        Question(
            f"Does the row {listed(filter(None, row))} of {file!r} name the columns?",
            "header",
            {"Yes": {file: place + 1}, "No, it is data": {file: 0}},
        ),
    )


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True
