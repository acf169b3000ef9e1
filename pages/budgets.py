"""Compare accuracy and certified error against the number of labels, or run the papers' experiments."""

import streamlit as st

from wsui.ui.budgets.papers import show_papers
from wsui.ui.budgets.sweeps import show_sweeps
from wsui.ui.budgets.target_replay import show_replay

st.title("Budgets")
tabs = ["This dataset", "To a target", "The papers"]
own, replay, papers = st.tabs(tabs, key="view", on_change="rerun", bind="query-params")
if own.open:
    with own:
        show_sweeps()
if replay.open:
    with replay:
        show_replay()
if papers.open:
    with papers:
        show_papers()
