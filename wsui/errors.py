"""How wsui refuses input."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any

WARNING = "Warning: "
"""Starts each of a dataset's notes that the user should act on."""


@dataclass(frozen=True)
class Question:
    """An ambiguity that one option of the refused call settles. ``choices`` maps an answer in words to its value."""

    text: str
    option: str
    choices: Mapping[str, Any]


class InputError(ValueError):
    """A refusal of user input: what is wrong, where, and what to do. The message is plain text."""

    def __init__(self, message: str, question: Question | None = None) -> None:
        super().__init__(message)
        self.question = question


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quote a few names for a message.

    >>> listed("abc", most=2)
    "'a', 'b' and 1 more"
    """
    rest = iter(names)
    shown = ", ".join(repr(str(name)[:60]) for name in islice(rest, most))
    more = sum(1 for _ in rest)
    return f"{shown} and {more:,} more" if more else shown


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "item"), counted(1200, "class")
    ('1 item', '1,200 classes')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The refusal of a name that is not among the known ones."""
    names = list(known)
    close = get_close_matches(str(name), names, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from {listed(names, most=20)}."
    return InputError(f"There is no {kind} named {listed([name])}. {advice}")
