"""CSV and its relatives, in any encoding and with any usual separator."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice
from statistics import mode
from typing import Any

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
_UTF8 = ["ascii", "utf-8", "utf-8-sig"]
_ENCODINGS = [*_UTF8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
_HEAD_BYTES = 2**22

csv.field_size_limit(2**31 - 1)


def as_utf8(file: File, report: Report) -> bytes:
    """The text of a file in UTF-8."""
    encoding = _encoding(content := file.content(), file.name, report)
    with parsing(file.name, f"text in {encoding}"):
        is_utf8 = encoding == "ascii" and content.isascii()
        return content if is_utf8 else content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)


def _encoding(content: bytes, file: str, report: Report) -> str:
    if (given := report.option("encoding", file)) is not None:
        return given
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{file!r} is not a text file. If it is, save it as UTF-8 or set encoding.")
    if not found.lower().startswith(("utf", "ascii")):
        report.warn(f"{file!r} was read as {found}, not Unicode. If letters look wrong, set encoding.")
    return found


def read(source: File, report: Report) -> list[Table]:
    """A table whose cells are all text, exactly as written."""
    content, file = as_utf8(source, report), source.name
    parser = _Parser(content, file, report)
    n_lines, batches = content.count(b"\n", parser.start) + (not content.endswith(b"\n")), []
    check_limit("cells in a table", parser.width * n_lines)
    body = memoryview(content)[parser.start :]
    if parser.is_padded:
        with parsing(file, "a table"):
            rows = parser.rows(io.StringIO(str(body, "utf-8"), newline=""))
            csv.writer(tidy := io.StringIO(), delimiter=parser.separator).writerows(rows)
        body = memoryview(tidy.getvalue().encode())
    block = 2**24 if len(body) < 2**26 else max(2**20, 1024 * parser.width)  # Small is quicker, but a row must fit.
    try:
        batches = list(parser.batches(pa.BufferReader(body), block)) if body else []
    finally:  # A stray quote is the likelier cause of an uneven row too.
        if sum(map(len, batches)) < n_lines:
            parser.check_quotes(content)
    if not batches:
        raise InputError(f"{file!r} has column names but no rows of data. Export it again.")
    cells = pa.Table.from_batches(batches).columns
    if "\n" in cells[-1][-1].as_py() and not bytes(body[-200:]).rstrip().endswith(b'"'):
        raise InputError(f"A quote that opens in data row {len(cells[-1]):,} of {file!r} never closes. Correct it.")
    return [parser.table(cells, report)]


def blocks(source: File, report: Report, size: int) -> Iterator[Table]:
    """A file as tables of about ``size`` bytes. There are none unless it is UTF-8 and has no padded cells."""
    file, head = source.name, source.content(_HEAD_BYTES).rpartition(b"\n")[0]
    is_utf8 = head and _encoding(head, file, Report(report.options)).lower() in _UTF8
    if is_utf8 and not (parser := _Parser(head, file, report)).is_padded:
        parser.check_quotes(head)
        with pa.OSFile(str(source.path)) as body:
            body.seek(parser.start)
            for number, batch in enumerate(parser.batches(body, size), start=1):
                report.progress(min(number * size / body.size(), 1), f"Reading {file}")
                yield parser.table(batch.columns, report)


class _Parser:
    """Parses a file as its first rows suggest. The data begins ``start`` bytes in, with ``width`` cells a row."""

    def __init__(self, content: bytes, file: str, report: Report) -> None:
        self.file, self.quotes = file, report.option("quotes", file)
        lines = content[:_HEAD_BYTES].splitlines(keepends=True)[: 10 * HEAD_ROWS]
        text = [line.decode("utf-8-sig", errors="ignore") for line in lines]
        self.separator = separator = _separator("".join(text[:100]), file, report)
        with parsing(file, "a table"):
            reader = self.rows(text)
            rows, ends = zip(*((row, reader.line_num) for row in islice(reader, HEAD_ROWS)), strict=True)
        header = find_header(rows, file, report)
        self.names: list[str] = rows[header - 1] if header else []
        end = ends[header - 1] if header else 0
        below = [row for row in rows[header:] if len(row) > 1 or (len(self.names) < 2 and row)] or [self.names]
        self.start, self.width = sum(map(len, lines[:end])), Counter(map(len, below)).most_common(1)[0][0]
        if len(self.names) == self.width - 1 and below[0][-1]:
            self.names = ["", *self.names]  # R leaves the column of row names out of the header.
        is_spaced = separator != " " and f"{separator} " in text[max(end - 1, 0)]
        self.is_padded = is_spaced and any(f'{separator} "' in line for line in text)
        """Whether a space after each separator hides the quotes around cells from Arrow."""

    def rows(self, lines: Iterable[str]) -> Any:
        quote = None if self.quotes is False else '"'
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, quotechar=quote)

    def check_quotes(self, content: bytes) -> None:
        """Ask where a quote would join lines that are whole rows as they are."""
        width, unclosed = len(self.names) or self.width, rf'(?m)(^|\x{ord(self.separator):02x})"([^"\n]|"")*$'
        if (
            width < 2
            or self.quotes is not None
            or not pc.match_substring_regex(content[self.start :], unclosed).as_py()
        ):
            return
        lines = content[self.start :].splitlines()
        if all(line.count(self.separator.encode()) + 1 == width for line in lines if line.strip()):
            choices = {
                "Part of the text: each line is a row": {self.file: False},
                "They enclose cells": {self.file: True},
            }
            cause = f"Each line of {self.file!r} is a whole row, but a quote in it never closes on its line."
            raise ask(f"{cause} What are its quotes?", "quotes", choices)

    def batches(self, body: pa.NativeFile, size: int) -> Iterator[pa.RecordBatch]:
        names, uneven = [str(place) for place in range(self.width)], []

        def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
            uneven.extend([row] if row.text.replace(self.separator, "").strip(" \t\x1a") else [])
            return "error" if uneven else "skip"

        parse = pyarrow.csv.ParseOptions(delimiter=self.separator, quote_char=self.quotes is not False and '"')
        parse.newlines_in_values = True
        parse.ignore_empty_lines, parse.invalid_row_handler = self.width > 1, on_uneven_row
        read = pyarrow.csv.ReadOptions(column_names=names, block_size=size, use_threads=False)
        convert = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        convert.check_utf8 = isinstance(body, pa.OSFile)  # Text in memory has been decoded already.
        try:
            with parsing(self.file, "a table"):
                yield from filter(len, pyarrow.csv.open_csv(body, read, parse, convert))
        except InputError:
            if not uneven:
                raise
            raise InputError(
                f"Data row {uneven[0].number:,} of {self.file!r} has {counted(uneven[0].actual_columns, 'cell')} where "
                f"the others have {self.width:,}: {listed([uneven[0].text])}. Correct that row, and put quotes around "
                f"text that holds {self.separator!r}. If it is the last row, the file may have been cut short."
            ) from None

    def table(self, cells: list[pa.Array], report: Report) -> Table:
        cells = cells + [pa.nulls(len(cells[0]), pa.string())] * (len(self.names) - self.width)
        names = unescaped(pa.array(self.names, pa.string())).to_pylist() + [""] * (self.width - len(self.names))
        return without_total(Table.of(self.file, names, cells, escaped=True), report)


def _separator(head: str, file: str, report: Report) -> str:
    if (given := report.option("separator", file)) is not None:
        given = {"\\t": "\t", "tab": "\t"}.get(given, given)
        if len(given) != 1 or not given.isascii() or given in '"\r\n':
            raise InputError(f'separator must be one character, such as ";" or "tab", not {given!r}.')
        return given
    if file.lower().endswith((".tsv", ".tab")) and "\t" in head:
        return "\t"
    from clevercsv import Detector

    candidates = [",", ";", "\t", "|", *([" "] if file.lower().endswith((".txt", ".dat")) else [])]
    with parsing(file, "a table"):
        dialect = Detector().detect(head[: 2**14].replace("\0", ""), delimiters=candidates)
    if dialect and dialect.delimiter and _makes_columns(head, dialect.delimiter):
        return dialect.delimiter
    return "\t" if "\t" in head and not file.lower().endswith(".csv") else ","


def _makes_columns(head: str, separator: str) -> bool:
    """Whether it splits the first row, or most rows below a title alike. If not, it is punctuation in one column."""
    widths = [len(row) for row in csv.reader(io.StringIO(head, newline=""), delimiter=separator) if row]
    table = list(dropwhile(lambda width: width == 1, widths))
    return len(table) == len(widths) or table.count(mode(table or [1])) > max(len(table) / 2, table.count(1), 1)
