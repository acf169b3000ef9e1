"""Open a demo or your own files, and see how they were read before they are kept."""

import streamlit as st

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

overview.show_lead(data)
left, right = st.columns([3, 2], gap="medium") if data is not None else (None, st.container())
with right:
    starting.show()
if left is not None and data is not None:
    with left:
        overview.show_chart(data)
    overview.show_detail(data)
library.show()
