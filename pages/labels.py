"""What are the best labels I can get, and how wrong can they be?"""

import streamlit as st

from wsui.errors import InputError
from wsui.ui import state
from wsui.ui.labels import choice, download, inside, new_votes, ranking, recipe, summary
from wsui.ui.text import refusal

st.title("Labels")
data = state.dataset()
if not data.sources and not len(data.gold_items):
    state.stop_for_lack_of_votes(
        "Label models need votes or gold, and this dataset has neither. Add votes, or train from what it has."
    )

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    chosen = choice.choose(data)

result = None
with st.container():
    try:
        with state.progress(f"Fitting {chosen.run.method}") as report:
            result = chosen.board.result(chosen.run, report)
    except InputError as error:
        refusal(error)
    entries = ranking.start(chosen)
    if result is not None:
        summary.show(result, entries)
        with controls:
            download.buttons(result, "labels")

views = {
    "Weights": inside.weights,
    "Mistakes": inside.mistakes,
    "Threshold": inside.threshold,
    "Least certain": inside.uncertain,
    "New votes": new_votes.show,
    "Python": lambda result, entry: recipe.show(chosen),
}
board_tab, *tabs = st.tabs(["Leaderboard", *views], key="view", on_change="rerun")
if board_tab.open:
    with board_tab:
        ranking.show(chosen, entries)
for tab, view in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            ranking.follow(chosen, entries, every_method=False)
            if result is None:
                st.info("Choose a label model that applies to this dataset.")
            else:
                view(result, entries.get(result.method))
