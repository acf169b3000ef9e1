"""The worker's side of the status file."""

import time
from contextlib import suppress
from pathlib import Path
from threading import RLock
from typing import Any

from wsui.jobs.job import STATUS
from wsui.workspace.files import StorageError, read_json, write_json

INTERVAL = 0.25
"""Seconds between two writes of progress."""


class Status:
    """Writes a job's state at once, and its progress from another thread, so the work never waits for the disk."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STATUS
        self.fields = read_json(self.path)
        self._started: float | None = None
        self._latest: tuple[float, float, str] | None = None
        self._samples: list[tuple[float, float]] = []
        self._lock = RLock()

    def waiting(self, message: str) -> None:
        """Say what the job waits for."""
        if message != self.fields["message"]:
            self._write(message=message)

    def start(self) -> None:
        """Start the clock, from where an earlier launch left it."""
        self._started = time.monotonic() - self.fields["seconds"]
        self._write(state="running", message="Starting")

    def progress(self, done: float, message: str) -> None:
        """The ``Progress`` that a job's function is given."""
        self._latest = (time.monotonic(), done, message)

    def end(self, state: str, message: str, **fields: Any) -> None:
        """Record how the job ended."""
        self._write(state=state, message=message, seconds_left=None, **fields)

    def keep_up(self) -> None:
        """Write the latest progress now and then. Returns only when the job has been deleted."""
        while self.path.exists():
            time.sleep(INTERVAL)
            with self._lock, suppress(StorageError):
                if self._latest and self.fields["state"] == "running":
                    moment, done, message = self._latest
                    if (moment, done) not in self._samples[-1:]:
                        self._samples.append((moment, done))
                        self._write(done=done, message=message, seconds_left=seconds_left(self._samples))

    def _write(self, **fields: Any) -> None:
        with self._lock:
            if self._started is not None:
                fields["seconds"] = time.monotonic() - self._started
            write_json(self.path, self.fields | fields)
            self.fields |= fields


def seconds_left(samples: list[tuple[float, float]]) -> float | None:
    """From (time, share done) pairs, at the pace of their later half: start-up and resuming make the first uneven.

    >>> seconds_left([(0, 0.0), (9, 0.5), (10, 0.625), (11, 0.75)])
    2.0
    """
    (then, before), (moment, done) = samples[len(samples) // 2], samples[-1]
    return (1 - done) * (moment - then) / (done - before) if done > before else None
