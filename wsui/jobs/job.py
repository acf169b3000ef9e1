"""A job as its folder shows it at one moment."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wsui.errors import InputError, listed
from wsui.jobs.process import find_worker
from wsui.workspace import Workspace
from wsui.workspace.files import StorageError, read_json, reading

SPEC, STATUS, CANCEL, LOG = "job.json", "status.json", "cancel", "log.txt"
ACTIVE = ("queued", "running")
STOPPED = ("interrupted", "cancelled", "failed")
START_SECONDS = 10
"""A new job that still has no process after this long never will: whatever submitted it was killed."""


@dataclass(frozen=True)
class Job:
    """``state`` is queued, running, done, failed, cancelled, interrupted (its process died) or damaged."""

    folder: Path
    kind: str = ""
    title: str = ""
    created: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    dataset_id: str | None = None
    fingerprint: str | None = None
    """That of the dataset which the job was given."""
    state: str = "damaged"
    done: float = 0.0
    message: str = ""
    """The last words of progress or, after a failure, its cause."""
    seconds: float = 0.0
    seconds_left: float | None = None
    result: Mapping[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    def refreshed(self) -> "Job":
        """The same job, now."""
        return read_job(self.folder, self.dataset_id)

    def log(self, most: int = 6000) -> str:
        """The end of what the job's process printed, with the traceback of an unexpected failure."""
        with suppress(OSError), (self.folder / LOG).open("rb") as file:
            file.seek(max(0, file.seek(0, 2) - most))
            return file.read().decode(errors="replace")
        return ""


def jobs_folder(workspace: Workspace, dataset_id: str | None) -> Path:
    """Where a dataset's jobs live, or those that belong to none."""
    return (workspace.root if dataset_id is None else workspace.folder(dataset_id)) / "jobs"


def list_jobs(workspace: Workspace, dataset_id: str | None = None, *kinds: str) -> list[Job]:
    """A dataset's jobs, or those of no dataset, newest first. A job whose kind is unreadable is always listed."""
    jobs = [read_job(spec.parent, dataset_id) for spec in jobs_folder(workspace, dataset_id).glob(f"*/{SPEC}")]
    wanted = [job for job in jobs if not kinds or job.kind in (*kinds, "")]
    return sorted(wanted, key=lambda job: job.created, reverse=True)


def find_job(workspace: Workspace, job_id: str) -> Job:
    """The job with this id, whichever dataset it belongs to."""
    for dataset_id in (None, *(entry.id for entry in workspace.datasets())):
        for spec in jobs_folder(workspace, dataset_id).glob(f"*/{SPEC}"):
            if spec.parent.name == job_id:
                return read_job(spec.parent, dataset_id)
    raise InputError(f"There is no job {listed([job_id])} in {workspace.root}.")


def read_job(folder: Path, dataset_id: str | None = None) -> Job:
    """The job in a folder. It never raises: an unreadable job is in the state "damaged"."""
    job = Job(folder, title=folder.name, dataset_id=dataset_id)
    try:
        with reading(f"The job {folder.name}"):
            spec = read_json(folder / SPEC)
            texts: dict[str, Any] = {key: str(spec[key]) for key in ("kind", "title", "created")}
            job = replace(job, params=dict(spec["params"]), fingerprint=spec["fingerprint"], **texts)
            status = _live_status(folder)
            return replace(
                job,
                state=status["state"],
                done=min(1.0, max(0.0, float(status["done"]))),
                message=str(status["message"]),
                seconds=float(status["seconds"]),
                seconds_left=None if status.get("seconds_left") is None else float(status["seconds_left"]),
                result=dict(status.get("result", {})),
            )
    except StorageError as error:
        return replace(job, message=str(error))


def _live_status(folder: Path) -> dict[str, Any]:
    status = read_json(folder / STATUS)
    while status["state"] in ACTIVE and not _has_process(folder, status):
        status, before = read_json(folder / STATUS), status  # It may have ended well, or been resumed, just now.
        if status == before:
            status |= {"state": "cancelled" if (folder / CANCEL).exists() else "interrupted", "seconds_left": None}
    if status["state"] not in (*ACTIVE, *STOPPED, "done"):
        raise ValueError("its state is unknown")
    return status


def _has_process(folder: Path, status: Mapping[str, Any]) -> bool:
    if status["pid"] is None:
        return abs(time.time() - (folder / STATUS).stat().st_mtime) < START_SECONDS
    return find_worker(folder, status) is not None
