"""Add gold labels by keyboard, and watch the certificate tighten."""

import streamlit as st

from wsui.ui import state
from wsui.ui.annotate import import_export, queues, review
from wsui.workspace.annotator import Annotator

TABS = {"Label": queues.show, "Review": review.show, "Import and export": import_export.show}

st.title("Annotate")
annotator = Annotator(state.workspace(), state.dataset_id())
st.markdown("Press a class's key to label the item. Each answer is saved at once, and reaches every other page.")
for tab, show in zip(st.tabs(list(TABS), key="annotate-tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(annotator)
