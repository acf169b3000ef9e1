import errno
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tests.jobs.functions import register, until
from tests.support import ROOT, planted
from wsui import jobs
from wsui.errors import InputError
from wsui.jobs.kinds import queue_for
from wsui.jobs.status import Status
from wsui.workspace import Workspace


@pytest.fixture
def ws(tmp_path, monkeypatch):
    register(monkeypatch)
    workspace = Workspace(tmp_path / "ws")
    yield workspace
    for dataset_id in (None, *(entry.id for entry in workspace.datasets())):
        for job in jobs.list_jobs(workspace, dataset_id):
            jobs.cancel(job)


def holding(job):
    until(lambda: job.refreshed().message == "Holding")
    return psutil.Process(json.loads((job.folder / "status.json").read_text())["pid"])


def release(job):
    (job.folder / "go").touch()
    return jobs.wait(job)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_job_says_on_which_dataset_the_one_ahead_is(ws):
    photos, mails = (ws.add(planted(name=name)) for name in ("photos", "mails"))
    holding(jobs.submit(ws, "hold", {}, title="Run 1", dataset_id=photos))
    job = jobs.submit(ws, "hold", {}, title="Run 1", dataset_id=mails)
    until(lambda: job.refreshed().message.startswith("Waiting"))
    assert job.refreshed().message == "Waiting for Run 1 (on the dataset 'photos')"


def test_jobs_take_turns_in_order_and_a_killed_one_frees_the_queue(ws):
    first, second, third = (jobs.submit(ws, "hold", {}, title=title) for title in "ABC")
    assert first.state == "queued"
    worker = holding(first)
    until(lambda: third.refreshed().message == "Waiting for A and 1 more")
    assert [job.state for job in jobs.list_jobs(ws)] == ["queued", "queued", "running"]
    worker.kill()
    holding(second)
    assert [job.state for job in jobs.list_jobs(ws)] == ["queued", "running", "interrupted"]
    assert jobs.cancel(third).state == "cancelled"
    assert not (third.folder / "launches").exists()
    assert release(second).result["pid"] != os.getpid()


def test_a_resumed_job_keeps_its_files_and_the_dataset_it_was_given(ws):
    data = planted()
    dataset_id = ws.add(data)
    ws.set_gold_budget(dataset_id, 30, seed=4)
    job = jobs.submit(ws, "hold", {}, title="A", dataset_id=dataset_id)
    holding(job).kill()
    assert jobs.wait(job).state == "interrupted"
    ws.replace(dataset_id, planted(seed=1))
    jobs.resume(ws, job)
    jobs.resume(ws, job)
    job = release(jobs.find_job(ws, job.id))
    assert (job.state, job.done, job.result["launches"]) == ("done", 1, 2)
    assert job.result["fingerprint"] == job.fingerprint == data.reveal(30, 4).fingerprint
    with pytest.raises(InputError, match="done can't be resumed"):
        jobs.resume(ws, job)


def test_a_job_outlives_the_process_that_submitted_it(ws):
    script = (
        "from wsui.jobs import kinds, submit; from wsui.workspace import Workspace; import sys\n"
        "kinds.KINDS['hold'] = kinds.Kind('tests.jobs.functions:hold')\n"
        "submit(Workspace(sys.argv[1]), 'hold', {}, title='A')"
    )
    subprocess.run([sys.executable, "-c", script, ws.root], cwd=ROOT, check=True)
    (job,) = jobs.list_jobs(ws)
    assert job.active
    assert release(job).state == "done"


def test_cancel_ends_a_child_that_ignores_the_request(ws, monkeypatch):
    monkeypatch.setattr("wsui.jobs.process.GRACE", 0.3)
    job = jobs.submit(ws, "hold", {"child": True}, title="A")
    worker = holding(job)
    child = psutil.Process(int((job.folder / "child").read_text()))
    jobs.cancel(job)
    until(lambda: gone(worker) and gone(child), seconds=20)
    assert job.refreshed().state == "cancelled"


