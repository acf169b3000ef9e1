"""Reads a large table a block of rows at a time, all under the reading that its first rows settle."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from wsui.data.dataset import Dataset
from wsui.io.build.dataset import build
from wsui.io.formats import delimited, read_tables, records
from wsui.io.loading import read_dataset
from wsui.io.reading import File, Report
from wsui.io.suggest import suggest
from wsui.io.suggest.classes import with_classes
from wsui.io.table import Table

BLOCK_BYTES = 2**22
"""About how much of a file is in a block. A file of a sixteenth of that is small even unpacked, and is read whole."""


def read_blocks(path: str | Path, report: Report) -> Iterator[Dataset]:
    """The items of a file or folder, in order. Only CSV and Parquet with a row per item come in several parts."""
    file = File(Path(path).name, Path(path).expanduser())
    tables = _tables(file, report)
    first = next(tables, None)
    if first is not None and read_tables(first, report) == [first]:
        (reading,) = suggest([first], False, report)
        if reading.layout == "wide" and not reading.columns(first, "image"):
            data = build([first], [reading], [], report)
            yield data
            # Whether classes are numbered from 0 or from 1 must not be guessed anew.
            report.options = replace(report.options, merge={**data.form.spellings, **report.options.merge})
            start = len(data)
            for table in tables:
                table = replace(table, columns={name: table.columns[name] for name in reading.roles})
                data = build([table], with_classes([table], [reading], report), [], report)
                numbers = pd.RangeIndex(start, start := start + len(data))
                yield data if data.has_ids else replace(data, ids=numbers.astype(str))
            return
    yield read_dataset(path, report)


def _tables(file: File, report: Report) -> Iterator[Table]:
    if not file.path.is_file() or file.path.stat().st_size <= BLOCK_BYTES / 16:
        return iter(())
    if file.suffix in records.PARQUET_SUFFIXES:
        return records.parquet_blocks(file, report, BLOCK_BYTES // 2)
    return delimited.blocks(file, report, BLOCK_BYTES) if file.suffix in delimited.SUFFIXES else iter(())
