"""CSV and its relatives, in any encoding and with any usual separator."""

import codecs
import csv
import io
from collections import Counter
from itertools import islice

import chardet
import pyarrow as pa
import pyarrow.csv

from wsui.data.limits import check_limit
from wsui.errors import InputError, counted, listed
from wsui.io.access import parsing
from wsui.io.header import HEAD_ROWS, find_header
from wsui.io.reading import Reading
from wsui.io.table import Table
from wsui.io.writing import unescaped

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_LEGACY = ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]
_HEAD_BYTES = 2**22
_SAMPLE_CHARACTERS = 2**14

csv.field_size_limit(2**31 - 1)


def as_utf8(content: bytes, file: str, reading: Reading) -> bytes:
    """The text of a file in UTF-8."""
    encoding = reading.option("encoding", file)
    with parsing(file, f"text in {encoding}" if encoding else "text"):
        if encoding is None:
            found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_UNICODE + _LEGACY)
            if found["encoding"] is None:
                raise InputError(f"{file!r} is not a text file. If it is, save it as UTF-8 or set encoding.")
            encoding = found["encoding"]
            if not encoding.lower().startswith(("utf", "ascii")):
                reading.warn(
                    f"{file!r} is not Unicode, and was read as {encoding}. If letters look wrong, set encoding."
                )
        return (
            content
            if content.isascii() and encoding == "ascii"
            else content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        )


def read_delimited(content: bytes, file: str, reading: Reading) -> Table:
    """A table whose cells are all text, exactly as written."""
    content = as_utf8(content, file, reading)
    lines = content[:_HEAD_BYTES].splitlines(keepends=True)[: 10 * HEAD_ROWS]
    text = [line.decode(errors="ignore") for line in lines]
    separator = _separator("".join(text), file, reading)
    with parsing(file, "a table"):
        parser = csv.reader(text, delimiter=separator, skipinitialspace=True)
        head = [(row, parser.line_num) for row in islice(parser, HEAD_ROWS)]
    rows = [row for row, _ in head]
    header = find_header(rows, file, reading)
    names, names_end = head[header - 1] if header else ([], 0)
    below = [row for row in rows[header:] if len(row) > 1 or (len(names) < 2 and row)]
    if not any(rows[header:]):
        raise InputError(f"{file!r} has column names but no rows of data. Export it again.")
    width = Counter(map(len, below or [names])).most_common(1)[0][0]
    check_limit("cells in a table", width * content.count(b"\n"))
    body = memoryview(content)[sum(map(len, lines[:names_end])) :]
    if (
        separator != " "
        and any(f'{separator} "' in line for line in text)
        and f"{separator} " in text[max(names_end - 1, 0)]
    ):
        body = _without_padding(body, separator, file)
    cells = _parse(body, separator, width, file)
    if len(names) == width - 1 and below[0][-1]:
        names = ["", *names]  # R leaves the column of row names out of the header.
    cells += [pa.nulls(len(cells[0]), pa.string())] * (len(names) - width)
    names = unescaped(pa.array(names, pa.string())).to_pylist() + [""] * (width - len(names))
    return Table.of(file, names, cells, escaped=True)


def _separator(head: str, file: str, reading: Reading) -> str:
    given = reading.option("separator", file)
    if given is not None:
        given = {"\\t": "\t", "tab": "\t"}.get(given, given)
        if len(given) != 1 or not given.isascii() or given in '"\r\n':
            raise InputError(f'separator must be one character, such as ";" or "tab", not {given!r}.')
        return given
    from clevercsv import Detector

    candidates = [",", ";", "\t", "|", *([" "] if file.lower().endswith((".txt", ".dat")) else [])]
    with parsing(file, "a table"):
        dialect = Detector().detect(head[:_SAMPLE_CHARACTERS].replace("\0", ""), delimiters=candidates)
    return (dialect and dialect.delimiter) or ","


def _without_padding(body: memoryview, separator: str, file: str) -> memoryview:
    """The rows without a space after each separator, which would hide the quotes around a cell."""
    tidy = io.StringIO()
    with parsing(file, "a table"):
        rows = csv.reader(io.StringIO(str(body, "utf-8"), newline=""), delimiter=separator, skipinitialspace=True)
        csv.writer(tidy, delimiter=separator).writerows(rows)
    return memoryview(tidy.getvalue().encode())


def _parse(body: memoryview, separator: str, width: int, file: str) -> list[pa.ChunkedArray]:
    uneven = []

    def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip(" \t\x1a"):
            return "skip"
        uneven.append(row)
        return "error"

    names = [str(place) for place in range(width)]
    block = 2**24 if len(body) < 2**26 else max(2**20, 1024 * width)  # Small is quicker, but a row must fit.
    with parsing(file, "a table"):
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(body),
                pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    ignore_empty_lines=width > 1,
                    invalid_row_handler=on_uneven_row,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            ).columns
        except pa.ArrowInvalid:
            if not uneven:
                raise
            raise InputError(
                f"Data row {uneven[0].number:,} of {file!r} has {counted(uneven[0].actual_columns, 'cell')} where the "
                f"others have {width:,}: {listed([uneven[0].text])}. Correct that row, and put quotes around text "
                f"that holds {separator!r}. If it is the last row, the file may have been cut short."
            ) from None
    if len(cells[-1]) and "\n" in cells[-1][-1].as_py() and not bytes(body[-200:]).rstrip().endswith(b'"'):
        raise InputError(f"A quote that opens in data row {len(cells[-1]):,} of {file!r} never closes. Correct it.")
    return cells
