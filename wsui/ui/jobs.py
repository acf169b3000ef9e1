"""How every page shows a job: its state, its progress, why it stopped, and the buttons that apply."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from wsui import jobs
from wsui.errors import InputError
from wsui.jobs import Job
from wsui.jobs.job import STOPPED
from wsui.ui import state
from wsui.ui.text import refusal, sentence

POLL_SECONDS = 1.0
BADGES = {
    "queued": ":gray-badge[:material/schedule: Queued]",
    "running": ":blue-badge[:material/play_arrow: Running]",
    "done": ":green-badge[:material/check: Done]",
    "failed": ":red-badge[:material/error: Failed]",
    "cancelled": ":gray-badge[:material/stop: Cancelled]",
    "interrupted": ":orange-badge[:material/pause: Interrupted]",
    "damaged": ":red-badge[:material/broken_image: Damaged]",
}


def job_panel(job: Job, live: Callable[[Job], None] | None = None) -> None:
    """Show a job, and ``live(job)`` below it. Both are redrawn while it is active, and the page when it ends."""

    @st.fragment(run_every=POLL_SECONDS if job.active else None, key=f"job-{job.id}")
    def panel() -> None:
        current = job.refreshed()
        if current.active != job.active:
            st.rerun()
        try:
            with st.container(border=True):
                _heading(current)
                _progress(current)
            if live:
                live(current)
        except InputError as error:
            refusal(error)

    panel()


def follow(dataset_id: str | None, *kinds: str) -> None:
    """Show all of a dataset's jobs of these kinds, or those of no dataset."""
    for job in jobs.list_jobs(state.workspace(), dataset_id, *kinds):
        job_panel(job)


def duration(seconds: float) -> str:
    """A span of time, as precise as is useful.

    >>> duration(0.2), duration(59.7), duration(200), duration(1033), duration(7500)
    ('1 s', '1 min', '3 min 20 s', '17 min', '2 h 5 min')
    """
    minutes, rest = divmod(max(1, round(seconds)), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    if minutes >= 5 or not rest:
        return f"{minutes} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _heading(job: Job) -> None:
    store = state.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        aside = "You can close this page" if job.active else duration(job.seconds)
        st.markdown(f"{BADGES[job.state]} {sentence(job.title)} &nbsp; :gray[:small[{aside}]]", width="stretch")
        button = partial(st.button, size="small")
        if job.active and button("Cancel", key=f"cancel-{job.id}", icon=":material/stop:"):
            jobs.cancel(job)
            st.rerun()
        if job.state in STOPPED and button("Resume", key=f"resume-{job.id}", icon=":material/play_arrow:"):
            jobs.resume(store, job)
            st.rerun()
        if made := job.result.get("dataset"):
            _made_dataset(job, str(made))
        elif not job.active:
            with st.popover("Delete", icon=":material/delete:", size="small", key=f"ask-{job.id}"):
                st.write("Delete it, with its results? This can't be undone.")
                if st.button("Delete for good", key=f"delete-{job.id}", type="primary"):
                    jobs.delete(store, job)
                    st.rerun()


def _made_dataset(job: Job, made: str) -> None:
    store = state.workspace()
    there = made != job.dataset_id and made in {entry.id for entry in store.datasets()}
    opened = there and st.button("Open the dataset", key=f"open-{job.id}", type="primary", size="small")
    if opened:
        state.open_dataset(made)
    if opened or st.button("Dismiss", key=f"dismiss-{job.id}", size="small", help="The dataset stays."):
        jobs.delete(store, job)
        st.rerun()


def _progress(job: Job) -> None:
    if job.active:
        left = "" if job.seconds_left is None else f" · about {duration(job.seconds_left)} left"
        st.progress(job.done, f"{sentence(job.message)}{left}")
    elif job.state in ("failed", "damaged"):
        st.error(sentence(job.message), icon=":material/error:")
    elif job.state in STOPPED:
        why = (
            "Its process ended, as after a restart or when memory or the disk runs out"
            if job.state == "interrupted"
            else ""
        )
        st.caption(f"{why or 'It was stopped'}, at {job.done:.0%}. Resume goes on from what it had saved.")
    if job.state in ("failed", "interrupted") and (log := job.log().strip()):
        with st.expander("What it printed"):
            st.code(log, language=None, height=240)
