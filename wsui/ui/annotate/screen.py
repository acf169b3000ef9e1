"""What is on the screen, and what a key press does to it. The browser only shows this state and names an action."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from wsui.analysis.behind import vote_summary
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.ui.items import card_of
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import REVIEW

GRID = 24
_DIGITS = "1234567890"

ItemSupply = Callable[[int, set[int]], np.ndarray]
"""Gives up to so many next items. It is told which items this screen has already had answers or skips for."""


@dataclass(frozen=True)
class UndoStep:
    """How to take an action back: its number in the log, its items, and the screen as it was."""

    number: int | None
    items: list[int]
    shown: list[int]
    marks: dict[int, str]


@dataclass(eq=False)
class Screen:
    """The ``shown`` items of a queue. They change only when the user acts, so no answer goes to another item."""

    annotator: Annotator
    queue: str
    supply: ItemSupply
    size: int = 1
    show_votes: bool = False
    suggest: Callable[[int], tuple[int, str]] | None = None
    """For an item, the class that Enter accepts, and the words that offer it."""
    key: str = field(default_factory=lambda: f"screen-{secrets.token_hex(6)}")
    serial: int = 0
    """Counts the actions, so that one which the browser sends twice is carried out once."""
    shown: list[int] = field(default_factory=list)
    marks: dict[int, str] = field(default_factory=dict)
    """For each shown item that was answered or skipped, what to write on it."""
    steps: list[UndoStep] = field(default_factory=list)
    note: str = ""
    failed: bool = False
    _cards: dict[int, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._classes = self.annotator.data.classes
        self._show_next()

    def act(self, action: Mapping[str, Any]) -> None:
        """Carry out "answer", "not", "skip", "remove" or "undo" on the items with these ``ids``, at most once."""
        if action.get("serial") != self.serial:
            return
        self.serial += 1
        try:
            self.note = self._undo() if action["kind"] == "undo" else self._step(action)
            self.failed = False
        except InputError as error:
            self.note, self.failed = str(error), True

    def view(self) -> dict[str, Any]:
        """All that the browser needs."""
        return {
            "serial": self.serial,
            "place": f"{self.annotator.dataset_id} {self.queue}",
            "classes": self._classes,
            "keys": class_keys(self._classes),
            "cards": [{**self._cards[item], "mark": self.marks.get(item, "")} for item in self.shown],
            "grid": self.size > 1,
            "review": self.queue == REVIEW,
            "undoable": bool(self.steps),
            "note": self.note,
            "failed": self.failed,
        }

    def _step(self, action: Mapping[str, Any]) -> str:
        data, kind, label = self.annotator.data, action["kind"], action.get("label", 0)
        items = [item for item in self.shown if self._cards[item]["id"] in action["ids"]]
        if not items:
            raise InputError("That item is no longer on the screen, so nothing was saved.")
        elsewhere = self.queue != REVIEW and any(data.gold[item] >= 0 and item not in self.marks for item in items)
        name = self._named(items)
        if kind == "skip":
            number = None if self.queue == REVIEW else self.annotator.skip(self.queue, items)
            mark = "unchanged" if self.queue == REVIEW else "skipped"
        elif kind == "remove":
            number, mark = self.annotator.remove(items), "gold removed"
        else:
            number = (self.annotator.answer if kind == "answer" else self.annotator.rule_out)(self.queue, items, label)
            mark = data.classes[label] if kind == "answer" else f"not {data.classes[label]}"
        self.steps.append(UndoStep(number, items, self.shown, self.marks))
        self.marks = self.marks | dict.fromkeys(items, mark)
        if len(self.marks) == len(self.shown):
            self._show_next()
        note = (
            f"Saved {'item ' * (len(items) == 1)}{name} as {mark}." if kind in ("answer", "not") else f"{name}: {mark}."
        )
        return note + " It had just been answered elsewhere." * elsewhere

    def _undo(self) -> str:
        if not self.steps:
            return "There is nothing to undo. Earlier answers can be changed under Review."
        if (number := self.steps[-1].number) is not None:
            self.annotator.undo(number)
        step = self.steps.pop()
        self._show(step.shown, step.marks)
        return f"{self._named(step.items)}: undone."

    def _show_next(self) -> None:
        self._show(self.supply(self.size, {item for step in self.steps for item in step.items}).tolist(), {})

    def _show(self, shown: list[int], marks: dict[int, str]) -> None:
        data = self.annotator.data
        self.shown, self.marks, self._cards = shown, marks, {item: self._card(data, item) for item in shown}

    def _card(self, data: Dataset, item: int) -> dict[str, Any]:
        card = card_of(data, item, *((160, 200) if self.size > 1 else (640, 20_000)))
        notes = [f"Gold: {data.classes[data.gold[item]]}"] if data.gold[item] >= 0 else []
        if data.complementary is not None and data.complementary[item].any() and not notes:
            notes.append(f"Not: {', '.join(data.classes[label] for label in np.flatnonzero(data.complementary[item]))}")
        if self.show_votes:
            notes.append(f"Votes: {vote_summary(data, item)}")
        suggested, offer = self.suggest(item) if self.suggest else (None, "")
        return {**asdict(card), "notes": notes + [offer] * bool(offer), "suggested": suggested}

    def _named(self, items: list[int]) -> str:
        return self._cards[items[0]]["id"] if len(items) == 1 else counted(len(items), "item")


def from_list(items: np.ndarray) -> ItemSupply:
    """Supply these items in order."""

    def supply(count: int, done: set[int]) -> np.ndarray:
        ahead = items[: len(done) + count]
        return ahead[~np.isin(ahead, list(done))][:count]

    return supply


def class_keys(classes: tuple[str, ...]) -> list[str]:
    """A key for each class: its own name if that is one character, or else a free digit. None past ten classes.

    >>> class_keys(("ham", "spam")), class_keys(("5", "N", "other", "1"))
    (['1', '2'], ['5', 'n', '2', '1'])
    """
    if len(classes) > len(_DIGITS):
        return []
    names = [name.lower() for name in classes]
    own = {name for name in names if len(name) == 1 and name.isascii() and name.isalnum() and names.count(name) == 1}
    free = (digit for digit in _DIGITS if digit not in own)
    return [name if name in own else next(free) for name in names]
