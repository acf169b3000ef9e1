"""The worker's side of the status file."""

import time
from pathlib import Path
from typing import Any

from wsui.jobs.job import STATUS, Job
from wsui.workspace.files import read_json, write_json

INTERVAL = 0.2
"""The least seconds between two writes of progress."""


class Status:
    """Writes a job's state, its progress and the time left."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STATUS
        self.fields = read_json(self.path)
        self.started: float | None = None
        self.samples: list[tuple[float, float]] = []

    def waiting(self, ahead: list[Job]) -> None:
        """Say what the job waits for."""
        others = f" and {len(ahead) - 1} more" if len(ahead) > 1 else ""
        if (message := f"Waiting for {ahead[0].title}{others}") != self.fields["message"]:
            self.write(message=message)

    def start(self) -> None:
        """Start the clock, from where an earlier launch left it."""
        self.started = time.monotonic() - self.fields["seconds"]
        self.write(state="running", message="Starting")

    def progress(self, done: float, message: str) -> None:
        """The ``Progress`` that a job's function is given."""
        moment = time.monotonic()
        if not self.samples or moment - self.samples[-1][0] >= INTERVAL:
            self.samples.append((moment, done))
            self.write(done=done, message=message, seconds_left=seconds_left(self.samples))

    def write(self, **fields: Any) -> None:
        """Change some fields."""
        if self.started is not None:
            fields["seconds"] = time.monotonic() - self.started
        write_json(self.path, self.fields | fields)
        self.fields |= fields


def seconds_left(samples: list[tuple[float, float]]) -> float | None:
    """From (time, share done) pairs, at the pace of their later half: start-up and resuming make the first uneven.

    >>> seconds_left([(0, 0.0), (9, 0.5), (10, 0.625), (11, 0.75)])
    2.0
    """
    (then, before), (moment, done) = samples[len(samples) // 2], samples[-1]
    return (1 - done) * (moment - then) / (done - before) if done > before else None
