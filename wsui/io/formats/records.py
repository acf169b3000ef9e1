"""Tables whose cells have types: Parquet, JSON, JSON Lines and DataFrames."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wsui.data.limits import check_limit
from wsui.errors import InputError, listed
from wsui.io.access import parsing
from wsui.io.formats.delimited import as_utf8
from wsui.io.names import is_known, named
from wsui.io.options import ask
from wsui.io.reading import File, Json, Report
from wsui.io.table import Table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
PARQUET_SUFFIXES = (".parquet", ".pq")


def read_parquet(file: File, report: Report) -> list[Table] | None:
    if file.suffix not in PARQUET_SUFFIXES:
        return None
    import pyarrow.parquet as pq

    with parsing(file.name, "Parquet"):
        parquet = pq.ParquetFile(pa.BufferReader(file.content()))
        check_limit("cells in a table", parquet.metadata.num_rows * parquet.metadata.num_columns)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        check_limit("unpacked bytes in an archive", sum(group.total_byte_size for group in groups))
        table = parquet.read()
        return [_parquet_table(file, table)]


def parquet_blocks(file: File, report: Report, cells: int) -> Iterator[Table]:
    """A Parquet file as tables of about this many cells."""
    import pyarrow.parquet as pq

    with parsing(file.name, "Parquet"), pq.ParquetFile(file.path, buffer_size=2**20, pre_buffer=False) as parquet:
        size, done = min(max(cells // parquet.metadata.num_columns, 1), 2**17), 0
        for batch in parquet.iter_batches(size, use_threads=False):
            report.progress((done := done + len(batch)) / parquet.metadata.num_rows, f"Row {done:,}")
            yield _parquet_table(file, batch)


def _parquet_table(file: File, table: pa.Table | pa.RecordBatch) -> Table:
    table.validate(full=True)
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return _flat_table(file.name, list(zip(names, table.columns, strict=True)))


def parse_json(file: File, report: Report) -> list[Json] | None:
    """The value of a JSON file, or the list of a JSON Lines file's values."""
    if file.suffix not in JSON_SUFFIXES:
        return None
    text = as_utf8(file, report)
    if file.suffix == ".json":
        with parsing(file.name, "JSON"):
            return [Json(file, json.loads(text))]
    values = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip():
            with parsing(file.name, f"JSON in line {number:,}"):
                values.append(json.loads(line))
    return [Json(file, values)]


def read_json(parsed: Json, report: Report) -> list[Table]:
    """A list of records, a mapping of ids to records or to labels, or a mapping of names to columns."""
    value, file = parsed.value, parsed.file.name
    if isinstance(value, dict) and value:
        stray = [key for key, part in value.items() if not isinstance(part, dict | list)]
        if 0 < 2 * len(stray) <= len(value):
            report.describe(f"Left out {listed(stray)} of {file!r}, which is no row or column.")
            value = {key: value[key] for key in value if key not in set(stray)}
        parts = list(value.values())
        records = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
        if len(records) == 1 and (len(parts) == 1 or "data" in value):
            value = records[0]
        elif all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return [python_table(value, file)]
        elif all(isinstance(part, dict) for part in parts) and _is_by_column(value, file, report):
            rows = list(dict.fromkeys(row for part in parts for row in part))
            return [python_table({"": rows} | {name: list(map(part.get, rows)) for name, part in value.items()}, file)]
        else:
            value = [{"id": key, **(row if isinstance(row, dict) else {"label": row})} for key, row in value.items()]
    if not isinstance(value, list) or not value or not all(isinstance(row, dict) for row in value):
        raise InputError(f"{file!r} holds no table. It should be a list with an object for each item or answer.")
    if nested := [name for name, cell in value[0].items() if _are_answers(cell)]:
        with parsing(file, f"items with a list of answers in {nested[0]!r}"):
            value = [row for place, item in enumerate(value) for row in _a_row_per_answer(item, nested[0], place)]
    names = list(dict.fromkeys(name for row in value for name in row))
    check_limit("cells in a table", len(names) * len(value))
    return [python_table({name: [row.get(name) for row in value] for name in names}, file)]


