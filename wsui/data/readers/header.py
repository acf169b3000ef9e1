"""Finds the row of column names below any title, in the first rows of a CSV file or a sheet."""

from collections.abc import Sequence

from wsui.data.readers.names import is_known
from wsui.data.readers.reading import Reading
from wsui.data.readers.words import folded, is_whole
from wsui.errors import InputError, Question, counted, listed

Rows = Sequence[Sequence[str]]
HEAD_ROWS = 200
_DEEPEST = 30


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
    if _is_data(rows[place], rows[:place] + rows[place + 1 :], file, place):
        reading.note(f"{file!r} has no column names, so its first row was read as data.")
        return 0
    if above := sum(map(any, rows[:place])):
        reading.note(f"Skipped {counted(above, 'row')} above the column names of {file!r}.")
    return place + 1


def _likeliest(rows: Rows) -> int:
    """The first wide row with a familiar name; else the first that is as wide as the table."""
    used = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    filled = [sum(map(bool, row)) for row in rows]
    wide = [place for place, count in enumerate(filled) if count > max(filled) / 2]
    for place in wide:
        if place < _DEEPEST and any(map(is_known, rows[place])) and filled[place] >= max(filled[:place], default=0):
            return place
    for place in wide:
        index_column = len(rows[place]) > used[0] and not rows[place][used[0]]
        if place < _DEEPEST and filled[place] + index_column == len(used):
            return place
    return wide[0]


def _is_data(row: Sequence[str], others: Rows, file: str, place: int) -> bool:
    words = [folded(cell) for cell in row if cell]
    if any(map(is_known, row)) or (len(words) > 1 and words == [str(number) for number in range(len(words))]):
        return False
    numbers = all(_is_number(cell) for cell in row if cell)
    columns = [column for column, cell in enumerate(row) if cell]
    recurring = sum(
        folded(row[column]) in map(folded, {other[column] for other in others if column < len(other)})
        for column in columns[:50]
    )
    if numbers and (len(set(words)) < len(words) or not all(map(is_whole, words))):
        return True
    if 2 * recurring < len(columns[:50]):
        return False
    if len(set(words)) < len(words) or len(words) == 1:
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
