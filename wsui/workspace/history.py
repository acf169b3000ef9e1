"""What the events of an answer log add up to.

An event is a JSON object with any of the keys below. Items are positions, and classes are numbers.

``queue``       "random", "targeted", "target", "review" or "audit N": where the event's answers, skips and loans belong
``visit``       names one stretch of work with the votes hidden; absent where they could be seen ("sitting" in format 1)
``version``     the dataset's version at the time; 0 if absent
``draws``       by queue, the further items of its random order that have been passed
``answers``     [item, class, origin] rows; the class -1 removes the item's gold
``import``      on each event of an import: the number of its first event, and the file's name
``not``         [item, class] rows: complementary labels
``skipped``, ``lent``, ``recalled``   items put off, handed out on a sheet, and taken back from one
``superseded``  [item, class] rows from an imported record
``undo``        the number of an earlier event, whose answers, complementary labels and skips no longer stand
``audit``       starts an audit, and closes the one before: its ``labels``, ``planned`` size and ``method``
``close``       closes the latest audit
``round``       a round of labeling to a target, with the fields of ``wsui.data.rounds.Round``
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wsui.data.provenance import Audit, Origin
from wsui.data.rounds import Round
from wsui.workspace.packing import packed, read_round, unpacked

Event = dict[str, Any]
RANDOM, TARGETED, AUDIT, REVIEW = "random", "targeted", "audit", "review"
TO_TARGET = "target"


@dataclass
class Answer:
    event: int
    label: int
    origin: int
    queue: str
    visit: str | None
    stands: bool = True


@dataclass
class Queue:
    """``draws`` maps each item, in order, to the version at its draw. ``skipped`` and ``lent`` map it to the event."""

    draws: dict[int, int] = field(default_factory=dict)
    skipped: dict[int, int] = field(default_factory=dict)
    lent: dict[int, int] = field(default_factory=dict)


class History:
    """The state after some events. A malformed event raises an ordinary exception."""

    def __init__(self, n_items: int, n_classes: int) -> None:
        self.n_classes = n_classes
        self.labels = np.full(n_items, -1, np.int32)
        self.origins = np.zeros(n_items, np.int8)
        self.removed: set[int] = set()
        self.versions: dict[int, int] = {}
        """For each item that was answered or drawn for the random queue: the version when that first happened."""
        self.postponed: list[int] = []
        """The random queue's items that got their first answer after a later draw had got one."""
        self.undone: set[int] = set()
        self._places: dict[int, int] = {}
        self._furthest = -1
        self.events: list[Event] = []
        self.answers: dict[int, list[Answer]] = {}
        self.superseded: list[tuple[int, int]] = []
        self.ruled_out: dict[int, list[tuple[int, int]]] = {}
        self.queues: defaultdict[str, Queue] = defaultdict(Queue)
        self.audits: list[Audit] = []
        self.rounds: list[Round] = []

    def add(self, event: Event) -> None:
        number, name = len(self.events), str(event.get("queue", ""))
        self.events.append(event)
        if self.audits and ("audit" in event or "close" in event):
            self.audits[-1] = replace(self.audits[-1], open=False)
        if "audit" in event:
            self.audits.append(self._audit(**event["audit"]))
        if "round" in event:
            self.rounds.append(read_round(event["round"], len(self.labels), self.n_classes))
        version, visit = int(event.get("version", 0)), event.get("visit", event.get("sitting"))
        for drawn_in, items in event.get("draws", {}).items():
            for item in self._items(items):
                self.queues[drawn_in].draws.setdefault(item, version)
                if drawn_in == RANDOM:
                    self._places.setdefault(item, len(self._places))
                    self.versions.setdefault(item, version)
        self.superseded += self._rows(event.get("superseded", ()))
        furthest = self._furthest
        for item, label, origin in event.get("answers", ()):
            self._rows([(item, 0 if label == -1 else label)])
            if item not in self.answers and self._places.get(item, furthest) < furthest:
                self.postponed.append(item)
            if origin == Origin.RANDOM:
                self._furthest = max(self._furthest, self._places.get(item, -1))
            self.versions.setdefault(item, version)
            self._answer(item, Answer(number, label, Origin(origin), name, visit))
        if "not" in event:
            self.ruled_out[number] = self._rows(event["not"])
        queue = self.queues[name]
        queue.skipped.update(dict.fromkeys(self._items(event.get("skipped", ())), number))
        queue.lent.update(dict.fromkeys(self._items(event.get("lent", ())), number))
        for item in event.get("recalled", ()):
            queue.lent.pop(item, None)
        if "undo" in event:
            self._undo(event["undo"])

    def draws(self, queue: str) -> np.ndarray:
        """The items that a queue has passed, in order, with those that have imported gold."""
        return np.fromiter(self.queues[queue].draws, np.intp)

    def reviewed(self) -> np.ndarray:
        """The items whose gold was confirmed or changed in a review."""
        found = (item for item, answers in self.answers.items() if any(a.stands and a.queue == REVIEW for a in answers))
        return np.fromiter(found, np.intp)

    def _answer(self, item: int, answer: Answer) -> None:
        """Only a correction within one visit is known to owe nothing to the votes."""
        earlier = self.answers.setdefault(item, [])
        if earlier and not (answer.visit and all(other.visit == answer.visit for other in earlier)):
            previous = self.labels[item] if self.labels[item] >= 0 else earlier[-1].label
            if previous not in (-1, answer.label):
                self.superseded.append((item, int(previous)))
        earlier.append(answer)
        self._settle(item)

    def _undo(self, number: int) -> None:
        """Draws, audits and superseded answers stay."""
        event = self.events[number]
        self.undone.add(number)
        for item, *_ in event.get("answers", ()):
            for answer in self.answers[item]:
                answer.stands &= answer.event != number
            self._settle(item)
        self.ruled_out.pop(number, None)
        skipped = self.queues[event.get("queue", "")].skipped
        for item in event.get("skipped", ()):
            if skipped.get(item) == number:
                del skipped[item]

    def _settle(self, item: int) -> None:
        valid = [answer for answer in self.answers[item] if answer.stands]
        self.labels[item], self.origins[item] = (valid[-1].label, valid[0].origin) if valid else (-1, 0)
        (self.removed.add if valid and valid[-1].label < 0 else self.removed.discard)(item)

    def _items(self, items: Iterable[int]) -> list[int]:
        return [item for item, _ in self._rows((item, 0) for item in items)]

    def _rows(self, rows: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        checked = [(item, label) for item, label in rows]
        for item, label in checked:
            if not (type(item) is type(label) is int and 0 <= item < len(self.labels) and 0 <= label < self.n_classes):
                raise ValueError(f"no item {item!r} with class {label!r}")
        return checked

    def _audit(self, labels: str, planned: int, method: str) -> Audit:
        frozen = unpacked(labels, len(self.labels)).astype(np.int32)
        if len(frozen) != len(self.labels) or frozen.max() >= self.n_classes or planned < 1:
            raise ValueError("an audit does not fit the dataset")
        return Audit(frozen, np.empty(0, np.intp), int(planned), str(method))


def audit_event(labels: np.ndarray, planned: int, method: str) -> Event:
    """The event that freezes a labeling."""
    return {"audit": {"labels": packed(labels), "planned": int(planned), "method": method}}


def audit_queue(number: int) -> str:
    """The queue of a log's audit, counted from 1."""
    return f"{AUDIT} {number}"


def origin_of(queue: str) -> Origin:
    """The origin of a first answer in a queue."""
    return {RANDOM: Origin.RANDOM, AUDIT: Origin.AUDIT}.get(queue.split()[0], Origin.TARGETED)
