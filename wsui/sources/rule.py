"""A rule: it votes for one class on the items that meet its conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.spelling import match_classes
from wsui.errors import InputError, listed, unknown
from wsui.progress import Progress, silent
from wsui.sources.conditions import TEXT, Condition, is_condition
from wsui.sources.definition import Definition


@dataclass(frozen=True)
class Rule(Definition):
    """Votes for one class on the items that meet ``contains``, ``regex`` and ``where``, and abstains on the others.

    Parameters
    ----------
    name
        The name of the source.
    label
        The class to vote for.
    contains
        Words or phrases, one of which the text must hold. They match whole words, in any script and letter case. A
        ``*`` at either end lets the word go on.
    regex
        A pattern to find in the text, in RE2's syntax. It ignores letter case unless it starts with ``(?-i)``.
    where
        A list of (column, test, value), all of which must hold; or several such lists, one of which must. A column
        is "text", "word count", "id", a feature or one of ``data.columns``. A test is "contains", "matches", "==",
        "<", "<=", ">", ">=" or "empty", and may start with "not ".

    Examples
    --------
    >>> from wsui import add_sources
    >>> data = Dataset.from_arrays(None, classes=["ham", "spam"], texts=["Check out my channel", "Great song"])
    >>> asks = Rule("asks", "spam", contains=["subscribe", "check out"])
    >>> short = Rule("short", "ham", where=[("word count", "<", 5), ("text", "not contains", "channel")])
    >>> add_sources(data, [asks, short]).votes.dense().tolist()
    [[1, -1], [-1, 0]]
    """

    kind = "rule"
    name: str
    label: str
    contains: Sequence[str] = ()
    regex: str = ""
    where: Sequence[Any] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("Give the rule a name.")
        if not isinstance(self.where, list | tuple):
            raise InputError("where is a list of (column, test, value), such as [('likes', '>', 10)].")
        groups = [self.where] if is_condition(self.where) else self.where
        if not all(isinstance(group, list | tuple) and not is_condition(group) for group in groups):
            groups = [groups]
        checked = {
            "label": str(self.label),
            "contains": Condition.read((TEXT, "contains", self.contains)).value if np.size(self.contains) else (),
            "regex": self.regex or "",
            "where": tuple(tuple(Condition.read(one).written() for one in group) for group in groups if group),
        }
        for field, value in checked.items():
            object.__setattr__(self, field, value)
        if not all(self.alternatives):
            raise InputError(f"The rule {listed([self.name])} needs words, a pattern or a condition.")

    @cached_property
    def alternatives(self) -> list[list[Condition]]:
        """The rule votes where all the conditions of any one of these lists hold."""
        given = {"contains": self.contains, "matches": self.regex}
        shared = [(TEXT, test, value) for test, value in given.items() if value]
        return [[Condition.read(one) for one in (*shared, *group)] for group in self.where or [()]]

    @property
    def summary(self) -> str:
        return ", or ".join(" and ".join(map(str, group)) for group in self.alternatives)

    def prepared(self, data: Dataset, progress: Progress = silent) -> Self:
        return replace(self, label=data.classes[class_number(self.label, data)])

    def vote(self, data: Dataset, progress: Progress = silent) -> np.ndarray:
        return np.where(self.matches(data), np.int16(class_number(self.label, data)), np.int16(-1))

    def matches(self, data: Dataset) -> np.ndarray:
        """Per item, whether the rule votes on it."""
        try:
            return np.any([np.all([one.holds(data) for one in group], axis=0) for group in self.alternatives], axis=0)
        except InputError as error:
            raise InputError(f"The rule {listed([self.name])} cannot vote. {error}") from error

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the rule's words and patterns stand in an item's text."""
        wanted = {one for group in self.alternatives for one in group if one.column == TEXT and not one.negated}
        return sorted(span for one in wanted if one.pattern for span in one.pattern.spans(text))


def class_number(label: str, data: Dataset) -> int:
    """The class that a label names, however it is spelled."""
    if (number := int(match_classes([label], data.classes)[0])) < 0:
        raise unknown("class", label, data.classes)
    return number
