"""Tables whose cells have types: Parquet, JSON, JSON Lines and DataFrames."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsui.data.limits import check_limit
from wsui.errors import listed
from wsui.io.access import parsing
from wsui.io.formats.delimited import as_utf8
from wsui.io.names import is_known, mentions, named
from wsui.io.options import ask_what_a_row_is
from wsui.io.reading import File, Json, Report
from wsui.io.table import Table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
PARQUET_SUFFIXES = (".parquet", ".pq")


def read_parquet(file: File, report: Report) -> list[Table]:
    with parsing(file.name, "Parquet"), pq.ParquetFile(file.path) as parquet:
        check_limit("cells in a table", parquet.metadata.num_rows * parquet.metadata.num_columns)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        check_limit("unpacked bytes in an archive", sum(group.total_byte_size for group in groups))
        return [_parquet_table(file, parquet, parquet.read(), 0)]


def parquet_blocks(file: File, report: Report, cells: int) -> Iterator[Table]:
    """A Parquet file as tables of about this many cells."""
    with parsing(file.name, "Parquet"), pq.ParquetFile(file.path, buffer_size=2**20, pre_buffer=False) as parquet:
        size, done = min(max(cells // parquet.metadata.num_columns, 1), 2**17), 0
        for batch in parquet.iter_batches(size, use_threads=False):
            yield _parquet_table(file, parquet, batch, done)
            report.progress((done := done + len(batch)) / parquet.metadata.num_rows, f"Row {done:,}")


def _parquet_table(file: File, parquet: pq.ParquetFile, rows: pa.Table | pa.RecordBatch, start: int) -> Table:
    """The ``rows`` from ``start`` on. Of an evenly spaced index, pandas stores only the range."""
    rows.validate(full=True)
    names = ["" if name.startswith("__index_level_") else name for name in rows.column_names]
    columns = list(zip(names, rows.columns, strict=True))
    for index in (parquet.schema_arrow.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] not in names:
            ids = pd.RangeIndex(index["start"], index["stop"], index["step"], name=index["name"])
            if len(ids) == parquet.metadata.num_rows and _is_column(ids):
                columns.insert(0, (str(ids.name or ""), pa.array(ids[start : start + len(rows)])))
    return _flat_table(file.name, columns)


def _is_column(index: pd.Index) -> bool:
    return index.name is not None or not index.equals(pd.RangeIndex(len(index)))


def parse_json(file: File, report: Report) -> list[Json]:
    """The value of a JSON file, or the list of a JSON Lines file's values. The record beside labels is no data."""
    text, values = as_utf8(file, report), []
    for number, line in enumerate([text] if file.suffix == ".json" else text.splitlines(), start=1):
        with parsing(file.name, "JSON" if file.suffix == ".json" else f"JSON in line {number:,}"):
            values += [json.loads(line)] if line.strip() else []
    whole = values[0] if file.suffix == ".json" and values else values
    return [] if file.name.lower().endswith(".record.json") else [Json(file, whole)]


def read_json(parsed: Json, report: Report) -> list[Table]:
    """A list of records, perhaps each with a list of answers; or an object, as ``_from_object`` reads it."""
    value, file = parsed.value, parsed.file.name
    with parsing(file, "a list with an object for each item or answer"):
        if isinstance(value, dict) and isinstance(value := _from_object(value, file, report), pd.DataFrame):
            return [frame_table(value, file)]
        check_limit("cells in a table", len(set().union(*(row.keys() for row in value))) * len(value))
        frame = pd.DataFrame(value, dtype=object)
        for name in [name for name, cell in value[0].items() if _are_answers(cell)][:1]:
            frame = (frame if named(frame, "id") else frame.reset_index(names="item")).explode(name, ignore_index=True)
            answers = pd.DataFrame([it if isinstance(it, dict) else {} for it in frame.pop(name)], dtype=object)
            frame = frame.join(answers, rsuffix=f" of {name}")
    return [frame_table(frame, file)]


