"""Start a job's process, recognise it later, and end it with all that it started."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

GRACE = 2.0
"""Seconds between asking processes to end and killing them."""


def start_worker(arguments: Sequence[str], log: IO[bytes], secrets: Mapping[str, str]) -> int:
    """Start a worker that outlives this process and finds the same modules. Gives its process id.

    The ``secrets`` are variables of its environment.
    """
    process = subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "wsui.jobs.worker", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        env={**os.environ, **secrets, "PYTHONPATH": os.pathsep.join(str(Path(path).resolve()) for path in sys.path)},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    with suppress(psutil.Error):
        while process.poll() is None and arguments[0] not in psutil.Process(process.pid).cmdline():
            time.sleep(0.001)  # The command line, by which it is recognised, shows a moment after the start.
    threading.Thread(target=process.wait, daemon=True).start()
    return process.pid


def find_worker(folder: Path, status: Mapping[str, Any]) -> psutil.Process | None:
    """The job's living process. Process ids are reused, so its command line must name this job and this launch."""
    if status["pid"] is None:
        return None
    with suppress(psutil.Error):
        process = psutil.Process(status["pid"])
        if {"wsui.jobs.worker", str(folder), status["launch"]} <= set(process.cmdline()):
            return process
    return None


def end_worker(worker: psutil.Process) -> None:
    """End a worker and its descendants, and wait for that."""
    family = [worker]
    with suppress(psutil.Error):
        family += worker.children(recursive=True)
    for force in (False, True):
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(worker.pid, signal.SIGKILL if force else signal.SIGTERM)
        for process in family:
            with suppress(psutil.Error):
                process.kill() if force else process.terminate()
        deadline = time.monotonic() + GRACE
        while any(map(_alive, family)) and time.monotonic() < deadline:
            time.sleep(0.01)


def end_self() -> None:
    """End this worker at once, with all that it started."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False