def _are_answers(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and isinstance(cell[0], dict) and bool(named(cell[0], "worker"))


def _a_row_per_answer(item: dict[str, Any], key: str, place: int) -> list[dict[str, Any]]:
    answers, fields = item.pop(key, None) or [{}], item if named(item, "id") else {"item": place, **item}
    return [fields | {f"{key}.{name}" if name in fields else name: it[name] for name in it} for it in answers]


def _is_by_column(value: dict[str, dict[str, Any]], file: str, report: Report) -> bool:
    """Whether objects of objects are keyed by source first, as pandas writes them. Sources are few beside the items."""
    if (given := report.option("transpose", file)) is not None:
        return bool(given)
    inner = set().union(*value.values())
    if (outer_named := any(map(is_known, value))) != any(map(is_known, inner)):
        return outer_named
    if max(len(inner), len(value)) >= 3 * min(len(inner), len(value)):
        return len(inner) > len(value)
    raise ask(
        f"Is {next(iter(value))!r} in {file!r} an item or a source?",
        "transpose",
        {"An item": {file: False}, "A source": {file: True}},
    )


def frame_table(frame: pd.DataFrame, file: str) -> Table:
    """A DataFrame, whose index is a column unless it just counts the rows."""
    columns = [(str(name), cells) for name, cells in frame.items()]
    if not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name is not None:
        levels = enumerate(frame.index.names)
        columns[:0] = [(str(name or ""), frame.index.get_level_values(level).to_series()) for level, name in levels]
    with parsing(file, "a table"):
        return _flat_table(file, [(name, _array(cells)) for name, cells in columns])


def python_table(columns: Mapping[str, Sequence[Any]], file: str) -> Table:
    """Columns of any Python values."""
    with parsing(file, "a table"):
        return _flat_table(file, [(name, _array(cells)) for name, cells in columns.items()])


def _array(cells: Any) -> pa.Array:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):  # The cells are of several types.
        return pa.array([_text(cell) for cell in cells], pa.string())


def _text(cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=str)
    return None if pd.isna(cell) else str(cell).encode(errors="replace").decode()


def _flat_table(file: str, columns: list[tuple[str, pa.Array]]) -> Table:
    flat = [part for name, cells in columns for part in _flattened(name, cells)]
    return Table.of(file, [name.encode(errors="replace").decode() for name, _ in flat], [cells for _, cells in flat])


def _flattened(name: str, cells: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """A column for each field of an object, and for each place in lists of numbers such as embeddings."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        yield from _flattened(name, cells.cast(kind.value_type))
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, cells.flatten(), strict=True):
            yield from _flattened(field.name if name == "data" else f"{name}.{field.name}", part)
    elif width := _vector_length(name, cells):
        matrix = pc.list_flatten(cells).to_numpy(zero_copy_only=False).reshape(-1, width)
        yield from ((f"{name} {place}", pa.array(np.ascontiguousarray(matrix[:, place]))) for place in range(width))
    elif pa.types.is_nested(kind):
        yield name, pa.array([_text(cell) for cell in cells.to_pylist()], pa.string())
    elif pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return
    elif pa.types.is_floating(kind):
        yield name, cells.cast(pa.float64())
    else:
        yield name, cells if pa.types.is_integer(kind) or pa.types.is_timestamp(kind) else cells.cast(pa.large_string())


def _vector_length(name: str, cells: pa.Array) -> int:
    inner = getattr(cells.type, "value_type", None)
    if inner is None or cells.null_count or not (pa.types.is_floating(inner) or pa.types.is_integer(inner)):
        return 0
    if any(named([name], kind) for kind in ("gold", "label")):
        return 0
    lengths = pc.unique(pc.list_value_length(cells)).to_pylist()
    return lengths[0] if len(lengths) == 1 else 0