def _are_answers(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and isinstance(cell[0], dict) and bool(named(cell[0], "worker"))


def _from_object(value: dict[str, Any], file: str, report: Report) -> pd.DataFrame | list[Any]:
    """The records in an object; or the table of its ids and their labels or records, or of its columns."""
    nested = {key: part for key, part in value.items() if isinstance(part, dict | list)}
    if 2 * len(nested) < len(value):
        return [{"id": key, "label": label} for key, label in value.items()]
    if len(nested) < len(value):
        report.describe(f"Left out {listed(value.keys() - nested)} of {file!r}, which is no row or column.")
    lists = [part for part in nested.values() if isinstance(part, list)]
    if len(lists) == 1 and isinstance(lists[0][0], dict):
        return lists[0]
    if lists:
        return pd.DataFrame(nested, dtype=object)
    inner = list(dict.fromkeys(key for part in nested.values() for key in part))
    check_limit("cells in a table", len(inner) * len(nested))
    by_column, names_inside = any(map(is_known, nested)), any(map(is_known, inner))
    if report.option("transpose", file) is not None:
        by_column = False
    elif by_column == names_inside:  # Sources are few beside the items.
        if max(len(inner), len(nested)) < 3 * min(len(inner), len(nested)):
            raise ask_what_a_row_is(f"Is {next(iter(nested))!r} in {file!r} an item or a source?", file)
        by_column = len(inner) > len(nested)
    if by_column:
        return pd.DataFrame(nested, index=inner, dtype=object)
    return [{"id": key, **value[key]} for key in nested]


def turned(table: Table, report: Report) -> list[Table] | None:
    """On the user's word that a row is a source: the table with a row per item."""
    if table.numbered or not report.option("transpose", table.file):
        return None
    frame, first = table.frame(), next(iter(table.columns.values()))
    frame = frame.set_index(first.name) if len(first.values) == len(table) else frame.rename("source {}".format)
    return [frame_table(frame.T.rename_axis("id"), table.file)]


def frame_table(frame: pd.DataFrame, file: str) -> Table:
    """A DataFrame, whose index is a column unless it just counts the rows."""
    columns = [(str(name), cells) for name, cells in frame.items()]
    if _is_column(frame.index):
        levels = enumerate(frame.index.names)
        columns[:0] = [(str(name or ""), frame.index.get_level_values(level).to_series()) for level, name in levels]
    with parsing(file, "a table"):
        return _flat_table(file, [(name, _array(cells)) for name, cells in columns])


def _array(cells: pd.Series) -> pa.Array:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):  # The cells are of several types.
        return pa.array([_text(cell) for cell in cells], pa.string())


def _text(cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=str)
    return None if pd.isna(cell) else str(cell).encode(errors="replace").decode()


def _flat_table(file: str, columns: Iterable[tuple[str, pa.Array]]) -> Table:
    flat = [part for name, cells in columns for part in _flattened(name, cells)]
    return Table.of(file, [name.encode(errors="replace").decode() for name, _ in flat], [cells for _, cells in flat])


def _flattened(name: str, cells: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """A column for each field of an object, and for each place in embeddings and in lists of annotators' labels."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        yield from _flattened(name, cells.cast(kind.value_type))
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, cells.flatten(), strict=True):
            yield from _flattened(field.name if name == "data" else f"{name}.{field.name}", part)
    elif pa.types.is_list(kind) and mentions(name, "worker") and mentions(name, "answer"):
        answers = pd.DataFrame([dict(enumerate(cell or ())) for cell in cells.to_pylist()], dtype=object)
        yield from ((f"{name} {place}", _array(part)) for place, part in answers.items())
    elif _are_vectors(cells) and not named([name], "gold") + named([name], "label"):
        matrix = pc.list_flatten(cells).to_numpy(zero_copy_only=False).reshape(len(cells), -1)
        yield from ((f"{name} {place}", pa.array(np.ascontiguousarray(part))) for place, part in enumerate(matrix.T))
    elif pa.types.is_nested(kind):
        yield name, pa.array([_text(cell) for cell in cells.to_pylist()], pa.string())
    elif pa.types.is_integer(kind) or pa.types.is_timestamp(kind):
        yield name, cells
    elif kind not in (pa.binary(), pa.large_binary()):
        yield name, cells.cast(pa.float64() if pa.types.is_floating(kind) else pa.large_string())


def _are_vectors(cells: pa.Array) -> bool:
    inner = getattr(cells.type, "value_type", pa.null())
    are_numbers = (pa.types.is_floating(inner) or pa.types.is_integer(inner)) and not cells.null_count
    return are_numbers and len(pc.unique(pc.list_value_length(cells))) == 1
