"""Adding, renaming and leaving out the open dataset's sources."""

from dataclasses import replace

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.editing import rename_sources
from wsui.errors import InputError, counted
from wsui.io.options import Options
from wsui.ui import state
from wsui.ui.data.intake import Intake, begin, uploader
from wsui.ui.text import refusal


def show(data: Dataset) -> None:
    try:
        if uploads := uploader(
            "Add sources from a file",
            "data-sources",
            help="Any file of votes. Its rows are joined to the items by id, or in order where it has no ids.",
        ):
            begin(Intake(state.dataset_id(), Options(classes=data.classes)), uploads)
            st.rerun()
        if data.sources:
            _rename(data)
            _leave_out(data)
    except InputError as error:
        refusal(error)


def _rename(data: Dataset) -> None:
    store, identifier = state.workspace(), state.dataset_id()
    with (
        st.form(f"rename-source-{identifier}", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        old = st.selectbox("Rename a source", data.sources)
        new = st.text_input("To", max_chars=200).strip()
        if not st.form_submit_button("Rename source"):
            return
    with store.lock(identifier):
        store.replace(identifier, rename_sources(store.load(identifier), {old: new}))
        subsets = store.records(identifier, "subsets")
        for name, record in subsets.all().items():
            if isinstance(record.get("sources"), list) and old in record["sources"]:
                subsets.save(
                    name, record | {"sources": [new if source == old else source for source in record["sources"]]}
                )
    st.rerun()


def _leave_out(data: Dataset) -> None:
    store, identifier = state.workspace(), state.dataset_id()
    with st.form(f"leave-out-{identifier}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = st.multiselect("Leave sources out", data.sources, placeholder="Choose sources")
            submitted = st.form_submit_button("Make a copy without them")
        st.caption(
            "The copy has the same gold, and this dataset stays as it is. Sources dropped after seeing gold loosen "
            "the copy's certificates, until an audit on the Annotate page."
        )
    if not submitted:
        return
    if not names:
        raise InputError("Choose the sources to leave out.")
    fewer = data.take_sources([name for name in data.sources if name not in set(names)])
    name = f"{data.name} without {counted(len(names), 'source')}"
    copy = replace(
        store.stored(identifier), sources=fewer.sources, votes=fewer.votes, left_out=fewer.left_out, name=name
    )
    with state.progress("Copying") as progress:
        state.open_dataset(store.add(copy, progress, gold_from=identifier))
    st.rerun()
