"""Which sources should vote, and how wrong can their vote be?"""

import streamlit as st

from wsui.ui import state
from wsui.ui.subsets import headline, panels, saved, searches, ticks
from wsui.ui.subsets.choice import assessed, current_choice, publish

st.title("Subsets")
data = state.dataset()
if not data.sources:
    state.stop_for_lack_of_votes(
        "This dataset has no sources to choose from. Add votes on the Data page, or train from its labels."
    )

# The places are laid out first and filled in the order of urgency, so that the bound never waits for a chart.
# Nothing above the checkboxes changes its height, so none moves from under the pointer.
with st.container():
    choice = current_choice(data)
    searches.run_pending(data, choice)
numbers = st.container(key="subset-numbers")
actions = st.container(horizontal=True, gap="xsmall")
listing, charts = st.columns([1, 2], gap="medium")

with numbers:
    current = None
    if choice.names:
        with st.spinner("Bounding the error"):
            current = assessed(data, choice.names, choice.kind)
        choice.record(current)
        headline.show_numbers(current, choice)
    else:
        st.info("No source is ticked. Tick some below, or let a search choose.", icon=":material/checklist:")
publish(data, choice)
with actions:
    searches.show_buttons(data, choice)
    st.space("stretch")
    saved.save_button(data, choice)
    headline.download_button(current)
with listing:
    ticks.show(data, choice)
if current:
    with charts.container(gap="xxsmall"):
        headline.show_grounds(current, choice)
    with charts, st.spinner("Comparing"):
        headline.show_charts(current, choice)

tabs = st.tabs(["Add or drop", "Adversary", searches.TAB, saved.TAB], key="subset-tab", on_change="rerun")
with next(tab for tab in tabs if tab.open):
    if tabs[2].open:
        searches.show(data, choice)
    elif tabs[3].open:
        saved.show(data, choice)
    elif current is None:
        st.caption("Tick a source first.")
    elif tabs[0].open:
        panels.show_effects(current, choice)
    else:
        panels.show_adversary(current)
