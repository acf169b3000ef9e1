"""Name a target error, and label by keyboard until it is certified."""

import streamlit as st

from wsui.ui import state
from wsui.ui.annotate import import_export, queues, review
from wsui.workspace.annotator import Annotator

TABS = {"Label": queues.show, "Review": review.show, "Import and export": import_export.show}

st.title("Annotate")
annotator = Annotator(state.workspace(), state.dataset_id())
for tab, show in zip(st.tabs(list(TABS), key="annotate-tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(annotator)
