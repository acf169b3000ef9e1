"""Turns files into tables. A new format is a file in this folder and a line in ``FORMATS``."""

from collections.abc import Callable
from typing import Any

from wsui.errors import InputError
from wsui.io.formats import array_files, arrays, delimited, excel, label_studio, mturk, own, records, toloka, wrench
from wsui.io.reading import Arrays, File, Json, Report
from wsui.io.table import Table

FORMATS: list[tuple[type, Callable[[Any, Report], list[Any] | None], tuple[str, ...]]] = [
    (File, array_files.read, array_files.SUFFIXES),
    (File, excel.read, excel.SUFFIXES),
    (File, records.read_parquet, records.PARQUET_SUFFIXES),
    (File, records.parse_json, records.JSON_SUFFIXES),
    (File, delimited.read, delimited.SUFFIXES),
    (Arrays, arrays.read, ()),
    (Json, own.skip_record, ()),
    (Json, wrench.read, ()),
    (Json, label_studio.read, ()),
    (Json, records.read_json, ()),
    (Table, own.read, ()),
    (Table, mturk.read, ()),
    (Table, toloka.read, ()),
]
"""What each reader takes, the reader, and the suffixes of its files. It gives None for what is not in its format, and
otherwise what the readers below it get in its place."""
DATA_SUFFIXES = frozenset(suffix for *_, suffixes in FORMATS for suffix in suffixes)


def read_tables(source: File | Arrays | Table, report: Report, exports: bool = True) -> list[Table]:
    """The tables in a file. Without ``exports`` they stay as written, whichever tool wrote them."""
    if isinstance(source, File) and source.suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"wsui can't read {source.suffix} files. Save {source.name!r} as .xlsx or .csv.")
    if isinstance(source, File) and source.suffix == ".wsui":
        raise InputError(f"{source.name!r} is a bundle. Open it by itself, or with wsui.import_bundle.")
    found: list[Any] = [source]
    for takes, read, _ in FORMATS:
        if takes is Table and not exports:
            break
        results = [read(value, report) if isinstance(value, takes) else None for value in found]
        found = [part for old, new in zip(found, results, strict=True) for part in ([old] if new is None else new)]
    return found
