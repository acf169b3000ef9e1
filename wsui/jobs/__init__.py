"""Work that takes long, run in its own process, with all its state on disk."""

from wsui.jobs.control import cancel, delete, resume, submit, wait
from wsui.jobs.job import Job, find_job, list_jobs
from wsui.jobs.task import Task

__all__ = ["Job", "Task", "cancel", "delete", "find_job", "list_jobs", "resume", "submit", "wait"]
