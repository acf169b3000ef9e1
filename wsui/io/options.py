"""What a user can say about their files, where reading them unaided would be a guess."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wsui.data.spelling import folded
from wsui.errors import InputError, Question, unknown

ROLES = {
    "vote": "a source's votes; in a long table, the answers",
    "probability": "a source's probability of the class that the column is named after",
    "confidence": "how sure the source beside it is of its vote",
    "id": "the item's id",
    "worker": "who gave the row's answer; makes this a long table",
    "gold": "true labels, which fits may use",
    "truth": "hidden truth: true labels for scoring only",
    "origin": "how each gold label was chosen",
    "text": "the item's text",
    "image": "the item's image",
    "feature": "a number that describes the item",
    "split": "train, validation or test",
    "bag": "the item's bag",
    "proportion": "a class's count or share in each bag",
    "complementary": "a class that the item is not",
    "status": "rows that say Rejected here are skipped",
    "ignore": "none of these; the column is only kept with the items",
}
ONE_COLUMN = frozenset({"id", "worker", "gold", "truth", "origin", "image", "split", "bag"})
"""The roles that only one column of a table can have."""
PARTS = {
    "votes": "votes, or the items' content",
    "gold": "gold labels",
    "features": "features",
    "bags": "each item's bag",
    "proportions": "proportions per bag",
    "ignore": "left out",
}
CODINGS = {
    "snorkel": "-1 abstains, or is unknown gold (Snorkel's coding)",
    "flyingsquid": "-1 and 1 are the classes, and 0 abstains (FlyingSquid's coding)",
    "classes": "Every value is a class, -1 too",
}
BESIDE = ("votes", "gold", "features", "bags", "proportions", "images")
"""The options that name further files."""
PER_FILE = ("header", "sheet", "separator", "encoding", "quotes", "transpose")
"""The options that apply to the main file, or map file names to values."""
_NAMED_OPTION = re.compile(
    r"(?<!\w)'[^']*'|(?:(?<=[Ss]et )|(?<=with )|(?<=under )|(?<=folder as ))"
    rf"(roles|files|coding|classes|abstain|merge|field|decimal|images|{'|'.join(PER_FILE)})\b"
)


@dataclass(frozen=True)
class Options:
    """The keywords of ``wsui.load`` that say how to read. See there for each one."""

    roles: Mapping[str, str] = dataclasses.field(default_factory=dict)
    files: Mapping[str, str] = dataclasses.field(default_factory=dict)
    coding: str | None = None
    classes: Sequence[object] | None = None
    abstain: Sequence[object] | None = None
    merge: Mapping[str, str] = dataclasses.field(default_factory=dict)
    field: str | None = None
    decimal: str | None = None
    header: int | Mapping[str, int] | None = None
    sheet: str | Mapping[str, str] | None = None
    separator: str | Mapping[str, str] | None = None
    encoding: str | Mapping[str, str] | None = None
    quotes: bool | Mapping[str, bool] | None = None
    transpose: bool | Mapping[str, bool] | None = None
    within: Sequence[Path] | None = None
    random_gold: bool | None = None
    adds_sources: bool = False
    """Whether the files give further sources to a dataset, so that a column "label" holds votes."""
    expected_roles: Mapping[str, str] | None = None
    """For a model's new items: the roles that columns of these names had when it was fitted."""

    def __post_init__(self) -> None:
        for kind, given, known in (
            ("role", self.roles.values(), ROLES),
            ("kind of file", self.files.values(), PARTS),
            ("coding", [self.coding] if self.coding else [], CODINGS),
            ("decimal mark", [self.decimal] if self.decimal else [], (".", ",")),
        ):
            for value in given:
                if value not in known:
                    raise unknown(kind, value, known)
        for option in ("abstain", "classes"):
            if isinstance(value := getattr(self, option), str | int):
                object.__setattr__(self, option, [value])

    @cached_property
    def _merged(self) -> dict[str, str]:
        merged = {folded(value): str(target) for value, target in self.merge.items()}
        return merged | {folded(value): "" for value in self.abstain or ()}

    def respelled(self, value: str) -> str:
        """A label after ``merge``, or "" where it is listed under ``abstain``."""
        return self._merged.get(folded(value), value) if self._merged else value

    def answered(self, option: str, value: Any) -> "Options":
        """These options with the answer to a question. An answer about one file or column keeps the others."""
        before = getattr(self, option)
        if isinstance(value, Mapping) and isinstance(before, Mapping):
            value = {**before, **value}
        return dataclasses.replace(self, **{option: value})


def ask(text: str, option: str, choices: Mapping[str, Any]) -> InputError:
    """The refusal that asks a question. ``choices`` maps each likely answer to the option's value for it."""
    question = Question(text, option, choices)
    return InputError(with_answers(question, repr), question)


def ask_what_a_row_is(text: str, file: str) -> InputError:
    return ask(text, "transpose", {"An item": {file: False}, "A source": {file: True}})


def with_answers(question: Question, show: Callable[[Any], str]) -> str:
    """A question, and how to give each of its first answers."""
    answers = [f"{show(value)} ({words})" for words, value in list(question.choices.items())[:6]]
    return f"{question.text} Set {question.option}{' to ' if answers else ''}{', or to '.join(answers)}."


def reworded(message: str, name: Callable[[str], str]) -> str:
    """A message with another name for each keyword of ``wsui.load``, which follows "set", "with" or "under".

    >>> reworded("'Set header' holds -1. Set coding.", "--{}".format)
    "'Set header' holds -1. Set --coding."
    """
    return _NAMED_OPTION.sub(lambda match: name(match[1]) if match[1] else match[0], message)
