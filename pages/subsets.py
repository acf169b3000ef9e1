"""Which sources should vote, and how wrong can their vote be?"""

import streamlit as st

from wsui.ui import state
from wsui.ui.subsets import headline, panels, saved, searches, ticks
from wsui.ui.subsets.selection import assessed, current_selection, names_of, write_url

st.title("Subsets")
data = state.dataset()
if not data.sources:
    state.stop_for_lack_of_votes(
        "This dataset has no sources to choose from. Add votes on the Data page, or train from its labels."
    )

# The places are laid out first and filled in the order of urgency, so that the bound never waits for a chart.
# Nothing above the checkboxes changes its height, so none moves from under the pointer.
with st.container():
    selection = current_selection(data)
    opening = searches.opening_search(data, selection)
    searches.run_pending(data, selection)
numbers = st.container(key="subset-numbers")
actions = st.container(horizontal=True, gap="xsmall")
listing, charts = st.columns([1, 2], gap="medium")

with numbers:
    current = None
    if selection.ids:
        with st.spinner("Bounding the error"):
            current = assessed(data, names_of(data, selection.ids), selection.kind)
        selection.record(current)
        headline.show_numbers(current, selection)
    else:
        st.info("No source is ticked. Tick some below, or let a search choose.", icon=":material/checklist:")
if not opening:
    write_url(data, selection)
with actions:
    searches.show_buttons(data, selection)
    st.space("stretch")
    saved.save_button(data, selection)
    headline.download_button(current)
with listing:
    ticks.show(data, selection)
if current:
    with charts.container(gap="xxsmall"):
        headline.show_trail(current, selection)
if opening:
    searches.run(data, selection, opening)
    st.rerun()

names = ["Compared", "Add or drop", "Adversary", searches.TAB, saved.TAB]
tabs = st.tabs(names, key="subset-tab", on_change="rerun")
with next(tab for tab in tabs if tab.open):
    if tabs[3].open:
        searches.show(data, selection)
    elif tabs[4].open:
        saved.show(data, selection)
    elif current is None:
        st.caption("Tick a source first.")
    elif tabs[0].open:
        panels.show_comparison(current)
    elif tabs[1].open:
        panels.show_effects(current, selection)
    else:
        panels.show_adversary(current)
