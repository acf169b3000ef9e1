"""Compare accuracy and certified error against the number of labels, or run the papers' experiments."""

import streamlit as st

from wsui.ui.budgets.papers import show_papers
from wsui.ui.budgets.sweeps import show_sweeps

st.title("Budgets")
own, papers = st.tabs(["This dataset", "The papers"], key="view", on_change="rerun", bind="query-params")
if own.open:
    with own:
        show_sweeps()
if papers.open:
    with papers:
        show_papers()
