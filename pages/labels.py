"""What are the best labels I can get, and how wrong can they be?"""

import streamlit as st

from wsui.errors import InputError
from wsui.methods.table import title
from wsui.ui import state
from wsui.ui.labels import details, doubtful, download, ranking, selection, snippet, summary
from wsui.ui.text import refusal

st.title("Labels")
data = state.dataset()
if not data.sources and not len(data.gold_items):
    state.stop_for_lack_of_votes(
        "Labels are made from votes or gold, and this dataset has neither. Write rules, or add votes from a file."
    )

lead = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    chosen = selection.choose(data)
    kind = download.choose_format(data, "labels")

result = None
with st.container():
    try:
        with state.progress(f"Fitting {title(chosen.method)}") as report:
            result = chosen.fits.result(chosen.candidate, report)
    except InputError as error:
        refusal(error)
    scores = ranking.start(chosen)
    if result is not None:
        summary.show(lead, chosen, details.with_threshold(result), scores, kind)
        doubtful.warn_of_dispute(result)

views = {
    doubtful.TAB: lambda result, score: doubtful.show(chosen),
    "Weights": details.weights,
    "Mistakes": details.mistakes,
    "Classes": details.classes,
    "Threshold": details.threshold,
    "Least certain": details.uncertain,
    "Python": lambda result, score: snippet.show(chosen),
}
first = doubtful.TAB if len(data.sources) == 1 else None
leaderboard, *tabs = st.tabs(["Leaderboard", *views], default=first, key="view", on_change="rerun")
if leaderboard.open:
    with leaderboard:
        ranking.show(chosen, scores)
for tab, view in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            ranking.follow(chosen, scores, [chosen.method])
            if result is None:
                st.info("Choose a label model that applies to this dataset.")
            else:
                view(result, scores.get(result.method))
state.page_link("apply", "Label new items, or save this model, on the Apply page")
