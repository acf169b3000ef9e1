"""The Review tab: gold that the sources or the content contradict, and all the gold, to confirm, change or remove."""

import numpy as np
import streamlit as st

from wsui.data.provenance import Origin
from wsui.errors import counted, unknown
from wsui.methods.issues import doubted_gold
from wsui.ui import state
from wsui.ui.annotate import error_panel
from wsui.ui.annotate.keyboard import show_screen
from wsui.ui.annotate.options import COLUMNS, grid_size
from wsui.ui.annotate.refits import refitter_for
from wsui.ui.annotate.screen import Screen, from_list
from wsui.ui.items import show_items
from wsui.ui.text import sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import REVIEW

_DOUBTED, _ALL = "Second look", "All gold"


def show(annotator: Annotator) -> None:
    data = annotator.data
    if not len(data.gold_items):
        st.info("There is no gold to review yet. Label some items first.")
        return
    with state.progress("Checking the gold"):
        doubted = state.cached("doubted gold", lambda: doubted_gold(data))
    with annotator.held() as now:
        doubted = doubted[~np.isin(doubted, now.history.reviewed())]
    st.session_state.setdefault("review-which", _DOUBTED if len(doubted) else _ALL)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        which = st.segmented_control("Show", [_DOUBTED, _ALL], required=True, key="review-which")
        items, filters = (doubted, ()) if which == _DOUBTED else _filtered(annotator)
    found = f"The sources or similar items contradict {counted(len(items), 'gold label')} that you have not reviewed."
    st.markdown(found if which == _DOUBTED else f"{counted(len(items), 'gold label')}, the latest answers first.")
    left, right = st.columns(COLUMNS, gap="medium")
    with left:
        place, size = st.container(), grid_size(data)
        st.caption(
            "Press the same class to confirm a label, or another to change it. You now see the votes, so a random "
            "label that you change or remove counts as an error in the certificate."
        )
        with place:
            screen = show_screen(
                (REVIEW, which, filters, size),
                lambda: Screen(annotator, REVIEW, from_list(items), size, show_votes=bool(data.sources)),
                refitter_for(REVIEW),
            )
    with right:
        error_panel.show(screen.annotator, REVIEW)
    if (listing := st.expander("As a list", key="review-list", on_change="rerun")).open:
        with listing:
            show_items(data, items, "review-items", lambda item: {"Origin": Origin(data.origin[item]).name.lower()})


def _filtered(annotator: Annotator) -> tuple[np.ndarray, tuple[object, ...]]:
    data, items, suffix = annotator.data, annotator.answered(), annotator.dataset_id
    origins = [origin.name.lower() for origin in list(Origin)[1:]]
    label = st.selectbox("Class", data.classes, None, key=f"review-class-{suffix}", placeholder="any", width=190)
    origin = st.selectbox("Origin", origins, None, key="review-origin", placeholder="any", width=150)
    wanted = st.text_input("Item id", key=f"review-id-{suffix}", width=190).strip()
    if label is not None:
        items = items[data.gold[items] == data.classes.index(label)]
    if origin is not None:
        items = items[data.origin[items] == Origin[origin.upper()]]
    if wanted:
        if wanted not in (ids := data.ids[items]):
            st.caption(sentence(unknown("such gold item", wanted, ids[:2_000])))
        items = items[ids == wanted]
    return items, (label, origin, wanted)
