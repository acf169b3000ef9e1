"""The items under a label model's confusion matrix: all its mistakes, or those of the cell that was clicked."""

from typing import Any

import numpy as np
import streamlit as st

from wsui.analysis.behind import vote_summary
from wsui.data.dataset import Dataset
from wsui.experiments.estimate import TRUTH, Estimate
from wsui.ui import state
from wsui.ui.item_filters import Shown
from wsui.ui.items import show_items
from wsui.ui.text import literal

_CLEARED = "confusion-cleared"


def matrix_key() -> str:
    """The key of the chart. Only a new key clears a chart's selection."""
    return f"confusion-{state.dataset_id()}-{st.session_state.get(_CLEARED, 0)}"


def show(data: Dataset, estimate: Estimate, clicked: list[dict[str, Any]]) -> None:
    """The surest labels come first."""
    chosen, kept = ~estimate.right, f"{matrix_key()}-cell"
    if clicked:  # Correcting an item redraws the matrix, which then forgets its selection.
        st.session_state[kept] = clicked[0]["customdata"]
    with st.container(horizontal=True, vertical_alignment="center"):
        if (cell := st.session_state.get(kept)) and max(cell) < len(data.classes):
            chosen = (estimate.truth == cell[0]) & (estimate.labels == cell[1])
            st.markdown(f"**Truly {literal(data.classes[cell[0]])}, labeled {literal(data.classes[cell[1]])}**")
            st.button("Show all the mistakes", on_click=_clear, icon=":material/close:", size="small")
        else:
            st.markdown("**The mistakes, surest first.** Click a cell of the matrix for its items.")
    shown, truth = Shown(np.full(len(data), -1), np.zeros(len(data))), np.full(len(data), -1)
    shown.labels[estimate.items], shown.probability[estimate.items] = estimate.labels, estimate.probability
    truth[estimate.items] = estimate.truth

    def notes(item: int) -> dict[str, str]:
        label = {"Label": f"{data.classes[shown.labels[item]]} ({shown.probability[item]:.0%})"}
        hidden = {"Hidden truth": data.classes[truth[item]]} if estimate.basis == TRUTH else {}
        return label | hidden | ({"Votes": vote_summary(data, item)} if data.sources else {})

    order = np.argsort(-estimate.probability[chosen], kind="stable")
    show_items(data, estimate.items[chosen][order], "mistakes", notes, shown=shown)


def _clear() -> None:
    st.session_state[_CLEARED] = st.session_state.get(_CLEARED, 0) + 1
