"""CSV and its relatives, in any encoding and with any usual separator."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import chardet
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wsui.data.limits import check_limit
from wsui.errors import InputError, counted, listed
from wsui.io.access import parsing
from wsui.io.formats.header import HEAD_ROWS, find_header, without_total
from wsui.io.options import ask
from wsui.io.reading import File, Report
from wsui.io.table import Table
from wsui.io.writing import unescaped

SUFFIXES = (".csv", ".tsv", ".tab")
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_LEGACY = ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]
_HEAD_BYTES = 2**22
_SAMPLE_CHARACTERS = 2**14

csv.field_size_limit(2**31 - 1)


def as_utf8(file: File, report: Report) -> bytes:
    """The text of a file in UTF-8."""
    content, encoding = file.content(), report.option("encoding", file.name)
    with parsing(file.name, f"text in {encoding}" if encoding else "text"):
        if encoding is None:
            found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_UNICODE + _LEGACY)
            if (encoding := found["encoding"]) is None:
                raise InputError(f"{file.name!r} is not a text file. If it is, save it as UTF-8 or set encoding.")
            if not encoding.lower().startswith(("utf", "ascii")):
                report.warn(f"{file.name!r} was read as {encoding}, not Unicode. If letters look wrong, set encoding.")
        if encoding == "ascii" and content.isascii():
            return content
        return content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)


@dataclass(frozen=True)
class _Layout:
    """What the first rows show. The data begins ``start`` bytes or ``skipped`` lines in, with ``width`` cells a row."""

    separator: str
    names: list[str]
    start: int
    skipped: int
    width: int
    is_padded: bool

    def table(self, file: str, cells: list[pa.Array], report: Report) -> Table:
        cells = cells + [pa.nulls(len(cells[0]), pa.string())] * (len(self.names) - self.width)
        names = unescaped(pa.array(self.names, pa.string())).to_pylist() + [""] * (self.width - len(self.names))
        return without_total(Table.of(file, names, cells, escaped=True), report)


def read(source: File, report: Report) -> list[Table]:
    """A table whose cells are all text, exactly as written."""
    content, file = as_utf8(source, report), source.name
    quotes, layout = report.option("quotes", file), _layout(content, file, report)
    line_ends = content.count(b"\n")
    check_limit("cells in a table", layout.width * line_ends)
    body = memoryview(content)[layout.start :]
    if layout.is_padded:
        body = _without_padding(body, layout.separator, file)
    try:
        cells = _parse(body, layout, quotes is not False, file)
    except InputError:
        if quotes is None:
            _check_quotes(content, layout, file)
        raise
    fewer_rows = len(cells[0]) + layout.skipped < line_ends + (not content.endswith(b"\n"))
    if quotes is None and fewer_rows and _have_line_breaks(cells):
        _check_quotes(content, layout, file)
    return [layout.table(file, cells, report)]


def blocks(source: File, report: Report, size: int) -> Iterator[Table]:
    """A file as tables of about ``size`` bytes. There are none unless it is UTF-8 and has no padded cells."""
    file, head, quotes = source.name, source.content(_HEAD_BYTES), report.option("quotes", source.name)
    head = head[: head.rfind(b"\n") + 1]
    if not head or report.option("encoding", file) or b"\0" in head or head.decode(errors="ignore").encode() != head:
        return
    layout = _layout(head.removeprefix(codecs.BOM_UTF8), file, report)
    if layout.is_padded:
        return
    with _csv_options(layout, size, quotes is not False, file) as options, pa.OSFile(str(source.path)) as body:
        body.seek(layout.start + len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8))
        for number, batch in enumerate(pyarrow.csv.open_csv(body, *options), start=1):
            batch.validate(full=True)
            if quotes is None and _have_line_breaks(batch.columns):
                _check_quotes(head, layout, file)
            report.progress(min(number * size / body.size(), 1), f"Reading {file}")
            if len(batch):
                yield layout.table(file, batch.columns, report)


def _layout(content: bytes, file: str, report: Report) -> _Layout:
    quotes = report.option("quotes", file)
    lines = content[:_HEAD_BYTES].splitlines(keepends=True)[: 10 * HEAD_ROWS]
    text = [line.decode(errors="ignore") for line in lines]
    separator = _separator("".join(text), file, report)
    with parsing(file, "a table"):
        parser = csv.reader(
            text, delimiter=separator, skipinitialspace=True, quotechar=None if quotes is False else '"'
        )
        head = [(row, parser.line_num) for row in islice(parser, HEAD_ROWS)]
    rows = [row for row, _ in head]
    header = find_header(rows, file, report)
    names, names_end = head[header - 1] if header else ([], 0)
    below = [row for row in rows[header:] if len(row) > 1 or (len(names) < 2 and row)]
    if not any(rows[header:]):
        raise InputError(f"{file!r} has column names but no rows of data. Export it again.")
    width = Counter(map(len, below or [names])).most_common(1)[0][0]
    if len(names) == width - 1 and below[0][-1]:
        names = ["", *names]  # R leaves the column of row names out of the header.
    spaced = separator != " " and f"{separator} " in text[max(names_end - 1, 0)]
    is_padded = spaced and any(f'{separator} "' in line for line in text)
    return _Layout(separator, names, sum(map(len, lines[:names_end])), names_end, width, is_padded)


def _have_line_breaks(cells: list[pa.Array]) -> bool:
    return any(pc.any(pc.match_substring(part, "\n")).as_py() for part in cells)


def _check_quotes(content: bytes, layout: _Layout, file: str) -> None:
    """Quotes joined several lines into a row. Ask whether they are just text, if the lines are whole rows as it is."""
    width = len(layout.names) or layout.width
    counts = [line.count(layout.separator.encode()) + 1 for line in content.splitlines() if line.strip()]
    if width > 1 and b'"' in content and set(counts[counts.index(width) if width in counts else 0 :]) == {width}:
        raise ask(
            f"Each line of {file!r} is a whole row, but a quote in it never closes on its line. What are its quotes?",
            "quotes",
            {"Part of the text: each line is a row": {file: False}, "They enclose cells": {file: True}},
        )


def _separator(head: str, file: str, report: Report) -> str:
    given = report.option("separator", file)
    if given is not None:
        given = {"\\t": "\t", "tab": "\t"}.get(given, given)
        if len(given) != 1 or not given.isascii() or given in '"\r\n':
            raise InputError(f'separator must be one character, such as ";" or "tab", not {given!r}.')
        return given
    if file.lower().endswith((".tsv", ".tab")) and "\t" in head:
        return "\t"
    from clevercsv import Detector

    candidates = [",", ";", "\t", "|", *([" "] if file.lower().endswith((".txt", ".dat")) else [])]
    with parsing(file, "a table"):
        dialect = Detector().detect(head[:_SAMPLE_CHARACTERS].replace("\0", ""), delimiters=candidates)
    return (dialect and dialect.delimiter) or ("\t" if "\t" in head else ",")


def _without_padding(body: memoryview, separator: str, file: str) -> memoryview:
    """The rows without a space after each separator, which would hide the quotes around a cell."""
    tidy = io.StringIO()
    with parsing(file, "a table"):
        rows = csv.reader(io.StringIO(str(body, "utf-8"), newline=""), delimiter=separator, skipinitialspace=True)
        csv.writer(tidy, delimiter=separator).writerows(rows)
    return memoryview(tidy.getvalue().encode())


def _parse(body: memoryview, layout: _Layout, quotes: bool, file: str) -> list[pa.ChunkedArray]:
    block = 2**24 if len(body) < 2**26 else max(2**20, 1024 * layout.width)  # Small is quicker, but a row must fit.
    with _csv_options(layout, block, quotes, file) as options:
        cells = pyarrow.csv.read_csv(pa.BufferReader(body), *options).columns
    if len(cells[-1]) and "\n" in cells[-1][-1].as_py() and not bytes(body[-200:]).rstrip().endswith(b'"'):
        raise InputError(f"A quote that opens in data row {len(cells[-1]):,} of {file!r} never closes. Correct it.")
    return cells


@contextmanager
def _csv_options(layout: _Layout, block: int, quotes: bool, file: str) -> Iterator[tuple]:
    """The options of Arrow's readers, whose failures within the context are refused in plain words."""
    separator, width, uneven = layout.separator, layout.width, []

    def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip(" \t\x1a"):
            return "skip"
        uneven.append(row)
        return "error"

    names = [str(place) for place in range(width)]
    with parsing(file, "a table"):
        try:
            yield (
                pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    quote_char='"' if quotes else False,
                    newlines_in_values=True,
                    ignore_empty_lines=width > 1,
                    invalid_row_handler=on_uneven_row,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            if not uneven:
                raise
            raise InputError(
                f"Data row {uneven[0].number:,} of {file!r} has {counted(uneven[0].actual_columns, 'cell')} where the "
                f"others have {width:,}: {listed([uneven[0].text])}. Correct that row, and put quotes around text "
                f"that holds {separator!r}. If it is the last row, the file may have been cut short."
            ) from None
