"""Which sources are good, and which merely repeat each other?"""

import streamlit as st

from wsui.ui import state
from wsui.ui.sources import accuracy, clicks, pairs, summary

st.title("Sources")
data = state.dataset()
if not data.sources:
    state.stop_for_lack_of_votes(
        "This dataset has no sources. Write rules, add votes on the Data page, or train from the labels that it has."
    )

with state.progress("Measuring the sources"):
    findings = state.cached("source findings", lambda: summary.Findings.of(data, state.confidence()))
summary.show(data, findings)
clicked = [accuracy.show_charts(data, findings), pairs.show(data), accuracy.show_table(data, findings)]
clicks.open_details(data, findings, next(filter(None, clicked), None))
