"""Excel workbooks."""

import io
import zipfile
from itertools import zip_longest
from typing import Any

import pyarrow as pa

from wsui.data.limits import check_limit
from wsui.errors import InputError, unknown
from wsui.io.access import parsing
from wsui.io.archives import check_unpacked_size
from wsui.io.formats.header import find_header, without_total
from wsui.io.options import ask
from wsui.io.reading import File, Report
from wsui.io.table import Table
from wsui.io.writing import RECORD_SHEET

SUFFIXES = (".xlsx", ".xlsm")


def read(source: File, report: Report) -> list[Table] | None:
    """The one sheet with data, or the sheet that was named. A formula counts as its last computed value."""
    if source.suffix not in SUFFIXES:
        return None
    from openpyxl import load_workbook

    content, file = source.content(), source.name
    with parsing(file, "an Excel workbook"):
        check_unpacked_size(zipfile.ZipFile(io.BytesIO(content)))
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state a wrong size.
        sheets = {sheet.title: sheet for sheet in book.worksheets if any(map(any, sheet.iter_rows(values_only=True)))}
        rows = _rows(sheets[_chosen(list(sheets), file, report)])
    header = find_header(rows, file, report)
    names = rows[header - 1] if header else []
    width = max(map(len, rows))
    check_limit("cells in a table", width * len(rows), f"Delete stray cells far from the table in {file!r}.")
    columns = list(zip_longest([*names, *[""] * (width - len(names))], *rows[header:], fillvalue=""))
    table = Table.of(file, [cells[0] for cells in columns], [pa.array(cells[1:], pa.string()) for cells in columns])
    return [without_total(table, report)]


def _chosen(titles: list[str], file: str, report: Report) -> str:
    given = report.option("sheet", file)
    if given is not None:
        if given not in titles:
            raise unknown("sheet with data", given, titles)
        return given
    titles = [title for title in titles if title != RECORD_SHEET]
    if not titles:
        raise InputError(f"Every sheet of {file!r} is empty.")
    if len(titles) > 1:
        raise ask(f"Which sheet of {file!r} holds the data?", "sheet", {title: {file: title} for title in titles})
    return titles[0]


def _rows(sheet: Any) -> list[list[str]]:
    from openpyxl.utils.escape import unescape

    rows, cells = [], 0
    for values in sheet.iter_rows(values_only=True):
        rows.append([unescape(value) if isinstance(value, str) else _text(value) for value in values])
        cells += len(values)
        check_limit("cells in a table", cells)
    while rows and not any(rows[-1]):
        rows.pop()
    return rows


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
