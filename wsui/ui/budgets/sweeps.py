"""The open dataset's sweeps: what to do before the first, and afterwards the one on show."""

import streamlit as st

from wsui import jobs
from wsui.experiments.sweep.draws import FEWEST_KNOWN, known_labels
from wsui.learning.options import input_kind
from wsui.ui import state
from wsui.ui.budgets.results import show_results
from wsui.ui.budgets.setup import setup_form
from wsui.ui.first_look import first_sweep
from wsui.ui.jobs import job_panel


def show_sweeps() -> None:
    """The answer comes first, and the form is folded away once there is one."""
    data = state.dataset()
    sweeps = {job.id: job for job in jobs.list_jobs(state.workspace(), state.dataset_id(), "sweep")}

    if not sweeps:
        st.markdown(
            "**How many more gold labels are worth buying?** A sweep hides the labels that you have, reveals a few at "
            "a time, and scores every method on the same unseen items."
        )
        if not data.sources and input_kind(data):
            st.markdown("With no votes here, a sweep compares gold, bags and complementary labels at equal cost.")
        if not data.sources and input_kind(data) is None:
            st.info("That takes votes, text, images or features to learn from, and these items have none.")
            state.page_link("data")
        elif (known_labels(data)[0] >= 0).sum() < FEWEST_KNOWN:
            st.info(
                f"That takes at least {FEWEST_KNOWN} random gold labels that are newer than the sources; 100 give a "
                "useful curve. Imported gold counts once you have said that it is a random sample.",
                icon=":material/edit:",
            )
            state.page_link("annotate", "Label some on the Annotate page")
        else:
            with st.container():
                first_sweep(data)
            setup_form(data)
        return

    labels = {name: f"{job.title} ({job.created[:16].replace('T', ', ')} UTC)" for name, job in sweeps.items()}
    results, controls, detail = st.container(), st.container(), st.container()
    with controls:
        job = sweeps[
            st.selectbox("Sweep on show", sweeps, format_func=labels.__getitem__)
            if len(sweeps) > 1
            else next(iter(sweeps))
        ]
        if job.state == "done":
            job_panel(job)
        with st.expander("Change or widen this sweep", key=f"widen-{job.id}", icon=":material/tune:"):
            setup_form(data, job)
    with results:
        if job.state != "done":
            job_panel(job, show_results if job.active else None)
        if not job.active:
            show_results(job, detail)
