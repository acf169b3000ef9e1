"""Turns files into tables. A new format is a function in this folder and a line in ``FILES`` or ``FORMATS``."""

from collections.abc import Callable
from typing import Any

from wsui.errors import InputError
from wsui.io.formats import array_files, arrays, crowds, delimited, excel, label_studio, own, records, wrench
from wsui.io.reading import Arrays, File, Json, Report
from wsui.io.table import Table

FILES: dict[str, Callable[[File, Report], list[Any]]] = {
    **dict.fromkeys(array_files.SUFFIXES, array_files.read),
    **dict.fromkeys(excel.SUFFIXES, excel.read),
    **dict.fromkeys(records.PARQUET_SUFFIXES, records.read_parquet),
    **dict.fromkeys(records.JSON_SUFFIXES, records.parse_json),
    **dict.fromkeys(delimited.SUFFIXES, delimited.read),
}
"""What opens the files of each suffix. Any other file is taken for CSV."""
FORMATS: list[tuple[type, Callable[[Any, Report], list[Table] | None]]] = [
    (Arrays, arrays.read),
    (Json, wrench.read),
    (Json, label_studio.read),
    (Json, records.read_json),
    (Table, records.turned),
    (Table, own.read),
    (Table, crowds.read_mturk),
    (Table, crowds.read_toloka),
]
"""What each reader takes. It gives None for what is not in its format, or else what the readers below it get."""


def read_tables(source: File | Arrays | Table, report: Report, exports: bool = True) -> list[Table]:
    """The tables in a file. Without ``exports`` they stay as written, whichever tool wrote them."""
    found: list[Any] = [source]
    if isinstance(source, File):
        array_files.refuse_pickle(source)
        if source.suffix in (".xls", ".xlsb", ".ods", ".numbers"):
            raise InputError(f"wsui can't read {source.suffix} files. Save {source.name!r} as .xlsx or .csv.")
        if source.suffix == ".wsui":
            raise InputError(f"{source.name!r} is a bundle. Open it by itself, or with wsui.import_bundle.")
        found = FILES.get(source.suffix, delimited.read)(source, report)
    for takes, read in (row for row in FORMATS if exports or row[0] is not Table):
        results = [read(value, report) if isinstance(value, takes) else None for value in found]
        found = [part for old, new in zip(found, results, strict=True) for part in ([old] if new is None else new)]
    return found
