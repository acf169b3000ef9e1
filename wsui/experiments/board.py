"""A leaderboard that fills in on a thread of its own, for as long as someone is looking at it."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from cachetools import LRUCache

from wsui.certificates.fitting import fit
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.leaderboard import Entry, entry_of
from wsui.progress import Progress, part

PAUSE_SECONDS = 2.0
"""Unwatched for this long, the work pauses, so that it slows no other page."""
QUIT_SECONDS = 120.0
_KEPT_PROBABILITIES = 8_000_000


class Run(NamedTuple):
    """What one line of the leaderboard is made from."""

    method: str
    basis: str
    settings: tuple[tuple[str, Any], ...] = ()


class _Unwatched(Exception):
    """Ends the work."""


class Board:
    """The entries of one dataset at one confidence. Any number of threads may share it."""

    def __init__(self, data: Dataset, confidence: float) -> None:
        self.data, self.confidence = data, confidence
        self.entries: dict[Run, Entry] = {}
        self.doing = ("", 0.0, "")
        """The method in hand, the share of it that is done, and a few words."""
        self._results: LRUCache[object, Result] = LRUCache(2 + _KEPT_PROBABILITIES // (len(data) * len(data.classes)))
        self._wanted: Sequence[Run] = ()
        self._watched, self._working = 0.0, False
        self._changed = threading.Condition()

    def result(self, run: Run, progress: Progress) -> Result:
        """The run's fit, made on the caller's thread unless it is at hand."""
        key = (run.method, run.settings)
        with self._changed:
            result = self._results.get(key)
        if result is None:
            settings: dict[str, Any] = dict(run.settings)
            result = fit(self.data, run.method, confidence=self.confidence, progress=progress, **settings)
            with self._changed:
                self._results[key] = result
        return result

    def watch(self, runs: Sequence[Run]) -> None:
        """Work on these runs, in this order. Call it again every second or so to keep the work going."""
        with self._changed:
            self._wanted, self._watched = runs, time.monotonic()
            self._changed.notify_all()
            if not self._working and self.missing(runs):
                self._working = True
                threading.Thread(target=self._work, name="leaderboard", daemon=False).start()

    def missing(self, runs: Sequence[Run]) -> list[Run]:
        return [run for run in runs if run not in self.entries]

    def wait(self, runs: Sequence[Run], seconds: float) -> None:
        """Return when the runs have their entries, or after this long."""
        with self._changed:
            self._changed.wait_for(lambda: not self.missing(runs), seconds)

    def _work(self) -> None:
        while run := self._next():
            try:
                entry = self._entry(run)
            except _Unwatched:
                continue
            with self._changed:
                self.entries[run] = entry
                self._changed.notify_all()

    def _next(self) -> Run | None:
        with self._changed:
            missing = self.missing(self._wanted)
            self._working = bool(missing) and self._await_watcher()
            return missing[0] if self._working else None

    def _entry(self, run: Run) -> Entry:
        def report(done: float, message: str) -> None:
            self.doing = (run.method, done, message)
            if not self._await_watcher():
                raise _Unwatched

        try:
            report(0, "Fitting")
            return entry_of(self.result(run, part(report, 0, 0.3)), run.basis, part(report, 0.3, 1))
        except InputError as refusal:
            return Entry(run.method, problem=str(refusal))
        except _Unwatched:
            raise
        except Exception as fault:
            logging.getLogger(__name__).exception("%s failed", run.method)
            return Entry(run.method, problem=f"It failed, through a fault of wsui: {fault!r}")

    def _await_watcher(self) -> bool:
        """Wait while nobody looks. False once nobody is expected back, or the program is ending."""
        with self._changed:
            while threading.main_thread().is_alive() and (unwatched := time.monotonic() - self._watched) < QUIT_SECONDS:
                if unwatched < PAUSE_SECONDS:
                    return True
                self._changed.wait(0.25)
        return False
