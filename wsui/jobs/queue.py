"""First come, first served: a ticket per waiting job, and a lock that the running one holds."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from wsui.errors import listed
from wsui.jobs.job import Job, read_job
from wsui.workspace import Workspace
from wsui.workspace.entry import read_entry
from wsui.workspace.files import StorageError, read_json, write_json

POLL = 0.25


def take_ticket(workspace: Workspace, queue: str, folder: Path) -> None:
    """Put a job at the end of a queue."""
    line = workspace.root / "queues" / queue
    line.mkdir(parents=True, exist_ok=True)
    for old in line.glob(f"*-{folder.name}.json"):
        with suppress(FileNotFoundError, PermissionError):  # On Windows, while a waiting job reads it.
            old.unlink()
    write_json(line / f"{time.time_ns():020}-{folder.name}.json", {"job": str(folder.relative_to(workspace.root))})


@contextmanager
def turn(workspace: Workspace, queue: str, folder: Path, waiting: Callable[[str], None]) -> Iterator[None]:
    """Wait until the job in ``folder`` is first, telling ``waiting`` what it waits for, and keep the others out."""
    line = workspace.root / "queues" / queue
    while ahead := _ahead(workspace, line, folder):
        waiting(_in_words(workspace, ahead, folder))
        time.sleep(POLL)
    with FileLock(line / "turn.lock"):
        yield


def _in_words(workspace: Workspace, ahead: list[Job], folder: Path) -> str:
    """A job of another dataset is not on the page that shows this one, so say where to find it."""
    home, where = ahead[0].folder.parents[1], ""
    if home not in (workspace.root, folder.parents[1]):
        where = f" (on the dataset {listed([read_entry(home).name])})"
    others = f" and {len(ahead) - 1} more" if len(ahead) > 1 else ""
    return f"Waiting for {ahead[0].title}{where}{others}"


def _ahead(workspace: Workspace, line: Path, folder: Path) -> list[Job]:
    ahead = []
    for ticket in sorted(line.glob("*.json")):
        with suppress(StorageError, KeyError, PermissionError):
            other = workspace.root / read_json(ticket)["job"]
            if other == folder:
                break
            if (job := read_job(other)).active:
                ahead.append(job)
            else:
                ticket.unlink(missing_ok=True)
    return ahead
