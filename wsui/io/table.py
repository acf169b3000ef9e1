"""A table as it lies in a file, before its columns have roles. Nothing is converted until it is asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wsui.data.ids import IMAGE_NAME
from wsui.data.table_form import id_type_of
from wsui.errors import InputError, listed
from wsui.io.options import ask
from wsui.io.writing import unescaped

_SPACE = " \t\r\n\0\u00a0\u2007\u202f\u3000\ufeff\u200b"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NO_NUMBER = r"(?i)^(|-|\?|na|n/a|nan|null|none|[+-]?inf(inity)?|#.*)$"
_AS_PEOPLE_WRITE_NUMBERS = r"^'?[+\-−]?([\d.,]|\d[\pZ]\d)*\d([eE][+-]?\d+)? ?%?$"
_FRACTION = r"^[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?$"
_PROSE = r"\pL\S* \S+ |[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{8}"
_SAMPLE = 4000
_STRINGS = pd.StringDtype("pyarrow", np.nan)


@dataclass(frozen=True, eq=False)
class Column:
    """Named cells of text or numbers. ``escaped`` text may have an apostrophe that keeps it from being a formula."""

    name: str
    cells: pa.Array | pa.ChunkedArray
    escaped: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, pa.Array]:
        encoded = pc.dictionary_encode(self.cells, null_encoding="encode")
        encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
        written = encoded.dictionary
        if pa.types.is_floating(written.type):
            written = pc.if_else(pc.is_nan(written), None, written)
        written = written.cast(pa.large_string()).fill_null("")
        clean = pc.utf8_trim(unescaped(written) if self.escaped else written, _SPACE)
        codes, blank = encoded.indices.to_numpy(), pc.equal(clean, "")
        if not pc.any(blank).as_py() and clean.equals(written):
            return codes, clean
        again = pc.dictionary_encode(pc.if_else(blank, None, clean))
        return again.indices.fill_null(-1).to_numpy()[codes], again.dictionary

    @property
    def codes(self) -> np.ndarray:
        """For each row, the position of its value in ``values``, or -1 where the cell is empty."""
        return self._encoded[0]

    @cached_property
    def values(self) -> pd.Index:
        """The distinct values, trimmed, in order of first appearance."""
        return pd.Index(pd.arrays.ArrowStringArray(self._encoded[1], dtype=_STRINGS))

    @cached_property
    def counts(self) -> np.ndarray:
        """How many cells hold each of the values."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    @property
    def filled(self) -> int:
        return int(self.counts.sum())

    @property
    def id_type(self) -> str:
        """The pandas type of the cells as ids. Those of a text file are taken for numbers, where they all are."""
        return "int64" if self.escaped else id_type_of(self.cells[:1].to_pandas())

    @property
    def is_empty(self) -> bool:
        return not self.sample.filled and not self.filled

    @property
    def is_unique(self) -> bool:
        """Whether no value occurs twice."""
        return len(self.sample.values) == self.sample.filled > 0 and len(self.values) == self.filled

    @property
    def is_numeric(self) -> bool:
        return self.sample.share(_AS_PEOPLE_WRITE_NUMBERS) > 0.6

    @property
    def is_fractional(self) -> bool:
        return self.sample.share(_FRACTION) > 0.4

    @property
    def is_prose(self) -> bool:
        return self.sample.share(_PROSE) > 0.5

    @property
    def is_quantity(self) -> bool:
        """Whether it holds numbers, and no codes such as 007."""
        return self.is_numeric and not self.sample.share(r"^0\d")

    @property
    def names_images(self) -> bool:
        return self.sample.share(IMAGE_NAME) > 0.5

    @property
    def repeats(self) -> bool:
        """Whether a good part of the cells repeat an earlier one."""
        return len(self.values) <= 0.75 * self.filled

    def follows(self, key: Column) -> bool:
        """Whether rows that agree in another column agree in this one, where it is filled."""
        filled = self.codes >= 0
        value = np.empty(len(key.values) + 1, self.codes.dtype)
        value[key.codes[filled]] = self.codes[filled]
        return bool((value[key.codes[filled]] == self.codes[filled]).all())

    @cached_property
    def sample(self) -> Column:
        """A few thousand rows from all over the column, which is enough to tell what it holds."""
        if len(self) <= _SAMPLE:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), _SAMPLE, replace=False)))

    def take(self, rows: np.ndarray) -> Column:
        return Column(self.name, self.cells.take(rows), self.escaped)

    def strings(self) -> np.ndarray:
        """The trimmed cells, with "" where empty."""
        return np.append(self.values.to_numpy(object), "")[self.codes]

    def coded(self, numbers: Mapping[str, int]) -> np.ndarray:
        """The number of each cell's value, or -1."""
        return np.array([*(numbers.get(value, -1) for value in self.values.tolist()), -1], np.int16)[self.codes]

    def matches(self, pattern: str) -> np.ndarray:
        """For each row, whether a regular expression is found in it."""
        return np.append(self.values.str.contains(pattern, case=False), False)[self.codes]

    def share(self, pattern: str) -> float:
        """The share of the distinct values in which a regular expression is found."""
        return pc.mean(pc.match_substring_regex(self._encoded[1], pattern, ignore_case=True)).as_py() or 0.0

    def numbers(self, file: str, decimal: str | None) -> np.ndarray:
        """The cells as numbers, NaN where there is none. Reads decimal commas and drops a per cent sign."""
        if pa.types.is_floating(self.cells.type) or pa.types.is_integer(self.cells.type):
            return np.asarray(self.cells.to_numpy(zero_copy_only=False), float)
        text = pc.utf8_rtrim(pc.utf8_trim(self.cells.cast(pa.string()).fill_null(""), _SPACE + "'"), "%" + _SPACE)
        if not pc.all(pc.string_is_ascii(text)).as_py():
            text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
        if pc.any(pc.match_substring(text, " ")).as_py():
            text = pc.replace_substring_regex(text, r"(\d) (\d{3})", r"\1\2")
        if decimal == "," or pc.any(pc.match_substring(text, ",")).as_py():
            if (decimal or self._decimal_mark(text, file)) == ",":
                text = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
            text = pc.replace_substring(text, ",", "")
        is_number = pc.match_substring_regex(text, _NUMBER)
        others = text.filter(pc.invert(is_number))
        if len(odd := others.filter(pc.invert(pc.match_substring_regex(others, _NO_NUMBER)))):
            raise InputError(
                f"Column {self.name!r} of {file!r} should hold numbers, but holds {listed([odd[0]])}. "
                "Correct that cell, or give the column another role."
            )
        return pc.if_else(is_number, text, "nan").cast(pa.float64()).to_numpy(zero_copy_only=False)

    def _decimal_mark(self, text: pa.Array, file: str) -> str:
        def found(pattern: str) -> bool:
            return pc.any(pc.match_substring_regex(text, pattern)).as_py()

        point = found(r",.*[.,]|\.(\d{1,2}|\d{4,})$|^[+-]?0\.")
        comma = found(r"\..*,|,(\d{1,2}|\d{4,})($|[eE])|^[+-]?(0|\d{4,}),")
        if point != comma:
            return "," if comma else "."
        example = text.filter(pc.match_substring(text, ","))[0].as_py()
        raise ask(
            f"What is the comma in {example!r}, in column {self.name!r} of {file!r}?",
            "decimal",
            {"A decimal comma": ",", "It separates thousands": "."},
        )


