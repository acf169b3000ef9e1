"""The values that votes and labels are written in. Spellings of one value become one word."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wsui.data.limits import LIMITS, check_limit
from wsui.data.spelling import folded
from wsui.errors import InputError, listed
from wsui.io.table import Column

_WHOLE = re.compile(r"-?[0-9]{1,18}")
_SPELLINGS_PER_CLASS = 8

SPREADSHEET_ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
NO_VOTE = frozenset({"-1", "abstain", "nan", *SPREADSHEET_ERRORS})
"""Words that as a rule stand for no vote, and so say nothing of what a column holds."""


def is_whole(word: str) -> bool:
    """Whether a folded value is a whole number."""
    return bool(_WHOLE.fullmatch(word))


def natural(name: str) -> tuple[int, list[Any], str]:
    """A sort key that puts -1 before 2, 2 before 10 and "w2" before "w10"."""
    if is_whole(name):
        return 0, [int(name)], name
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def several_labels(where: str, example: object) -> InputError:
    """The refusal of multi-label and span annotations."""
    return InputError(
        f"{where} holds several labels or spans for one item, such as {listed([example])}. wsui takes one class per "
        "item: make a yes/no dataset for each label."
    )


class Vocabulary:
    """The words of every vote and label in a reading, numbered as they are met."""

    def __init__(self, abstain: Iterable[object], merge: Mapping[str, str]) -> None:
        self.words: list[str] = []
        self._numbers: dict[str, int] = {"": -1} | {folded(value): -1 for value in abstain}
        self._merge = {folded(value): str(target) for value, target in merge.items()}
        self._spellings: list[Counter[str]] = []

    def encode(self, column: Column, file: str) -> np.ndarray:
        """The number of each cell's word, or -1 where it is empty or stands for no answer."""
        where = f"{column.name!r} in {file!r}"
        advice = f"{where} looks like ids, free text or measurements, not classes. Give it another role."
        if len(column.values) > _SPELLINGS_PER_CLASS * LIMITS["classes"]:
            check_limit("classes", len(column.values), advice)
        uses = np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:].tolist()
        numbers = [self._add(_unwrapped(value, where), count) for value, count in zip(column.values, uses, strict=True)]
        check_limit("classes", len(self.words) - ("-1" in self._numbers), advice)
        return np.array([*numbers, -1], np.int16)[column.codes]

    def name(self, word: str) -> str:
        """A word's commonest spelling, but "1" for "1.0"."""
        if self._numbers.get(word, -1) < 0:
            return word
        uses = self._spellings[self._numbers[word]]
        spelling = max(uses, key=lambda written: (uses[written], written))
        return word if is_whole(word) and re.search(r"\d[.,eE]", spelling) else unicodedata.normalize("NFC", spelling)

    def uses(self, word: str) -> int:
        return self._spellings[self._numbers[word]].total()

    def _add(self, spelling: str, uses: int) -> int:
        spelling = self._merge.get(folded(spelling), spelling)
        word = folded(spelling)
        if word not in self._numbers:
            self._numbers[word] = len(self.words)
            self.words.append(word)
            self._spellings.append(Counter())
        if (number := self._numbers[word]) >= 0:
            self._spellings[number][spelling] += uses
        return number


def _unwrapped(value: str, where: str) -> str:
    """The one label in a cell such as {"choices": ["spam"]}, which is how annotation tools export answers."""
    if not value.startswith(("[", "{")):
        return value
    try:
        labels = _leaves(json.loads(value if '"' in value else value.replace("'", '"')))
    except (ValueError, RecursionError):
        return value
    if len(labels) > 1:
        raise several_labels(where, value)
    return labels[0] if labels else ""


def _leaves(value: Any) -> list[str]:
    if isinstance(value, dict):
        if len(value) > 1 and all(isinstance(ticked, bool) for ticked in value.values()):
            return [option for option, ticked in value.items() if ticked]
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for part in value for leaf in _leaves(part)]
    return [] if value is None else [str(value).strip()]
