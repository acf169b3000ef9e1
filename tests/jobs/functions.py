"""Small job functions that the tests steer through files."""

import os
import subprocess
import sys
import time
from dataclasses import replace

from wsui.errors import InputError
from wsui.jobs.kinds import KINDS, Kind


def hold(task):
    """Count the launches, and run until a file named "go" appears."""
    with (task.folder / "launches").open("a") as file:
        file.write("x")
    if task.params.get("child"):
        stubborn = "import signal, time; signal.signal(15, signal.SIG_IGN); print(flush=True); time.sleep(60)"
        child = subprocess.Popen([sys.executable, "-c", stubborn], stdout=subprocess.PIPE)
        child.stdout.readline()
        (task.folder / "child").write_text(str(child.pid))
    deadline = time.monotonic() + 120
    while not (task.folder / "go").exists() and time.monotonic() < deadline:
        task.progress(0.5, "Holding")
        time.sleep(0.02)
    seen = {"fingerprint": task.data().fingerprint} if task.dataset_id else {}
    return {"launches": len((task.folder / "launches").read_text()), "pid": os.getpid(), **seen}


def train_halfway(task):
    """The training job, with a checkpoint at every epoch. Halfway it stalls, so that no test races it to its end."""
    from wsui.jobs.training import run
    from wsui.learning import loop

    def progress(done, message):
        task.progress(done, message)
        if done > 0.5:
            (task.folder / "stalled").touch()
            until((task.folder / "go").exists)

    loop.CHECKPOINT_SECONDS = 0
    return run(replace(task, progress=progress))


def fail(task):
    raise {"input": InputError("The bags are empty."), "bug": KeyError("oops")}[task.params["how"]]


def until(condition, seconds=120):
    """Wait for a condition, and give its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("The condition never held.")
        time.sleep(0.03)
    return value


def register(monkeypatch):
    for name in ("hold", "fail"):
        monkeypatch.setitem(KINDS, name, Kind(f"tests.jobs.functions:{name}"))
