"""Train: launch runs, follow them, and compare them."""

import streamlit as st

from wsui import jobs
from wsui.ui import state
from wsui.ui.first_look import first_model
from wsui.ui.train.diagnostics import show_diagnostics
from wsui.ui.train.form import show_form
from wsui.ui.train.history import show_answer, show_history
from wsui.ui.train.images import show_images
from wsui.ui.train.run import show_runs

st.title("Train")
data = state.dataset()
runs = jobs.list_jobs(state.workspace(), state.dataset_id(), "train")
show_answer(data, runs)

train, compare, diagnose, images = st.tabs(
    ["Runs", "Compare", "Diagnostics", "From images"], key="tab", on_change="rerun", bind="query-params"
)
if train.open:
    with train:
        with st.container():
            if not runs:
                first_model(data)
        show_form(data)
        show_runs(data, runs)
if compare.open:
    with compare:
        show_history(data, runs)
if diagnose.open:
    with diagnose:
        show_diagnostics(data)
if images.open:
    with images:
        show_images(data)
