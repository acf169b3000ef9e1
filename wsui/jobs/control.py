"""Submit, cancel, resume, delete and wait for jobs, from any process."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

from wsui.errors import InputError, unknown
from wsui.jobs.job import CANCEL, LOG, SPEC, STATUS, STOPPED, Job, jobs_folder, read_job
from wsui.jobs.kinds import KINDS, queue_for
from wsui.jobs.process import end_worker, find_worker, start_worker
from wsui.jobs.queue import POLL, take_ticket
from wsui.jobs.task import INPUT, freeze_dataset
from wsui.progress import Progress, silent
from wsui.workspace import Workspace
from wsui.workspace.files import now, patiently, read_json, write_json, writing

LAUNCHES = "launches"
"""The workspace's lock under which a job changes hands."""
_SECRETS: dict[Path, Mapping[str, str]] = {}
"""By job folder, so that this process can resume the job. They never reach the disk."""


def submit(
    workspace: Workspace,
    kind: str,
    params: Mapping[str, Any],
    *,
    title: str,
    dataset_id: str | None = None,
    secrets: Mapping[str, str] | None = None,
    write_inputs: Callable[[Path], None] | None = None,
) -> Job:
    """Queue a job, and return at once. With ``dataset_id`` it works on that dataset, with the gold it has now.

    The ``params`` are stored. The ``secrets`` are not: they become variables of the job's environment.
    ``write_inputs`` is given the folder that holds the copy of the dataset, for further files that the job reads.
    """
    if kind not in KINDS:
        raise unknown("kind of job", kind, KINDS)
    folder = jobs_folder(workspace, dataset_id) / f"{kind}-{token_hex(4)}"
    if secrets:
        _SECRETS[folder] = secrets
    with workspace.staging() as staged:
        fingerprint = None if dataset_id is None else freeze_dataset(workspace, dataset_id, staged)
        if write_inputs:
            write_inputs(staged / INPUT)
        spec = {"kind": kind, "title": title, "created": now(), "params": dict(params), "fingerprint": fingerprint}
        write_json(staged / SPEC, spec)
        write_json(staged / STATUS, {"pid": None, **_queued(0, 0)})
        folder.parent.mkdir(exist_ok=True)
        with workspace.lock(LAUNCHES), writing(folder):
            # Windows cannot rename a folder with an open file in it, so the process and its log come afterwards.
            patiently(lambda: staged.rename(folder))
            _start(workspace, read_job(folder, dataset_id))
    return read_job(folder, dataset_id)


def resume(workspace: Workspace, job: Job) -> Job:
    """Queue a stopped job again. It goes on from what it had saved. One that is already going is left alone."""
    with workspace.lock(LAUNCHES), writing(job.folder):
        job = job.refreshed()
        if job.active:
            return job
        if job.state not in STOPPED or job.kind not in KINDS:
            raise InputError(f"A job that is {job.state} can't be resumed.")
        (job.folder / CANCEL).unlink(missing_ok=True)
        _start(workspace, job)
    return job.refreshed()


def cancel(job: Job) -> Job:
    """Stop a job, with every process that it started. It can be resumed."""
    if job.refreshed().active and (worker := find_worker(job.folder, read_json(job.folder / STATUS))):
        with suppress(OSError):  # A full disk must not keep a job from being stopped.
            (job.folder / CANCEL).touch()
        end_worker(worker)
    return job.refreshed()


def delete(workspace: Workspace, job: Job) -> None:
    """Stop a job and remove its files. A dataset that it made stays."""
    cancel(job)
    _SECRETS.pop(job.folder, None)
    if job.folder.exists():
        workspace.discard(job.folder)


def wait(job: Job, progress: Progress = silent) -> Job:
    """Follow a job until it is no longer queued or running.

    Parameters
    ----------
    job : Job
    progress : callable, optional
        Called with the share done and the job's message.

    Returns
    -------
    Job
        As it ended. Its ``state`` says how, and after a failure its ``message`` says why.
    """
    while (job := job.refreshed()).active:
        progress(job.done, job.message)
        time.sleep(POLL / 2)
    return job


def _start(workspace: Workspace, job: Job) -> None:
    """Start the job's process, which waits for ``LAUNCHES``, name it in the status, and put it in its queue."""
    launch, home, queue = token_hex(8), KINDS[job.kind].home, queue_for(job.kind, job.params)
    with (job.folder / LOG).open("ab") as log:
        arguments = [str(job.folder), launch, str(workspace.root), job.dataset_id or "", home, queue]
        pid = start_worker(arguments, log, _SECRETS.get(job.folder, {}))
    write_json(job.folder / STATUS, {"pid": pid, "launch": launch, **_queued(job.done, job.seconds)})
    take_ticket(workspace, queue, job.folder)


def _queued(done: float, seconds: float) -> dict[str, Any]:
    return {"state": "queued", "done": done, "message": "Starting", "seconds": seconds}