def test_cancel_spares_a_process_that_took_over_the_id(ws):
    job = jobs.submit(ws, "hold", {}, title="A")
    jobs.cancel(job)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, start_new_session=True) as other:
        status = json.loads((job.folder / "status.json").read_text())
        (job.folder / "status.json").write_text(json.dumps(status | {"state": "running", "pid": other.pid}))
        assert not job.refreshed().active
        jobs.cancel(replace(job, state="running"))
        other.communicate(b"\n")
    assert other.returncode == 0


def test_deleting_the_dataset_stops_its_job(ws):
    dataset_id = ws.add(planted())
    worker = holding(jobs.submit(ws, "hold", {}, title="A", dataset_id=dataset_id))
    ws.delete(dataset_id)
    until(lambda: gone(worker), seconds=30)
    assert not list((ws.root / "datasets").iterdir())


def test_a_failure_shows_its_cause_and_a_damaged_job_leaves_the_rest(ws):
    refused, broken = (jobs.submit(ws, "fail", {"how": how}, title=how) for how in ("input", "bug"))
    refused, broken = jobs.wait(refused), jobs.wait(broken)
    assert (refused.state, refused.message, refused.log()) == ("failed", "The bags are empty.", "")
    assert broken.message == "KeyError: 'oops'"
    assert "functions.py" in broken.log()
    (broken.folder / "status.json").write_text("{")
    assert [job.state for job in jobs.list_jobs(ws, None, "fail")] == ["damaged", "failed"]
    jobs.delete(ws, broken)
    assert [job.id for job in jobs.list_jobs(ws)] == [refused.id]


def test_only_known_kinds_run(ws):
    with pytest.raises(InputError, match="no kind of job"):
        jobs.submit(ws, "os:system", {}, title="A")


def test_a_job_starts_where_a_folder_with_an_open_file_cannot_be_renamed(ws, monkeypatch):
    """Windows' rule, imitated."""
    rename = Path.rename

    def as_on_windows(folder, target):
        for process in (psutil.Process(), *psutil.Process().children()):
            with suppress(psutil.Error):
                if any(Path(file.path).is_relative_to(folder) for file in process.open_files()):
                    raise PermissionError(errno.EACCES, "The process cannot access the file")
        return rename(folder, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    job = jobs.submit(ws, "hold", {}, title="A")
    holding(job)
    jobs.delete(ws, job)
    assert jobs.list_jobs(ws) == []


def test_a_job_whose_process_was_never_started_can_be_resumed(ws, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr("wsui.jobs.control._start", lambda workspace, job: None)
        job = jobs.submit(ws, "hold", {}, title="A")
    assert job.state == "queued"
    os.utime(job.folder / "status.json", (0, 0))
    assert jobs.cancel(job).state == "interrupted"
    assert release(jobs.resume(ws, job)).state == "done"


@pytest.mark.parametrize(
    ("params", "queue"),
    [
        ({"methods": ["mv"]}, "cores"),
        ({"methods": ["mv", "llp"]}, "device"),
        ({"methods": ["llp"], "training": {"device": "cpu"}}, "cores"),
        ({"methods": ["llp"], "dask": "tcp://cluster:8786"}, "cores"),
    ],
)
def test_a_sweep_that_may_use_the_gpu_waits_for_the_device(params, queue):
    assert queue_for("sweep", params) == queue


def test_the_status_is_written_where_a_file_that_is_being_read_cannot_be_replaced(tmp_path, monkeypatch):
    """Windows' rule, imitated: a page has the status open for a moment."""
    replace_file, path = Path.replace, tmp_path / "status.json"
    path.write_text(json.dumps({"state": "queued", "message": "", "seconds": 0}))

    def as_on_windows(source, target):
        if not reader.closed:
            threading.Timer(0.05, reader.close).start()
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace_file(source, target)

    status = Status(tmp_path)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with path.open() as reader:
        status.end("done", "Done")
    assert json.loads(path.read_text())["state"] == "done"
