"""Refits in the background as answers arrive, so that no key press waits for a model."""

import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock, Thread

import numpy as np

from wsui.errors import InputError
from wsui.experiments.standing import Standing, audit_standing, model_standing
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import AUDIT, TARGETED
from wsui.workspace.store import Revision, Workspace

QUIET_SECONDS = 0.25
"""Work stands still for this long after each answer, and so through a burst of them."""
TARGETS = 96


@dataclass(frozen=True)
class Reading:
    """The outcome of one refit: a ``standing``, or the ``problem`` that prevented it."""

    revision: Revision | None
    standing: Standing | None = None
    problem: str = ""


class Watch:
    """The latest standing of a queue's labeling, with its trail. Tabs share it."""

    def __init__(self, root: Path, dataset_id: str, queue: str, confidence: float) -> None:
        self._workspace, self._dataset_id = Workspace(root), dataset_id
        self._queue, self._confidence = queue, confidence
        self.reading: Reading | None = None
        self.trail: list[Standing] = []
        self.targets = np.empty(0, np.intp)
        """For the targeted queue, the best items as of the last refit."""
        self._thread: Thread | None = None
        self._starting, self._last_answer = Lock(), 0.0

    def hold_off(self) -> None:
        """Say that an answer is being handled, which has the first claim on the processor."""
        self._last_answer = time.monotonic()

    def refresh(self, patience: float = 0.0) -> bool:
        """Start a refit if the gold has changed, and wait ``patience`` seconds. True if the reading is current."""
        with self._starting:
            if not self._current() and not (self._thread and self._thread.is_alive()):
                self._thread = Thread(target=self._run, name="wsui refit", daemon=True)
                self._thread.start()
        if self._thread:
            self._thread.join(patience)
        return self._current()

    def _current(self) -> bool:
        return self.reading is not None and self.reading.revision == self._revision()

    def _revision(self) -> Revision:
        return self._workspace.revision(self._dataset_id)

    def _run(self) -> None:
        self._pause()
        revision = None
        try:
            revision = self._revision()
            standing = self._refit()
        except InputError as error:
            self.reading = Reading(revision, problem=str(error))
        else:
            self.trail = [*(point for point in self.trail if point.gold < standing.gold), standing]
            self.reading = Reading(revision, standing)

    def _refit(self) -> Standing:
        annotator = Annotator(self._workspace, self._dataset_id)
        with annotator.held() as now:
            data, audit = now.data, now.audit(self._queue) if self._queue.startswith(AUDIT) else None
        if audit:
            return audit_standing(data, audit, self._confidence)
        if self._queue == TARGETED:
            self.targets = annotator.upcoming(TARGETED, TARGETS)
        return model_standing(data, self._confidence, self._pause)

    def _pause(self, done: float = 0.0, message: str = "") -> None:
        while (left := self._last_answer + QUIET_SECONDS - time.monotonic()) > 0:
            time.sleep(left)


watch_of = lru_cache(maxsize=8)(Watch)
