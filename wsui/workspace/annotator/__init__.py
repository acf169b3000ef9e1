"""Adding gold to a stored dataset, through queues whose record keeps the certificate true."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from wsui.certificates.fitting import own_labels
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin
from wsui.data.rounds import ALL, Target
from wsui.errors import InputError, listed
from wsui.experiments.target import check_labelable
from wsui.experiments.target.drawing import next_round
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.methods.targeting import targeted_items
from wsui.workspace.annotator.queues import Queues
from wsui.workspace.answers import answer_log
from wsui.workspace.history import AUDIT, REVIEW, TARGETED, TO_TARGET, Event, audit_event, origin_of
from wsui.workspace.packing import round_values
from wsui.workspace.store import Revision, Workspace

_NO_ROWS = np.empty((0, 2), np.intp)


class Annotator:
    """Adds gold to a stored dataset. Every method that writes returns once the change is on the disk.

    A queue is "target" (after ``set_target``), "random", "targeted", "audit" (the open one) or "review". Items are
    positions and labels are class numbers.

    Parameters
    ----------
    workspace, dataset_id
        Where the dataset is kept.
    votes_seen
        Whether the person can see the votes. Then a changed answer counts against the certificate, as does one that
        another Annotator changes.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> annotator = Annotator(workspace, workspace.add(Dataset.from_arrays([[0], [1], [1]])))
    >>> step = annotator.answer("random", annotator.upcoming("random", 2), 1)
    >>> len(annotator.data.gold_items)
    2
    """

    def __init__(self, workspace: Workspace, dataset_id: str, votes_seen: bool = False) -> None:
        self.workspace, self.dataset_id = workspace, dataset_id
        self._folder, self._settings = workspace.folder(dataset_id), workspace.records(dataset_id, "settings")
        self._visit = None if votes_seen else secrets.token_hex(6)
        self._loaded: tuple[Revision, Dataset] | None = None

    @property
    def data(self) -> Dataset:
        """The dataset with every answer so far, from any tab."""
        revision, loaded = self.workspace.revision(self.dataset_id), self._loaded
        if loaded is None or loaded[0] != revision:
            loaded = self._loaded = revision, self.workspace.load(self.dataset_id)
        return loaded[1]

    @property
    def audit(self) -> Audit | None:
        """The open audit."""
        with self.held() as now:
            return now.audit(now.open_audit) if now.open_audit else None

    @contextmanager
    def held(self) -> Iterator[Queues]:
        """The state of the queues, which no other tab or process can change meanwhile."""
        with self.workspace.lock(self.dataset_id):
            data = self.data
            yield Queues(data, answer_log(self._folder, data).history(), self._settings)

    def resolve(self, queue: str) -> str:
        """A queue's lasting name, such as "audit 2"."""
        with self.held() as now:
            return now.resolve(queue)

    def set_target(
        self, max_error: float, among: str = ALL, confidence: float = 0.95, proba: np.ndarray | None = None
    ) -> None:
        """Start labeling to a target, as ``label_to_target`` does, or change it. Earlier answers still count."""
        check_labelable(self.data)
        self._draw(Target(max_error, among, confidence), proba, 0)

    def upcoming(
        self, queue: str, count: int = 1, past_plan: bool = False, proba: np.ndarray | None = None
    ) -> np.ndarray:
        """The next items to label. An item stays next until it is answered or skipped.

        An audit ends at its planned size, unless ``past_plan``. The queue "target" gives what is left of a round, and
        nothing once it has finished. To draw a round it fits a model, unless it is given a model's ``proba``.
        """
        if queue == TO_TARGET:
            return self._for_target(1, proba)[:count]
        if queue == REVIEW:
            raise InputError("A review has no order of its own. Answer any item that has gold.")
        with self.held() as now:
            if queue != TARGETED:
                return now.upcoming(now.resolve(queue), count, past_plan)
            data, aside = now.data, now.aside(queue)
        # A fit must not see an open audit's answers, and so must be told to leave those items out.
        return targeted_items(data.for_fit(), count, np.r_[aside, data.gold_items])

    def skipped(self, queue: str) -> np.ndarray:
        """The queue's skipped items that still have no gold."""
        with self.held() as now:
            return now.unanswered(now.history.queues[now.resolve(queue)].skipped)

    def lent(self) -> dict[str, np.ndarray]:
        """By queue, the items that are out on a sheet and still have no gold."""
        with self.held() as now:
            queues = {name: now.unanswered(state.lent) for name, state in now.history.queues.items()}
        return {name: items for name, items in queues.items() if len(items)}

    def sheets(self) -> dict[int, tuple[str, np.ndarray]]:
        """The sheets that are out, oldest first. By its number, each one's queue and its items that have no gold."""
        with self.held() as now:
            return now.sheets()

    def answered(self) -> np.ndarray:
        """The items with gold: the latest answered first, then the imported."""
        with self.held() as now:
            labels, known = now.history.labels, now.data.gold_items
            recent = np.fromiter(reversed(now.history.answers), np.intp)
            return np.r_[recent[labels[recent] >= 0], known[labels[known] < 0]]

    def answer(self, queue: str, items: ArrayLike, labels: ArrayLike, more: Event | None = None) -> int:
        """Give items their gold label. Like ``skip``, ``rule_out`` and ``remove``, it returns a number for ``undo``."""
        with self.held() as now:
            items, labels = _checked(now.data, items, labels)
            return self._record(now, queue, items, np.column_stack([items, labels]), more)

    def remove(self, items: ArrayLike) -> int:
        """Take the gold off items. One that belonged to a random sample counts as an error until it is answered."""
        with self.held() as now:
            items, _ = _checked(now.data, items, 0)
            if len(bare := items[now.data.gold[items] < 0]):
                raise InputError(f"Item {listed(now.data.ids[bare])} has no gold to remove.")
            return self.write(now, {"answers": [[item, -1, int(now.data.origin[item])] for item in items.tolist()]})

    def skip(self, queue: str, items: ArrayLike) -> int:
        """Put items off. In the random queue and in an audit each counts as an error until it is answered."""
        with self.held() as now:
            items, _ = _checked(now.data, items, 0)
            return self._record(now, queue, items, _NO_ROWS, {"skipped": items.tolist()})

    def rule_out(self, queue: str, items: ArrayLike, labels: ArrayLike) -> int:
        """Answer "not this class". Where one class is left it becomes the gold; otherwise the item is also skipped."""
        with self.held() as now:
            items, labels = _checked(now.data, items, labels)
            possible = np.arange(len(now.data.classes)) != labels[:, None]
            if now.data.complementary is not None:
                possible &= ~now.data.complementary[items]
            if not possible.any(axis=1).all():
                raise InputError("Every other class of this item is already ruled out. Give it a class, or skip it.")
            settled = possible.sum(axis=1) == 1
            unsettled = {
                "not": np.column_stack([items, labels])[~settled].tolist(),
                "skipped": items[~settled].tolist(),
            }
            return self._record(
                now, queue, items, np.column_stack([items, possible.argmax(axis=1)])[settled], unsettled
            )

    def undo(self, number: int) -> None:
        """Take back an answer or a skip. Its items stay drawn, and come up again."""
        with self.held() as now:
            if not 0 <= number < len(now.history.events):
                raise InputError(f"There is no step {number} to undo.")
            self.write(now, {"undo": int(number)})

    def start_audit(self, result: Result, planned: int) -> None:
        """Freeze a label model's own labels, to check them on ``planned`` fresh random items. An open audit closes."""
        with self.held() as now:
            if not (result.data.ids.equals(now.data.ids) and result.data.classes == now.data.classes):
                raise InputError("These labels belong to another dataset. Fit the model on this one.")
            if not 1 <= planned <= (most := np.count_nonzero(now.data.origin != Origin.IMPORTED)):
                raise InputError(f"An audit here can plan from 1 to {most:,} items, not {planned:,}.")
            self.write(now, audit_event(own_labels(result.data, result.model), planned, result.method))
            with self.held() as started:
                self._record(started, AUDIT, _NO_ROWS[:, 0], _NO_ROWS)

    def close_audit(self) -> None:
        """Let the open audit's answers into the fits. What it certified stays true."""
        with self.held() as now:
            self.write(now, {"queue": now.resolve(AUDIT), "close": True})

    def lend(self, queue: str, count: int) -> np.ndarray:
        """Set the next items aside as a new sheet, so that the queue goes on without them. They count as drawn now."""
        queue = self.resolve(queue)
        items = self._for_target(count, None)[:count] if queue == TO_TARGET else self.upcoming(queue, count)
        if not len(items):
            raise InputError("This queue has no items left to put on a sheet.")
        with self.held() as now:
            self._record(now, queue, items, _NO_ROWS, {"lent": items.tolist()})
        return items

    def recall(self, queue: str, sheet: int | None = None) -> None:
        """Return a queue's lent items to it, or only those of one of its ``sheets``."""
        with self.held() as now:
            queue = now.resolve(queue)
            items = [item for item, number in now.history.queues[queue].lent.items() if sheet in (None, number)]
            self.write(now, {"queue": queue, "recalled": items})

    def write(self, now: Queues, event: Event) -> int:
        """Append an event as it is, while the queues are ``held``. ``wsui.workspace.history`` describes events."""
        version = now.data.versions.current
        return answer_log(self._folder, now.data).append({"version": version} | event if version else event)

    def _for_target(self, least: int, proba: np.ndarray | None) -> np.ndarray:
        """The waiting draws, after as many rounds as it takes to have ``least`` of them or to finish."""
        while True:
            with self.held() as now:
                now.resolve(TO_TARGET)
                if len(items := now.drawn_for_target()) >= least:
                    return items
                if proba is not None and not self._draw(None, proba, least - len(items) if least > 1 else None):
                    return items
            if proba is None:
                proba = fit_model(now.data, DEFAULT_METHOD).proba

    def _draw(self, target: Target | None, proba: np.ndarray | None, size: int | None) -> bool:
        """Write the next round, if there is one, before anyone sees its draws."""
        proba = fit_model(self.data, DEFAULT_METHOD).proba if proba is None else proba
        with self.held() as now:
            data, skipped = now.data, now.unanswered(now.history.queues[TO_TARGET].skipped)
            if proba.shape != (len(data), len(data.classes)):
                raise InputError("The items or the classes have changed since the model was fitted. Try again.")
            target = target or data.annotation.rounds[-1].target
            if drawn := next_round(data, proba, target, now.secret, skipped, size):
                self.write(now, {"round": round_values(drawn)})
        return drawn is not None

    def _record(
        self, now: Queues, queue: str, items: np.ndarray, answers: np.ndarray, more: Event | None = None
    ) -> int:
        """Write [item, class] answers in one event with the draws that dealing with ``items`` makes."""
        queue = now.resolve(queue)
        event = {
            "queue": queue,
            "visit": None if queue == REVIEW else self._visit,
            "draws": now.draws(queue, items, answers[:, 0]),
            "answers": [[*row, int(origin_of(queue))] for row in answers.tolist()],
            **(more or {}),
        }
        return self.write(now, {key: part for key, part in event.items() if part})


def _checked(data: Dataset, items: ArrayLike, labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    items, labels = np.atleast_1d(items), np.asarray(labels)
    for values, what, limit in ((items, "Items", len(data)), (labels, "Labels", len(data.classes))):
        if values.dtype.kind not in "iu" or not ((values >= 0) & (values < limit)).all():
            raise InputError(f"{what} are given as whole numbers from 0 to {limit - 1:,}.")
    if items.ndim != 1 or labels.shape not in ((), (1,), items.shape):
        raise InputError("Give a list of items, with one label for all or one for each.")
    return items.astype(np.intp), np.broadcast_to(labels, items.shape).astype(np.intp)
