"""Adding, renaming and leaving out the open dataset's sources."""

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.editing import rename_sources
from wsui.errors import InputError
from wsui.io.options import Options
from wsui.ui import state
from wsui.ui.data.pending import PendingFiles, begin, uploader
from wsui.ui.text import refusal


def show(data: Dataset) -> None:
    try:
        if uploads := uploader(
            "Add sources from a file",
            "data-sources",
            help="Any file of votes. Its rows are joined to the items by id, or in order where it has no ids.",
        ):
            begin(PendingFiles(state.dataset_id(), Options(classes=data.classes)), uploads)
            st.rerun()
        if data.sources:
            _rename(data)
        if data.sources or data.left_out:
            _leave_out(data)
    except InputError as error:
        refusal(error)


def _rename(data: Dataset) -> None:
    """The form keeps what was entered after a refusal, so that a second try renames the same source."""
    identifier, names = state.dataset_id(), dict(zip(data.source_ids, data.sources, strict=True))
    with (
        st.form(f"rename-source-{identifier}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        source = st.selectbox(
            "Rename a source", names, format_func=names.__getitem__, key=f"rename-{identifier}-source"
        )
        new = st.text_input("To", max_chars=200, key=f"rename-{identifier}-to-{hash(data.sources)}")
        if not st.form_submit_button("Rename source"):
            return
    state.workspace().update(identifier, lambda now: rename_sources(now, {names[source]: new}))
    st.rerun()


def _leave_out(data: Dataset) -> None:
    identifier, everyone = state.dataset_id(), [*data.sources, *data.left_out]
    with st.form(f"leave-out-{identifier}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = set(st.multiselect("Sources left out", everyone, data.left_out, placeholder="None"))
            submitted = st.form_submit_button("Apply")
        st.caption(
            "They stay stored: take one off this list to use it again. Gold from before the choice still certifies, "
            "but only new random labels or an audit can show what leaving them out has gained."
        )
    if submitted:
        out, back = chosen - set(data.left_out), set(data.left_out) - chosen

        def switch(now: Dataset) -> Dataset:
            used = (set(now.sources) | back) - out
            return now.take_sources([source.name for source in now.all_sources if source.name in used])

        state.workspace().update(identifier, switch)
        st.rerun()
