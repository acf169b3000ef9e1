"""Labeling new votes with the fitted model."""

from typing import Any

import streamlit as st

from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import WARNING, InputError, counted
from wsui.experiments.leaderboard import Score
from wsui.io.options import Options
from wsui.methods.table import title
from wsui.progress import Progress
from wsui.ui import state
from wsui.ui.data.pending import PendingFiles
from wsui.ui.labels import download
from wsui.ui.text import refusal, sentence
from wsui.workspace.export import label_new

_PREVIEW_ROWS = 200


def show(result: Result, score: Score | None) -> None:
    st.markdown(
        f"Label other items with {title(result.method)} as it is fitted here. Sources and classes are matched by name."
    )
    others = (known for known in state.workspace().datasets() if known.id != state.dataset_id() and not known.problem)
    stored = {known.id: known.name for known in others}
    left, right = st.columns(2, gap="medium")
    uploads = left.file_uploader("Files of new votes", accept_multiple_files=True, key=f"new-{state.dataset_id()}")
    other = right.selectbox(
        "Or another dataset", list(stored), None, stored.__getitem__, disabled=bool(uploads) or not stored
    )
    if not uploads and other is None:
        return
    try:
        with state.progress("Labeling the new items") as progress:
            items = _read(uploads, result.data, progress) if uploads else state.workspace().load(str(other))
            labeled = label_new(result, items)
    except InputError as error:
        refusal(error)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(items), 'new item')}** labeled.", width="content")
        download.offer(labeled, "new labels")
    for note in (*labeled.notes, *items.notes):
        if note.startswith(WARNING):
            st.warning(sentence(note.removeprefix(WARNING)))
    st.dataframe(labeled.to_frame().head(_PREVIEW_ROWS), hide_index=True)
    st.caption(labeled.bound.reason + (f" The first {_PREVIEW_ROWS} are shown." if len(items) > _PREVIEW_ROWS else ""))


def _read(uploads: list[Any], like: Dataset, progress: Progress) -> Dataset:
    def taken_in() -> PendingFiles:
        pending = PendingFiles(options=Options(classes=like.classes))
        pending.add_uploads(uploads)
        return pending

    outcome = state.cached(("new votes", *(upload.file_id for upload in uploads)), taken_in).read(progress)
    if outcome.data is None:
        raise InputError(f"{outcome.error} To correct how it is read, keep it on the Data page and choose it here.")
    return outcome.data
