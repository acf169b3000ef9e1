"""The queues at one moment: what each would show next, and which draws an answer makes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin
from wsui.errors import InputError, listed, unknown
from wsui.experiments.target import unanswered_draws
from wsui.experiments.target.drawing import is_finished
from wsui.workspace.annotator.orders import random_order, secret_of
from wsui.workspace.history import AUDIT, RANDOM, REVIEW, TARGETED, TO_TARGET, History, audit_queue
from wsui.workspace.records import Records

MOST_PASSED = 100
"""How many waiting items one answer may jump, as in a grid. Each becomes a draw that counts as an error."""
_UNORDERED = (TARGETED, TO_TARGET, REVIEW)
"""The queues that walk no fixed random order."""


@dataclass(frozen=True, eq=False)
class Queues:
    """A dataset with its answers applied, beside their history. Use it only while the dataset's lock is held."""

    data: Dataset
    history: History
    settings: Records

    @property
    def open_audit(self) -> str | None:
        """The queue of the open audit."""
        audits = self.history.audits
        return audit_queue(len(audits)) if audits and audits[-1].open else None

    def resolve(self, queue: str) -> str:
        """A queue's lasting name, by which "audit" goes on meaning this audit after another has started."""
        if queue == AUDIT:
            if self.open_audit is None:
                raise InputError("No audit is open. Start one first.")
            return self.open_audit
        if queue == TO_TARGET and not self.data.annotation.rounds:
            raise InputError("No target is set. Set one first.")
        if queue not in (RANDOM, *_UNORDERED, *map(audit_queue, range(1, len(self.history.audits) + 1))):
            raise unknown("queue", queue, (TO_TARGET, RANDOM, TARGETED, AUDIT, REVIEW))
        return queue

    def audit(self, queue: str) -> Audit:
        """The audit, open or closed, whose queue this is."""
        return self.data.annotation.audits[_walk_number(queue) - 1 - len(self.history.audits)]

    def upcoming(self, queue: str, count: int, past_plan: bool) -> np.ndarray:
        """The first waiting items of a random order, which begin with draws whose answer was undone."""
        items = np.concatenate(self._walk(queue, count))
        items = items[self.data.origin[items] != Origin.IMPORTED]
        if queue != RANDOM and not past_plan:
            items = items[: self.audit(queue).planned]
        return self.waiting(queue, items)[:count]

    def drawn_for_target(self) -> np.ndarray:
        """The waiting items of the rounds so far; none once the target is reached."""
        items = self.waiting(TO_TARGET, unanswered_draws(self.data))
        return items[:0] if len(items) and is_finished(self.data) else items

    def sheets(self) -> dict[int, tuple[str, np.ndarray]]:
        """By the number of its event, each sheet's queue and unanswered items. No item is on two sheets."""
        loans = ((number, item, name) for name, one in self.history.queues.items() for item, number in one.lent.items())
        found: dict[int, tuple[str, list[int]]] = {}
        taken = self.data.gold >= 0
        for number, item, name in sorted(loans, key=itemgetter(0)):
            if not taken[item]:
                found.setdefault(number, (name, []))[1].append(item)
                taken[item] = True
        return {number: (name, np.array(items)) for number, (name, items) in found.items()}

    def waiting(self, queue: str, items: np.ndarray) -> np.ndarray:
        """Those of ``items`` that have no gold, and that the queue has neither skipped nor lent."""
        return items[(self.data.gold[items] < 0) & ~np.isin(items, self.aside(queue))]

    def aside(self, queue: str) -> np.ndarray:
        state = self.history.queues[queue]
        lenders = self.history.queues.values() if queue in _UNORDERED else [state]
        return np.fromiter([*state.skipped, *(item for one in lenders for item in one.lent)], np.intp)

    def unanswered(self, items: Collection[int]) -> np.ndarray:
        positions = np.fromiter(items, np.intp)
        return positions[self.data.gold[positions] < 0]

    def draws(self, queue: str, items: np.ndarray, answered: np.ndarray) -> dict[str, list[int]]:
        """The new draws, in their own queue and in an open audit, when ``items`` are dealt with."""
        reached = {self.open_audit: items[:0]} if self.open_audit else {}
        if queue not in _UNORDERED:
            reached[queue] = items
        passed = {name: self._passed(name, part, answered).tolist() for name, part in reached.items()}
        return {name: part for name, part in passed.items() if part}

    def _passed(self, queue: str, items: np.ndarray, answered: np.ndarray) -> np.ndarray:
        """The queue's order up to the last of ``items``, and on over those that have gold."""
        drawn, ahead = self._walk(queue, len(items) + MOST_PASSED)
        if len(strays := items[~np.isin(items, drawn) & ~np.isin(items, ahead)]):
            raise InputError(f"Item {listed(self.data.ids[strays])} is not among the next of the {queue} queue.")
        end = np.flatnonzero(np.isin(ahead, items)).max(initial=-1) + 1
        known = (self.data.gold[ahead[end:]] >= 0) | np.isin(ahead[end:], answered)
        return ahead[: end + np.r_[known, False].argmin()]

    def _walk(self, queue: str, count: int) -> tuple[np.ndarray, np.ndarray]:
        """A queue's draws, and the rest of its order as far as its next ``count`` waiting items."""
        data, drawn, version = self.data, self.history.draws(queue), 0
        if queue == RANDOM:
            version = data.versions.current
            drawn = np.r_[data.annotation.draws, drawn[~np.isin(drawn, data.annotation.draws)]]
        reach = len(drawn) + len(data.gold_items) + len(self.aside(queue)) + count
        ahead = random_order(self.secret, _walk_number(queue), len(data), version)[:reach]
        ahead = ahead[~np.isin(ahead, drawn)]
        waiting = self.waiting(queue, ahead)
        return drawn, ahead[: np.argmax(ahead == waiting[count])] if len(waiting) > count else ahead

    @cached_property
    def secret(self) -> int:
        return secret_of(self.settings)


def _walk_number(queue: str) -> int:
    return 0 if queue == RANDOM else int(queue.split()[1])
