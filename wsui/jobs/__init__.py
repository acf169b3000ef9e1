"""Work that takes long, run in its own process, with all its state on disk."""

from wsui.jobs.control import cancel, delete, resume, submit, wait
from wsui.jobs.job import Job, find_job, list_jobs
from wsui.jobs.recipe import Recipe
from wsui.jobs.runs import history_of, launch_run, model_path, predictions_of, summary_of
from wsui.jobs.task import Task

__all__ = [
    "Job",
    "Recipe",
    "Task",
    "cancel",
    "delete",
    "find_job",
    "history_of",
    "launch_run",
    "list_jobs",
    "model_path",
    "predictions_of",
    "resume",
    "submit",
    "summary_of",
    "wait",
]
