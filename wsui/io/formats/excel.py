"""Excel workbooks."""

import io
import zipfile
from itertools import zip_longest

import pandas as pd
import pyarrow as pa

from wsui.data.limits import check_limit
from wsui.data.table_form import typed_ids
from wsui.errors import InputError, unknown
from wsui.io.access import parsing
from wsui.io.archives import check_unpacked_size
from wsui.io.formats.header import find_header, without_total
from wsui.io.options import ask
from wsui.io.reading import File, Report
from wsui.io.table import Table
from wsui.io.writing import RECORD_SHEET

SUFFIXES = (".xlsx", ".xlsm")


def read(source: File, report: Report) -> list[Table]:
    """The one sheet with data, or the sheet that was named. A formula counts as its last computed value."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    content, file, given = io.BytesIO(source.content()), source.name, report.option("sheet", source.name)
    with parsing(file, "an Excel workbook"):
        check_unpacked_size(zipfile.ZipFile(content))
        book = load_workbook(content, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state a wrong size.
        titles = [sheet.title for sheet in book.worksheets if any(map(any, sheet.values))]
        if given is not None and given not in titles:
            raise unknown("sheet with data", given, titles)
        if not (titles := [given] if given else [title for title in titles if title != RECORD_SHEET]):
            raise InputError(f"Every sheet of {file!r} is empty.")
        if len(titles) > 1:
            raise ask(f"Which sheet of {file!r} holds the data?", "sheet", {title: {file: title} for title in titles})
        rows, width = [], 0
        for values in book[titles[0]].values:
            rows.append([unescape(value) if isinstance(value, str) else _text(value) for value in values])
            width = max(width, len(values))
            check_limit("cells in a table", width * len(rows), f"Delete stray cells far from the table in {file!r}.")
    while not any(rows[-1]):
        rows.pop()
    header = find_header(rows, file, report)
    columns = list(zip_longest(rows[header - 1] if header else [], *rows[header:], fillvalue=""))
    cells = [pa.array(typed_ids(pd.Index(column[1:], dtype="str"), "int64")) for column in columns]
    return [without_total(Table.of(file, [column[0] for column in columns], cells), report)]


def _text(value: object) -> str:
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
