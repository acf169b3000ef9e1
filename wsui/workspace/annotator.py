"""Adding gold to a stored dataset, through queues whose record keeps the certificate true."""

import secrets
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin
from wsui.errors import InputError, listed, unknown
from wsui.methods.fitting import own_labels
from wsui.methods.result import Result
from wsui.methods.targeting import targeted_items
from wsui.workspace.answers import AnswerLog, answer_log
from wsui.workspace.history import AUDIT, RANDOM, REVIEW, TARGETED, Event, History, audit_event, audit_queue, origin_of
from wsui.workspace.orders import random_order
from wsui.workspace.store import Revision, Workspace

MOST_PASSED = 100
"""How many waiting items one answer may jump, as in a grid. Each becomes a draw that counts as an error."""


class Annotator:
    """One sitting at a dataset. Every method that writes returns once the change is on the disk.

    A queue is "random", "targeted", "audit" (the open one) or "review". Items are positions and labels are class
    numbers. With ``votes_seen``, or in a later sitting, a changed answer counts against the certificate.
    """

    def __init__(self, workspace: Workspace, dataset_id: str, votes_seen: bool = False) -> None:
        self.workspace, self.dataset_id = workspace, dataset_id
        self._sitting = None if votes_seen else secrets.token_hex(6)
        self._loaded: tuple[Revision, Dataset] | None = None

    @property
    def data(self) -> Dataset:
        """The dataset with every answer so far, from any tab."""
        with self.workspace.lock(self.dataset_id):
            revision = self.workspace.revision(self.dataset_id)
            if self._loaded is None or self._loaded[0] != revision:
                self._loaded = revision, self.workspace.load(self.dataset_id)
            return self._loaded[1]

    @property
    def audit(self) -> Audit | None:
        """The open audit."""
        with self.workspace.lock(self.dataset_id):
            audits = self._history().audits
            return self.data.annotation.audits[-1] if audits and audits[-1].open else None

    def audit_named(self, queue: str) -> Audit:
        """The audit, open or closed, whose queue this is."""
        with self.workspace.lock(self.dataset_id):
            return self.data.annotation.audits[_walk_number(self.resolve(queue)) - 1 - len(self._history().audits)]

    def resolve(self, queue: str) -> str:
        """A queue's lasting name, by which "audit" goes on meaning this audit after another has started."""
        with self.workspace.lock(self.dataset_id):
            audits = [audit_queue(number + 1) for number in range(len(self._history().audits))]
            if queue == AUDIT and self.audit is None:
                raise InputError("No audit is open. Start one first.")
        if queue not in (RANDOM, TARGETED, AUDIT, REVIEW, *audits):
            raise unknown("queue", queue, (RANDOM, TARGETED, AUDIT, REVIEW))
        return audits[-1] if queue == AUDIT else queue

    def upcoming(self, queue: str, count: int = 1, past_plan: bool = False) -> np.ndarray:
        """The next items to label. Looking records nothing: an item stays next until it is answered or skipped.

        An audit ends at its planned size, unless ``past_plan``.
        """
        with self.workspace.lock(self.dataset_id):
            queue, data = self.resolve(queue), self.data
            if queue == REVIEW:
                raise InputError("A review has no order of its own. Answer any item that has gold.")
            if queue != TARGETED:
                items = np.concatenate(self._walk(queue, count))
                items = items[data.origin[items] != Origin.IMPORTED]
                if queue != RANDOM and not past_plan:
                    items = items[: self.audit_named(queue).planned]
                return self.waiting(queue, items)[:count]
            aside = self._aside(queue)
        # A fit must not see an open audit's answers, and so must be told to leave those items out.
        return targeted_items(data.for_fit(), count, np.r_[aside, data.gold_items])

    def waiting(self, queue: str, items: np.ndarray) -> np.ndarray:
        """Those of ``items`` that have no gold, and that the queue has neither skipped nor lent."""
        with self.workspace.lock(self.dataset_id):
            return items[(self.data.gold[items] < 0) & ~np.isin(items, self._aside(self.resolve(queue)))]

    def skipped(self, queue: str) -> np.ndarray:
        """The queue's skipped items that still have no gold."""
        with self.workspace.lock(self.dataset_id):
            return self._unanswered(self._history().queues[self.resolve(queue)].skipped)

    def lent(self) -> dict[str, np.ndarray]:
        """By queue, the items that are out on a sheet and still have no gold."""
        with self.workspace.lock(self.dataset_id):
            queues = {name: self._unanswered(state.lent) for name, state in self._history().queues.items()}
        return {name: items for name, items in queues.items() if len(items)}

    def answered(self) -> np.ndarray:
        """The items with gold: the latest answers first, then the imported."""
        with self.workspace.lock(self.dataset_id):
            history, known = self._history(), self.data.gold_items
            recent = np.fromiter(reversed(history.answers), np.intp)
            return np.r_[recent[history.labels[recent] >= 0], known[history.labels[known] < 0]]

    def reviewed(self) -> np.ndarray:
        """The items whose gold a review has confirmed or changed."""
        with self.workspace.lock(self.dataset_id):
            return self._history().reviewed()

    def answer(self, queue: str, items: ArrayLike, labels: ArrayLike) -> int:
        """Give items their gold label. Like ``skip`` and ``rule_out``, it returns a number for ``undo``."""
        with self.workspace.lock(self.dataset_id):
            queue, (items, labels) = self.resolve(queue), self._checked(items, labels)
            return self._record(queue, items, {"answers": _answers(queue, items, labels)})

    def skip(self, queue: str, items: ArrayLike) -> int:
        """Put items off. In the random queue and in an audit each counts as an error until it is answered."""
        with self.workspace.lock(self.dataset_id):
            items, _ = self._checked(items)
            return self._record(self.resolve(queue), items, {"skipped": items.tolist()})

    def rule_out(self, queue: str, items: ArrayLike, labels: ArrayLike) -> int:
        """Answer "not this class". Where one class is left it becomes the gold; otherwise the item is also skipped."""
        with self.workspace.lock(self.dataset_id):
            queue, data, (items, labels) = self.resolve(queue), self.data, self._checked(items, labels)
            possible = np.arange(len(data.classes)) != labels[:, None]
            if data.complementary is not None:
                possible &= ~data.complementary[items]
            if not possible.any(axis=1).all():
                raise InputError("Every other class of this item is already ruled out. Give it a class, or skip it.")
            settled = possible.sum(axis=1) == 1
            event = {
                "answers": _answers(queue, items[settled], possible[settled].argmax(axis=1)),
                "not": np.column_stack([items, labels])[~settled].tolist(),
                "skipped": items[~settled].tolist(),
            }
            return self._record(queue, items, event)

    def undo(self, number: int) -> None:
        """Take back an answer or a skip. Its items stay drawn, and come up again."""
        with self.workspace.lock(self.dataset_id):
            if not 0 <= number < len(self._history().events):
                raise InputError(f"There is no step {number} to undo.")
            self._log().append({"undo": int(number)})

    def start_audit(self, result: Result, planned: int) -> None:
        """Freeze a label model's own labels, to check them on ``planned`` fresh random items. An open audit closes."""
        with self.workspace.lock(self.dataset_id):
            data = self.data
            if not (result.data.ids.equals(data.ids) and result.data.classes == data.classes):
                raise InputError("These labels belong to another dataset. Fit the model on this one.")
            if not 1 <= planned <= (most := np.count_nonzero(data.origin != Origin.IMPORTED)):
                raise InputError(f"An audit here can plan from 1 to {most:,} items, not {planned:,}.")
            self._log().append(audit_event(own_labels(result.data, result.model), planned, result.method))
            self._record(self.resolve(AUDIT), np.empty(0, np.intp), {})

    def close_audit(self) -> None:
        """Let the open audit's answers into the fits. What it certified stays true."""
        with self.workspace.lock(self.dataset_id):
            self._log().append({"queue": self.resolve(AUDIT), "close": True})

    def lend(self, queue: str, count: int) -> np.ndarray:
        """Set the next items aside for a sheet, so that the queue goes on without them."""
        queue = self.resolve(queue)
        items = self.upcoming(queue, count)
        if not len(items):
            raise InputError("This queue has no items left to put on a sheet.")
        self.write({"queue": queue, "lent": items.tolist()})
        return items

    def recall(self, queue: str) -> None:
        """Return a queue's unanswered lent items to it."""
        queue = self.resolve(queue)
        self.write({"queue": queue, "recalled": [int(item) for item in self.lent().get(queue, ())]})

    def write(self, event: Event) -> int:
        """Append an event as it is; ``wsui.workspace.history`` describes them."""
        with self.workspace.lock(self.dataset_id):
            return self._log().append(event)

    def _record(self, queue: str, items: np.ndarray, event: Event) -> int:
        """Write an event together with the draws that it makes, in its own queue and in an open audit."""
        answered = np.array([item for item, *_ in event.get("answers", ())], np.intp)
        walks = {self.resolve(AUDIT): items[:0]} if self.audit else {}
        if queue not in (TARGETED, REVIEW):
            walks[queue] = items
        draws = {name: self._passed(name, reached, answered).tolist() for name, reached in walks.items()}
        sitting = None if queue == REVIEW else self._sitting
        parts = {"queue": queue, "sitting": sitting, "draws": {k: v for k, v in draws.items() if v}, **event}
        return self._log().append({key: part for key, part in parts.items() if part})

    def _passed(self, queue: str, items: np.ndarray, answered: np.ndarray) -> np.ndarray:
        """The new draws: the queue's order up to the last of ``items``, and on over those that have gold."""
        drawn, ahead = self._walk(queue, len(items) + MOST_PASSED)
        reached = np.flatnonzero(np.isin(ahead, items))
        if len(strays := items[~np.isin(items, drawn) & ~np.isin(items, ahead)]):
            raise InputError(f"Item {listed(self.data.ids[strays])} is not among the next of the {queue} queue.")
        end = reached[-1] + 1 if len(reached) else 0
        known = (self.data.gold[ahead[end:]] >= 0) | np.isin(ahead[end:], answered)
        return ahead[: end + np.r_[known, False].argmin()]

    def _walk(self, queue: str, count: int) -> tuple[np.ndarray, np.ndarray]:
        """A queue's draws, and the rest of its order as far as its next ``count`` waiting items."""
        data, drawn = self.data, self._history().draws(queue)
        if queue == RANDOM:
            drawn = np.r_[data.annotation.draws, drawn[~np.isin(drawn, data.annotation.draws)]]
        reach = len(drawn) + len(data.gold_items) + len(self._aside(queue)) + count
        ahead = random_order(self.workspace.records(self.dataset_id, "settings"), _walk_number(queue), len(data))[
            :reach
        ]
        ahead = ahead[~np.isin(ahead, drawn)]
        waiting = self.waiting(queue, ahead)
        return drawn, ahead[: np.argmax(ahead == waiting[count])] if len(waiting) > count else ahead

    def _checked(self, items: ArrayLike, labels: ArrayLike = 0) -> tuple[np.ndarray, np.ndarray]:
        data, items, labels = self.data, np.atleast_1d(items), np.asarray(labels)
        for values, what, limit in ((items, "Items", len(data)), (labels, "Labels", len(data.classes))):
            if values.dtype.kind not in "iu" or not ((values >= 0) & (values < limit)).all():
                raise InputError(f"{what} are given as whole numbers from 0 to {limit - 1:,}.")
        if items.ndim != 1 or labels.shape not in ((), (1,), items.shape):
            raise InputError("Give a list of items, with one label for all or one for each.")
        return items, np.broadcast_to(labels, items.shape)

    def _aside(self, queue: str) -> np.ndarray:
        state = self._history().queues[queue]
        return np.fromiter([*state.skipped, *state.lent], np.intp)

    def _unanswered(self, items: Collection[int]) -> np.ndarray:
        positions = np.fromiter(items, np.intp)
        return positions[self.data.gold[positions] < 0]

    def _log(self) -> AnswerLog:
        return answer_log(self.workspace.folder(self.dataset_id), self.data)

    def _history(self) -> History:
        return self._log().history()


def _walk_number(queue: str) -> int:
    return 0 if queue == RANDOM else int(queue.split()[1])


def _answers(queue: str, items: np.ndarray, labels: np.ndarray) -> list[list[int]]:
    return np.column_stack([items, labels, np.full(len(items), origin_of(queue))]).tolist()
