"""One test of one column of the items, such as ``("likes", ">", 10)``. Rules are made of these."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from wsui.data.dataset import Dataset
from wsui.data.spelling import folded
from wsui.errors import InputError, listed, unknown
from wsui.sources.patterns import Regex, Texts, Words

TEXT, WORD_COUNT = "text", "word count"
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
TESTS = ("contains", "matches", "==", *COMPARISONS, "empty")
_OTHER_NAMES = {"!=": "not ==", "=": "==", "in": "==", "not in": "not =="}


@dataclass(frozen=True)
class Condition:
    """A ``test`` of a ``column``. The ``value`` is words or values, a pattern, or a number or date to compare with.

    >>> print(Condition.read(("author", "not contains", ["bot", "promo"])))
    not author contains "bot", "promo"
    """

    column: str
    test: str
    value: tuple[str, ...] | str | float
    negated: bool = False

    @classmethod
    def read(cls, given: Any) -> "Condition":
        """Check a (column, test, value), whose test may start with "not "."""
        if not (is_condition(given) and len(given) in (2, 3) and isinstance(given[1], str)):
            raise InputError(f"A condition is (column, test, value), such as ('likes', '>', 10), not {given!r}.")
        column, named, value = (*given, "")[:3]
        named = _OTHER_NAMES.get(named, named)
        if (test := named.removeprefix("not ")) not in TESTS:
            raise unknown("test", test, TESTS)
        return cls(column, test, _checked_value(test, value), test != named)

    def written(self) -> tuple[str, str, Any]:
        """The reverse of ``read``."""
        return self.column, "not " * self.negated + self.test, self.value

    def __str__(self) -> str:
        values = self.value if isinstance(self.value, tuple) else [self.value] * (self.test != "empty")
        shown = ", ".join(f'"{value}"' if isinstance(value, str) else f"{value:.12g}" for value in values)
        test = {"==": "is", "empty": "is empty"}.get(self.test, self.test)
        return f"{'not ' * self.negated}{self.column} {test} {shown}".strip()

    @property
    def pattern(self) -> Words | Regex | None:
        """What the condition looks for in a text, if it does."""
        if self.test == "matches":
            return Regex(str(self.value))
        return Words(self.value) if self.test == "contains" and isinstance(self.value, tuple) else None

    def holds(self, data: Dataset) -> np.ndarray:
        """Per item, whether the condition is met. An empty cell fails each test but "empty"."""
        if pattern := self.pattern:
            return pattern.found_in(texts_of(data, self.column)) != self.negated
        cells = column_of(data, self.column)
        if self.test in COMPARISONS:
            return self._compared(cells) != self.negated
        wanted = {folded(value) for value in self.value} if isinstance(self.value, tuple) else {""}
        codes, distinct = pd.factorize(cells)
        return (
            np.array([*(folded(cell) in wanted for cell in distinct.to_numpy()), "" in wanted])[codes] != self.negated
        )

    def _compared(self, cells: pd.Series) -> np.ndarray:
        bound: Any = self.value
        if isinstance(bound, str):
            cells, bound = _dates(cells), _dates(bound)
        elif not pd.api.types.is_numeric_dtype(cells):
            cells = pd.to_numeric(cells, errors="coerce")
        return COMPARISONS[self.test](cells, bound).to_numpy(bool, na_value=False)


def is_condition(given: object) -> bool:
    """Whether this is one condition, and not a list of them."""
    return isinstance(given, list | tuple) and len(given) > 0 and isinstance(given[0], str)


def column_names(data: Dataset) -> list[str]:
    """What a condition can test: the text and its length, the table's other columns, the features and the id."""
    text, image = [TEXT, WORD_COUNT] * (data.texts is not None), ["image"] * (data.image_paths is not None)
    others = [] if data.columns is None else list(data.columns)
    return list(dict.fromkeys([*text, *others, *data.feature_names, *image, "id"]))


def column_of(data: Dataset, name: str) -> pd.Series:
    """The cells of one of ``column_names``."""
    if name == TEXT and data.texts is not None:
        return pd.Series(data.texts, dtype=object)
    if data.columns is not None and name in data.columns:
        return data.columns[name]
    if name == WORD_COUNT and data.texts is not None:
        return data.memo("word counts", lambda: _word_counts(texts_of(data, TEXT)))
    if data.features is not None and name in data.feature_names:
        return pd.Series(data.features[:, data.feature_names.index(name)])
    if name not in column_names(data):
        raise unknown("column", name, column_names(data))
    return pd.Series(data.ids if name == "id" else data.image_paths)


def texts_of(data: Dataset, name: str = TEXT) -> Texts:
    """A column, ready to be searched."""
    if name == TEXT and (texts := data.texts) is not None:
        return data.memo(("searched", name), lambda: Texts(texts))
    return data.memo(("searched", name), lambda: Texts(column_of(data, name).astype("str").fillna("").tolist()))


def _word_counts(texts: Texts) -> pd.Series:
    trimmed = pc.ascii_trim_whitespace(texts.all)
    counts = pc.list_value_length(pc.ascii_split_whitespace(trimmed)).to_numpy()
    return pd.Series(np.where(pc.binary_length(trimmed).to_numpy() > 0, counts, 0))


def _dates(cells: Any) -> Any:
    return pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)


def _checked_value(test: str, value: Any) -> tuple[str, ...] | str | float:
    if test == "empty":
        return ""
    if test == "matches":
        if not isinstance(value, str) or not value:
            raise InputError("Give the pattern as text.")
        return Regex(value).pattern
    if test in COMPARISONS:
        if isinstance(value, str | Real) and np.isfinite(number := float(pd.to_numeric(value, errors="coerce"))):
            return number
        if pd.isna(_dates(str(value))):
            raise InputError(f"Compare with a number, or a date such as 2024-12-31, and not with {listed([value])}.")
        return str(value)
    many = isinstance(value, Sequence | set | np.ndarray | pd.Series) and not isinstance(value, str)
    if not (values := tuple(dict.fromkeys(filter(None, (str(one).strip() for one in (value if many else [value])))))):
        raise InputError("Give at least one word or value to look for.")
    return values
