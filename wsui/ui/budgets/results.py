"""What a sweep has found so far: the answer, the curves, the labels needed, and the numbers."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wsui.experiments.sweep import answers
from wsui.experiments.sweep.cells import SCORES
from wsui.experiments.sweep.draws import replayed
from wsui.experiments.sweep.plan import full_prices
from wsui.experiments.sweep.series import series_named
from wsui.experiments.sweep.summary import MEASURES, failures, group_names, measure_title, one_group, summary_table
from wsui.jobs import Job
from wsui.jobs.sweep import rows_of
from wsui.methods.table import LABEL_MODELS
from wsui.plots.budgets import budget_curves, plug_in_against_truth
from wsui.ui import state
from wsui.ui.budgets.setup import price_inputs
from wsui.ui.chart import chart, table
from wsui.ui.text import sentence

_PLUG_IN = "plug_in"
_MOST_REASONS = 4
_MEANINGS = {
    "accuracy": "The share of scored items labeled right. Each band is one standard error around the mean.",
    "f1": "The mean over the classes of F1, in which a rare class counts as much as a common one.",
    "certified": "An upper limit on the error that holds at the confidence in the title. Trained models have none.",
}


def show_results(job: Job, below: DeltaGenerator | None = None) -> None:
    """The answer and the curves, drawn anew while the job runs; and, ``below``, the detail."""
    everything = rows_of(job)
    if everything.empty:
        return
    names = group_names(everything)
    group = min(names)
    if len(names) > 1:
        group = st.selectbox("Group of datasets", names, format_func=names.__getitem__, key=f"group-{job.id}")
    rows, answer = one_group(everything, group), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = {**MEASURES, _PLUG_IN: "Plug-in against true error"}
        if all(series_named(method).trained for method in job.params["methods"]):
            del shown["certified"], shown[_PLUG_IN]
        measure = st.segmented_control(
            "Measure",
            shown,
            default="accuracy",
            format_func=shown.__getitem__,
            required=True,
            key="measure",
            label_visibility="collapsed",
        )
        flat = bool(measure == _PLUG_IN or rows["labels"].min() == 0)
        log = st.toggle("Log axis", not flat, disabled=flat)
    figure = st.container()
    prices = full_prices(job.params.get("prices"))
    if (rows["buys"] != "gold").any():
        prices = price_inputs(f"prices-{job.id}", prices, rows["buys"])
        st.caption("Other prices move the curves at once. A curve ends early where there are no more items to label.")
    with answer:
        _answer(job, rows, prices)
    with figure:
        if measure == _PLUG_IN:
            _plug_in(rows)
        elif measure == "certified" and rows[measure].isna().all():
            st.info(f"{_MEANINGS[measure]} No method here has one so far.", icon=":material/info:")
        else:
            chart(budget_curves(rows, measure, log=log, prices=prices), "budget-curves")
            st.caption(f"{_MEANINGS[measure]} {answers.trust(rows)}")
    if below is not None:
        with below:
            _needed(rows)
            _numbers(everything, "accuracy" if measure == _PLUG_IN else measure)


def _answer(job: Job, rows: pd.DataFrame, prices: dict[str, float]) -> None:
    first, *rest = answers.findings(rows, prices)
    st.markdown(f"{'' if job.state == 'done' else 'So far, '}**{first}** {' '.join(rest)}")
    if _outdated(job):
        changed = "The sources, the items or the known labels have changed since this sweep. Run it again to use them."
        st.warning(changed, icon=":material/history:")
    for reason, which in list(failures(rows).items())[:_MOST_REASONS]:
        st.warning(f"{which} {sentence(reason)}", icon=":material/warning:")


def _outdated(job: Job) -> bool:
    """A sweep that did not note what it read goes by the dataset's fingerprint, which any gold changes."""
    if "replayed" not in job.params:
        return job.fingerprint not in (None, state.dataset().fingerprint)
    store = state.workspace()
    there = {one.id for one in store.datasets() if not one.problem}
    return any(
        state.cached(("replayed", name, store.revision(name)), partial(_replayed, name)) != then
        for name, then in job.params["replayed"].items()
        if name in there
    )


def _replayed(dataset_id: str) -> str:
    return replayed(state.dataset() if dataset_id == state.dataset_id() else state.workspace().load(dataset_id))


def _plug_in(rows: pd.DataFrame) -> None:
    meaning = "The plug-in worst case is the highest error possible if the rates measured on the gold were exact."
    valued = rows.dropna(subset="plug_in")
    if valued.empty:
        searches = " or ".join(method.title for method in LABEL_MODELS.values() if method.program)
        st.info(f"{meaning} None of these methods has one: add {searches}.", icon=":material/info:")
        return
    chart(plug_in_against_truth(rows), "budget-plug-in")
    misled = (valued["plug_in"] < valued["true_error"] - 1e-9).sum()
    st.caption(f"{meaning} It is no guarantee: it lies below the true error in {misled:,} of {len(valued):,} cells.")


def _needed(rows: pd.DataFrame) -> None:
    st.subheader("How many labels do I need?")
    target = st.number_input(
        "For an accuracy of (%)", 1.0, 100.0, 90.0, 1.0, format="%g", key="target", width=200, persist_state="session"
    )
    confidence = f"{100 * rows['confidence'].iloc[0]:g}% confidence"
    needs = answers.labels_needed(rows, target / 100).map(str).rename(index=lambda name: series_named(name).title)
    needs.columns = pd.Index([f"To reach {target:g}%", f"To certify {target:g}%, at {confidence}"])
    table(needs.rename_axis("Method"), "labels-needed", "Labels needed, or bags where a method learns from those")
    st.caption(
        "Read off the mean curves. An extrapolation fits a power law to them, so take it as a rough guide. "
        "An audit on the Annotate page may certify with fewer labels."
    )


def _numbers(rows: pd.DataFrame, measure: str) -> None:
    table(
        summary_table(rows, measure, titles=True),
        "sweep-table",
        f"{measure_title(rows, measure)} in %, mean ± standard error",
    )
    if (cells := st.expander("Every cell", on_change="rerun", key="every-cell")).open:
        with cells:
            table(rows, "sweep-rows", "A row per dataset, method, budget and repeat", percent=SCORES, hide_index=True)
