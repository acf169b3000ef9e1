"""A job's process: wait for its turn, call its function, and record how that ended."""

import shutil
import sys
import threading
import traceback
from pathlib import Path
from pkgutil import resolve_name

from wsui.errors import InputError
from wsui.jobs.control import LAUNCHES
from wsui.jobs.job import read_job
from wsui.jobs.process import end_self
from wsui.jobs.queue import turn
from wsui.jobs.status import Status
from wsui.jobs.task import INPUT, Task
from wsui.workspace import Workspace


def main(path: str, launch: str, root: str, dataset_id: str, home: str, queue: str) -> None:
    """Run the job in ``path``, if this process is the one that its status names."""
    folder, workspace = Path(path), Workspace(root)
    with workspace.lock(LAUNCHES):
        status = Status(folder)
    if status.fields.get("launch") != launch:
        return
    threading.Thread(target=_end_when_deleted, args=(status,), daemon=True).start()
    task = Task(workspace, dataset_id or None, folder, read_job(folder).params, status.progress)
    with turn(workspace, queue, folder, status.waiting):
        status.start()
        try:
            result = resolve_name(home)(task)
            status.end("done", "Done", done=1, result=result or {})
        except Exception as error:
            status.end("failed", _cause(error))
        else:
            shutil.rmtree(folder / INPUT, ignore_errors=True)


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exception(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs, or use less data or a smaller model."
    return f"{type(error).__name__}: {str(error)[:500]}"


def _end_when_deleted(status: Status) -> None:
    status.keep_up()
    end_self()


if __name__ == "__main__":
    main(*sys.argv[1:])
