"""One run: its progress, its curves as they grow, and what it made."""

from functools import partial

import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.io.writing import MEDIA_TYPES, table_bytes
from wsui.jobs import Job, runs
from wsui.plots.training import QUANTITIES, training_curve
from wsui.ui.apply.runs import next_steps
from wsui.ui.jobs import job_panel
from wsui.ui.text import sentence
from wsui.ui.train.form import launch, widget
from wsui.ui.train.live import curves
from wsui.ui.train.samples import show_samples

EXPLANATIONS = {
    "accuracy": "On the items without gold. It is only shown, and never used in training.",
    "loss": "Lower is better, but only within a stage: each has its own loss.",
    "worst_case": "Against the worst labeling that the gold allows. It is no certificate.",
    "held_out": "Higher is better. Auto keeps the stage that scores highest.",
}


def show_runs(data: Dataset, listed: list[Job]) -> None:
    """The chosen run, which is the newest at first, and the progress of any others that are active."""
    if not listed:
        return
    by_id = {job.id: job for job in listed}
    shown, others = listed[0], st.container()
    if len(listed) > 1:
        shown = by_id[st.selectbox("Run", by_id, format_func=lambda job: by_id[job].title, **widget(f"run {shown.id}"))]
    for job in reversed(listed):
        if job.active and job is not shown:
            with others:
                job_panel(job)
    job_panel(shown, partial(_details, data))


def _details(data: Dataset, job: Job) -> None:
    if job.state == "damaged":
        return
    if job.fingerprint != data.fingerprint:
        _outdated(data, job)
    if job.state == "done":
        _outcome(job)
        next_steps(data, job)
    _curves(job)
    if job.state == "done":
        show_samples(data, job)
        with st.expander("In Python"):
            st.caption("Label new items with the downloaded model:")
            st.code(runs.usage(job, data), language="python")
            st.caption("Repeat this run:")
            st.code(runs.script(job), language="python")


def _outdated(data: Dataset, job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            "This run was made with older gold or data, and does not use what has changed since. The dataset now has "
            f"{counted(len(data.gold_items), 'gold label')}.",
            icon=":material/history:",
        )
        if st.button("Train again", key=f"again-{job.id}", icon=":material/refresh:"):
            launch(runs.recipe_of(job))


def _outcome(job: Job) -> None:
    summary, path = runs.summary_of(job), runs.model_path(job)
    facts = f"Trained on {summary.device}, with {counted(summary.gold, 'gold label')}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{summary.sentence}**", width="stretch")
        download = partial(st.download_button, icon=":material/download:", on_click="ignore")
        download(
            "Predictions",
            lambda: table_bytes(runs.predictions_of(job), "csv"),
            f"predictions-{job.id}.csv",
            MEDIA_TYPES["csv"],
            help="A row per item: its id, the model's label and a probability per class.",
        )
        download("Model", path.read_bytes, runs.model_name(job), help="Open it with `wsui.load_model`: see In Python.")
    st.expander("How it was trained", type="compact").caption(sentence(" ".join((facts, *summary.notes))))


def _curves(job: Job) -> None:
    history = runs.history_of(job)
    drawn = [quantity for quantity in QUANTITIES if history[quantity].notna().any()]
    _row(history, drawn[:2], job.active)
    if drawn[2:]:
        with st.expander("More curves"):
            _row(history, drawn[2:], job.active)


def _row(history: pd.DataFrame, quantities: list[str], growing: bool) -> None:
    for column, quantity in zip(st.columns(len(quantities)) if quantities else (), quantities, strict=True):
        with column, st.container(gap=None):
            curves(training_curve(history, quantity), f"train-{quantity}", growing)
            st.caption(EXPLANATIONS[quantity])