@dataclass(frozen=True, eq=False)
class Matrix(Column):
    """Labels in several columns, as an array holds them. ``places`` has each cell's row and column if it is sparse."""

    shape: tuple[int, int] = (0, 0)
    places: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with different names and a row for each item or answer, and what the file's format says about them."""

    file: str
    columns: dict[str, Column]
    size: int
    unnamed: frozenset[str] = frozenset()
    """The columns whose name was made up."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The roles that the format fixes."""
    holds: str | None = None
    """One of ``PARTS``, where the format or the user fixes it."""
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    """What needs no reading: "soft" votes, "features", "images" and "image_paths"."""
    names: Mapping[str, list[str]] = field(default_factory=dict)
    """The file's own lists of "class names", "source names" and "feature names"."""
    numbered: bool = False
    """Whether labels are class numbers, as in arrays, and not names."""
    coding: str | None = None
    split: int | None = None
    from_wsui: bool = False
    folder: Path | None = None
    """From where its image paths are seen."""

    @classmethod
    def of(cls, file: str, names: Sequence[str], cells: Sequence[pa.Array], escaped: bool = False) -> Table:
        """Trim the names, number the columns that have none, and drop those that have no cells either."""
        columns, unnamed = {}, set()
        for place, (written, content) in enumerate(zip(names, cells, strict=True), start=1):
            name = written.strip(_SPACE)
            column = Column(name or f"column {place}", content, escaped)
            if not name and column.is_empty:
                continue
            if column.name in columns:
                raise InputError(f"{file!r} has two columns named {listed([name])}. Give each its own name.")
            if not name:
                unnamed.add(column.name)
            columns[column.name] = column
        size = len(next(iter(columns.values()), ()))
        if not size:
            raise InputError(f"{file!r} has no rows of data. It needs a row of column names, and rows below it.")
        return cls(file, columns, size, frozenset(unnamed))

    def __len__(self) -> int:
        return self.size

    @property
    def stem(self) -> str:
        """The file's name without its suffix."""
        return self.file.removesuffix(Path(self.file).suffix)

    @property
    def n_sources(self) -> int:
        """How many sources an array of votes has, if there is one."""
        return getattr(self.arrays.get("soft", self.columns.get("vote")), "shape", (0, 0))[1]

    def take(self, rows: np.ndarray) -> Table:
        return replace(self, columns={name: column.take(rows) for name, column in self.columns.items()}, size=len(rows))

    def without_empty_rows(self) -> Table:
        empty = np.arange(len(self))
        for column in self.columns.values():
            empty = empty[(column if len(empty) == len(self) else column.take(empty)).codes < 0]
            if not len(empty):
                return self
        if len(empty) == len(self):
            raise InputError(f"{self.file!r} has no rows of data. Export it again.")
        return self.take(np.delete(np.arange(len(self)), empty))

    def frame(self) -> pd.DataFrame:
        """The cells as trimmed strings."""
        return pd.DataFrame({name: column.strings() for name, column in self.columns.items()}, dtype="str")

    def head(self) -> dict[str, list]:
        """The first cells of each column, to show."""
        return {name: column.cells[:8].to_pylist() for name, column in self.columns.items()}
