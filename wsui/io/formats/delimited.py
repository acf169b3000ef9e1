"""CSV and its relatives, in any encoding and with any usual separator."""

import codecs
import csv
import io
from collections import Counter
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


def read(source: File, report: Report) -> list[Table]:
    """A table whose cells are all text, exactly as written."""
    content, file = as_utf8(source, report), source.name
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
    line_ends = content.count(b"\n")
    check_limit("cells in a table", width * line_ends)
    body = memoryview(content)[sum(map(len, lines[:names_end])) :]
    if (
        separator != " "
        and any(f'{separator} "' in line for line in text)
        and f"{separator} " in text[max(names_end - 1, 0)]
    ):
        body = _without_padding(body, separator, file)
    try:
        cells = _parse(body, separator, width, quotes is not False, file)
    except InputError:
        if quotes is None:
            _check_quotes(content, separator, len(names) or width, file)
        raise
    fewer_rows = len(cells[0]) + names_end < line_ends + (not content.endswith(b"\n"))
    if quotes is None and fewer_rows and any(pc.any(pc.match_substring(part, "\n")).as_py() for part in cells):
        _check_quotes(content, separator, len(names) or width, file)
    if len(names) == width - 1 and below[0][-1]:
        names = ["", *names]  # R leaves the column of row names out of the header.
    cells += [pa.nulls(len(cells[0]), pa.string())] * (len(names) - width)
    names = unescaped(pa.array(names, pa.string())).to_pylist() + [""] * (width - len(names))
    return [without_total(Table.of(file, names, cells, escaped=True), report)]


def _check_quotes(content: bytes, separator: str, width: int, file: str) -> None:
    """Quotes joined several lines into a row. Ask whether they are just text, if the lines are whole rows as it is."""
    counts = [line.count(separator.encode()) + 1 for line in content.splitlines() if line.strip()]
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


def _parse(body: memoryview, separator: str, width: int, quotes: bool, file: str) -> list[pa.ChunkedArray]:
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
                    quote_char='"' if quotes else False,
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
