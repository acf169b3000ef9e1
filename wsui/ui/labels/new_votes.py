"""Labeling new votes with the fitted model."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

import wsui
from wsui.data.dataset import Dataset
from wsui.data.readers.reading import WARNING
from wsui.errors import InputError, counted
from wsui.experiments.leaderboard import Entry
from wsui.methods.result import Result
from wsui.ui import state
from wsui.ui.labels import download
from wsui.ui.text import sentence
from wsui.workspace.export import label_new

_PREVIEW_ROWS = 200


def show(result: Result, entry: Entry | None) -> None:
    st.markdown(
        f"Label other items with {result.method} as it is fitted here. Sources and classes are matched by name."
    )
    stored = {
        known.id: known.name
        for known in state.workspace().datasets()
        if known.id != state.dataset_id() and not known.problem
    }
    left, right = st.columns(2, gap="medium")
    upload = left.file_uploader("A file of new votes", key=f"new-votes-{state.dataset_id()}")
    other = right.selectbox(
        "Or another dataset", list(stored), None, stored.__getitem__, disabled=upload is not None or not stored
    )
    if upload is None and other is None:
        return
    with state.progress("Labeling the new items"):
        if upload is not None:
            items = state.cached(("new votes", upload.file_id), lambda: _read(upload, result.data))
        else:
            items = state.workspace().load(str(other))
        labeled = label_new(result, items)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(items), 'new item')}** labeled.", width="content")
        download.buttons(labeled, "new labels")
    for warning in (*labeled.notes[1:], *(note for note in items.notes if note.startswith(WARNING))):
        st.warning(sentence(warning.removeprefix(WARNING)))
    st.dataframe(labeled.to_frame().head(_PREVIEW_ROWS), hide_index=True)
    st.caption(labeled.bound.reason + (f" The first {_PREVIEW_ROWS} are shown." if len(items) > _PREVIEW_ROWS else ""))


def _read(upload: UploadedFile, like: Dataset) -> Dataset:
    with state.workspace().staging() as folder:
        path = folder / Path(upload.name).name
        path.write_bytes(upload.getbuffer())
        try:
            return wsui.load(path, classes=like.classes, within=[folder])
        except InputError as error:
            raise InputError(f"{error} To say how to read it, keep it on the Data page and choose it here.") from error
