"""Chooses the reader for one file of rows, and tells what a file among several holds."""

from pathlib import Path
from typing import Any

from wsui.errors import InputError
from wsui.io.array_files import ARRAY_SUFFIXES, PICKLE_SUFFIXES, pickled
from wsui.io.delimited import read_delimited
from wsui.io.header import without_total
from wsui.io.label_studio import is_label_studio, label_studio_table
from wsui.io.names import named, tokens
from wsui.io.reading import Reading
from wsui.io.records import json_table, parse_json, read_parquet
from wsui.io.role_guesses import is_long
from wsui.io.spreadsheets import read_workbook
from wsui.io.table import Table
from wsui.io.voters import is_measured
from wsui.io.wrench import is_wrench

_JSON = (".json", ".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
_EXCEL = (".xlsx", ".xlsm")
DATA_SUFFIXES = frozenset({".csv", ".tsv", ".tab", *_JSON, *_PARQUET, *_EXCEL, *ARRAY_SUFFIXES})
_PART_WORDS = {
    "gold": {"gold", "truth", "groundtruth", "gt", "true", "y"},
    "features": {"features", "feature", "embeddings", "embedding"},
    "proportions": {"proportions", "proportion", "shares", "percentages"},
}


def read_rows(content: bytes, file: str, reading: Reading) -> Table | dict[str, Any]:
    """A file's table, or the entries of a WRENCH split."""
    suffix = Path(file).suffix.lower()
    if suffix in PICKLE_SUFFIXES or content[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise pickled(file)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"wsui can't read {suffix} files. Save {file!r} as .xlsx or .csv.")
    if suffix == ".wsui":
        raise InputError(f"{file!r} is a bundle. Open it by itself, or with wsui.workspace.bundle.import_bundle.")
    if suffix in _EXCEL:
        return without_total(read_workbook(content, file, reading), reading)
    if suffix in _PARQUET:
        return read_parquet(content, file)
    if suffix not in _JSON:
        return without_total(read_delimited(content, file, reading), reading)
    value = parse_json(content, file, reading)
    if is_wrench(value):
        return value
    return label_studio_table(value, file, reading) if is_label_studio(value) else json_table(value, file)


def part_by_name(file: str) -> str:
    """What a file among several holds, going by its name."""
    words = set(tokens(Path(file).stem))
    return next((part for part, known in _PART_WORDS.items() if words & known), "votes")


def part_of_table(table: Table) -> str:
    """What a table among several holds."""
    names, part = list(table.columns), part_by_name(table.file)
    if is_long(table):
        return "votes"
    if bag := named(names, "bag"):
        rest = [column for name, column in table.columns.items() if name != bag[0] and name not in table.unnamed]
        if named(names, "id") and len(rest) == 1:
            return "bags"
        one_per_bag = len(table.columns[bag[0]].values) == table.columns[bag[0]].filled
        if one_per_bag and not named(names, "id") and all(map(is_measured, rest)):
            return "proportions"
    if len(table.columns.keys() - table.unnamed) <= 2 and (named(names, "gold") or "labels" in tokens(table.file)):
        return "gold"
    return part
