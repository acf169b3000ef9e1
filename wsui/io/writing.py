"""Writes tables as files in which no text becomes a formula, and which wsui reads back as they went in."""

import io
import json
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wsui.errors import InputError, unknown

MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
RECORD_SHEET = "About this table"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_575, 16_384, 32_767
_SHEET_NUMBER = 10**15
"""A sheet keeps 15 digits of a number, so longer ids are written as text."""
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]\d+(\.\d+)?$"


def table_bytes(frame: pd.DataFrame, kind: str, record: Mapping[str, Any] | None = None) -> bytes:
    """``frame`` as a "csv", "parquet" or "xlsx" file. A named index is written as the first column.

    ``record`` says how the table was made. It goes into Parquet's metadata under "wsui", or onto a second sheet; CSV
    has no place for it. In CSV, text that a spreadsheet would run gets a leading apostrophe, which wsui takes off.

    >>> table_bytes(pd.DataFrame({"id": ["007", "=1+1"], "label": ["-1", "@home"]}), "csv").decode().split()
    ['id,label', '007,-1', "'=1+1,'@home"]
    """
    if kind not in MEDIA_TYPES:
        raise unknown("table format", kind, MEDIA_TYPES)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    if kind == "csv":
        text = csv_rows(frame, header=True)
        return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark to recognise UTF-8.
    return _parquet(frame, record) if kind == "parquet" else _xlsx(frame, record)


class IdsChanged(Exception):
    """A block's ids are of another type than the first block's, which a Parquet file cannot hold."""


def write_blocks(file: IO[bytes], blocks: Iterator[pd.DataFrame], kind: str) -> None:
    """Like ``table_bytes``, for a table that comes a block of rows at a time. Only a workbook is held in memory."""
    first = next(blocks)
    if kind == "xlsx":
        file.write(table_bytes(pd.concat([first, *blocks], ignore_index=True), kind))
    elif kind == "csv":
        file.write(table_bytes(first, kind))
        file.writelines(csv_rows(block, header=False).encode() for block in blocks)
    else:
        import pyarrow.parquet as pq

        with pq.ParquetWriter(file, pa.Schema.from_pandas(first, preserve_index=False)) as writer:
            for block in chain([first], blocks):
                if block["id"].dtype != first["id"].dtype:
                    raise IdsChanged
                writer.write_table(pa.Table.from_pandas(block, writer.schema, preserve_index=False))


def unescaped(cells: pa.Array) -> pa.Array:
    """Cells of a CSV file without the apostrophe that kept them from being formulas."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def _fields(cells: pd.Series, alone: bool) -> pa.Array:
    """A column as CSV fields. Arrow's own writer would quote every text, and that of pandas is ten times slower."""
    if pd.api.types.is_float_dtype(cells) or pd.api.types.is_integer_dtype(cells):
        return pa.array(cells).cast(pa.string()).fill_null('""' if alone else "")
    text = cells.astype("str").fillna("").reset_index(drop=True)
    if not pd.api.types.is_numeric_dtype(cells):
        risky = text.str.contains(f"^{_FORMULA}") & ~text.str.match(_NUMBER)
        text = text.mask(risky, "'" + text[risky])
    quoted = text.str.contains('[",\r\n]') | ((text == "") & alone)
    return pa.array(text.mask(quoted, '"' + text[quoted].str.replace('"', '""') + '"'), pa.string())


def csv_rows(frame: pd.DataFrame, header: bool) -> str:
    """A table, or a block of its rows, as the lines of a CSV file."""
    alone = frame.shape[1] == 1
    names = ",".join(_fields(pd.Series(frame.columns, dtype="str"), alone).to_pylist())
    columns = [_fields(cells, alone) for _, cells in frame.items()]
    rows = pc.binary_join_element_wise(*columns, ",").to_pylist() if columns else []
    return "\r\n".join([*[names] * header, *rows, ""])


def _parquet(frame: pd.DataFrame, record: Mapping[str, Any] | None) -> bytes:
    import pyarrow.parquet as pq

    if frame.columns.has_duplicates:
        raise InputError("Parquet needs a different name for each column. Export CSV instead.")
    mixed = [name for name, cells in frame.items() if pd.api.types.infer_dtype(cells).startswith("mixed")]
    table = pa.Table.from_pandas(frame.astype(dict.fromkeys(mixed, "str")), preserve_index=False)
    if record is not None:
        table = table.replace_schema_metadata({**table.schema.metadata, "wsui": json.dumps(record, default=str)})
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


def _xlsx(frame: pd.DataFrame, record: Mapping[str, Any] | None) -> bytes:
    from xlsxwriter import Workbook

    if len(frame) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns. Export CSV or Parquet.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        _fill(book.add_worksheet("Table"), frame)
        if record is not None:
            values = [value if isinstance(value, str) else json.dumps(value, default=str) for value in record.values()]
            shortened = [value[:_CELL_LENGTH] for value in values]
            _fill(book.add_worksheet(RECORD_SHEET), pd.DataFrame({"setting": list(record), "value": shortened}))
    return file.getvalue()


def _fill(sheet: Any, frame: pd.DataFrame) -> None:
    sheet.freeze_panes(1, 0)
    for column, (name, cells) in enumerate(frame.items()):
        sheet.write_string(0, column, name)
        too_long = pd.api.types.is_integer_dtype(cells) and (cells.abs() >= _SHEET_NUMBER).any()
        numeric = pd.api.types.is_numeric_dtype(cells) and not too_long
        write, values = (sheet.write, cells) if numeric else (sheet.write_string, cells.astype("str"))
        if not numeric and values.str.len().max() > _CELL_LENGTH:
            raise InputError(f"Column {name!r} has text too long for a cell of a sheet. Export CSV or Parquet.")
        for row, (value, known) in enumerate(zip(values.tolist(), cells.notna().tolist(), strict=True), start=1):
            if known:
                write(row, column, value)
