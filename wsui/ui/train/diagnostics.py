"""Why the unbiased estimator overfits on complementary labels, shown on this dataset."""

from dataclasses import replace

import streamlit as st

from wsui import jobs
from wsui.data.dataset import Dataset
from wsui.jobs import Job, runs
from wsui.jobs.recipe import Recipe
from wsui.learning import options
from wsui.learning.supervision import kinds_in
from wsui.methods.table import SURROGATES, UNBIASED
from wsui.plots.training import gradient_error, training_risk
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.jobs import job_panel
from wsui.ui.train.device import show_device
from wsui.ui.train.form import backbone_choice, widget


def show_diagnostics(data: Dataset) -> None:
    """The form, and the latest results."""
    st.markdown(
        "Two ways to learn from complementary labels (“not this class”). **URE**, the unbiased risk estimator, is "
        "right on average but noisy. **SCL**, the surrogate complementary loss, is biased but steady."
    )
    own = "complementary" in kinds_in(data)
    if options.input_kind(data) and (own or data.truth is not None or len(data.gold_items)):
        _form(data, Recipe(UNBIASED, complementary=None if own else {"kind": "uniform"}))
    else:
        needs = "items with images, features or text, and either complementary labels or true labels to make them from"
        st.info(f"This needs {needs}. Every demo has them.", icon=":material/info:")
        state.page_link("data")
    for job in jobs.list_jobs(state.workspace(), state.dataset_id(), "diagnostics"):
        job_panel(job, lambda current: _results(data, current))


def _form(data: Dataset, recipe: Recipe) -> None:
    with st.container(border=True):
        model, backbone, button = st.columns([1, 1, 2], vertical_alignment="bottom")
        with backbone:
            frozen = backbone_choice(data, "diagnosed backbone")
        models = options.models_for(data, frozen)
        titles = options.MODEL_TITLES.__getitem__
        name = model.selectbox("Model", models, models.index("mlp"), titles, **widget(f"diagnosed model {models}"))
        with button, st.container(horizontal=True, vertical_alignment="center"):
            clicked = st.button("Compare URE and SCL", type="primary", icon=":material/play_arrow:")
            show_device()
        if len(data.classes) == 2:
            st.caption("With two classes, “not this class” is the true label. Try a dataset with more classes.")
    if clicked:
        runs.launch_diagnostics(state.workspace(), state.dataset_id(), replace(recipe, model=name, backbone=frozen))
        st.rerun()


def _results(data: Dataset, job: Job) -> None:
    tables = runs.diagnostics_of(job)
    if tables and job.fingerprint != data.fingerprint:
        st.caption(":material/history: Made with older gold or data.")
    if (risks := tables.get("risks")) is not None:
        below = risks.loc[(risks["method"] == UNBIASED) & (risks["risk"] < 0), "epoch"]
        course = f"goes negative at epoch {below.min():.0f}" if len(below) else "stays above zero in this run"
        st.markdown(f"**URE's training risk {course}.** No true risk is below zero: going there is overfitting.")
        chart(training_risk(risks), f"risk-{job.id}")
    if (errors := tables.get("gradients")) is not None:
        variance = errors.groupby("method")["variance"].mean()
        if variance.get(SURROGATES[0], 0) > 0 and UNBIASED in variance:
            ratio = variance[UNBIASED] / variance[SURROGATES[0]]
            st.markdown(f"**URE's gradient has {ratio:,.{0 if ratio >= 10 else 1}f} times the variance of SCL's.**")
        for column, part in zip(st.columns(2), ("bias", "variance"), strict=True):
            with column:
                chart(gradient_error(errors, part), f"{part}-{job.id}")
        if errors["cosine"].notna().any():
            chart(gradient_error(errors, "cosine"), f"cosine-{job.id}")
        st.caption(
            "Against the gradient that the true labels would give. Bias is how far off it is on average; variance is "
            "how much it depends on which complementary label was drawn. A cosine of 1 is the same direction."
        )
    elif job.state == "done":
        st.caption("The bias and variance of the gradients need some true labels, and this dataset has none.")
