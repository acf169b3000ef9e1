"""Open a demo or your own files, and see how they were read before they are kept."""

import streamlit as st

from wsui.data.demos import DEMOS
from wsui.errors import InputError
from wsui.ui import state
from wsui.ui.data import library, overview, pending, review, starting
from wsui.ui.text import refusal

st.title("Data")
if files := pending.current():
    review.show(files)
    st.stop()

data = None
try:
    data = state.dataset() if state.has_dataset() else None
except InputError as error:  # A damaged dataset must not keep the user from opening or deleting others.
    refusal(error)

is_newcomer = all(entry.name in DEMOS for entry in state.workspace().datasets())
if is_newcomer or data is None:
    starting.show_purpose()
    starting.show()
if data is not None:
    overview.show(data)
if not is_newcomer and data is not None:
    st.subheader("Start with other data")
    starting.show()
library.show()
