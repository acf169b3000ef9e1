"""The row of options under the item, which every queue has."""

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.ui.annotate.error_panel import SKIPPED
from wsui.ui.annotate.screen import GRID
from wsui.workspace.annotator import Annotator

COLUMNS = (1.4, 1)


def show(annotator: Annotator, queue: str) -> tuple[int, bool, bool]:
    """How many items to show at once, whether with their votes, and whether the skipped ones."""
    data = annotator.data
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        size = grid_size(data)
        meaning = "Hidden so that they don't sway you. An answer that you change after seeing them counts as an error."
        votes = bool(data.sources) and st.toggle("Show the votes", key="annotate-votes", help=meaning)
        skipped = st.session_state.get(SKIPPED) == queue and len(annotator.skipped(queue)) > 0
        if skipped:
            st.button("Back to the queue", on_click=st.session_state.pop, args=(SKIPPED,))
        else:
            st.session_state.pop(SKIPPED, None)
    return size, votes, skipped


def grid_size(data: Dataset) -> int:
    """How many items to show at once."""
    meaning = "Click images, or shift-click a run of them, and press a class's key to label them all."
    return GRID if data.has_images and st.toggle("Grid", key="annotate-grid", help=meaning) else 1
