"""Subsets saved by name in the workspace."""

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed
from wsui.ui import state
from wsui.ui.subsets.choice import Choice, assessed
from wsui.ui.subsets.tables import show_subsets
from wsui.ui.text import literal, refusal, sentence
from wsui.workspace.records import Records

TAB = "Saved"


def save_button(data: Dataset, choice: Choice) -> None:
    """Ask for a name and save the ticked sources under it."""
    with (
        st.popover("Save", icon=":material/bookmark:", disabled=not choice.names),
        st.form("save-subset", border=False),
    ):
        name = st.text_input("Name of this subset", max_chars=80).strip()
        if st.form_submit_button("Save subset", type="primary"):
            try:
                _save(name, [source for source in data.sources if source in (choice.names or ())])
            except InputError as error:
                refusal(error)
            else:
                st.success(f"Saved as {literal(name)}.")
                st.session_state["subset-tab"] = TAB


def show(data: Dataset, choice: Choice) -> None:
    """The saved subsets at the present gold, to compare, tick or delete."""
    records = _records()
    for problem in records.problems():
        st.warning(sentence(problem))
    saved = {name: _sources(record) for name, record in records.all().items()}
    if not saved:
        st.info("No subset is saved for this dataset. Tick some sources and press Save.")
        return
    usable = {name: sources for name, sources in saved.items() if sources and set(sources) <= set(data.sources)}
    if broken := [name for name in saved if name not in usable]:
        st.warning(sentence(f"These name sources that the dataset does not have: {listed(broken)}."))
    if usable:
        show_subsets(
            {name: assessed(data, sources) for name, sources in usable.items()}, "saved-table", "Saved subsets"
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Saved subset", list(saved), width=300)
        st.button("Tick its sources", on_click=choice.tick, args=(saved[name], name), disabled=name not in usable)
        if st.button("Delete", icon=":material/delete:"):
            records.delete(name)
            st.rerun()


def _records() -> Records:
    return state.workspace().records(state.dataset_id(), "subsets")


def _sources(record: dict[str, object]) -> list[str]:
    sources = record.get("sources")
    return [str(source) for source in sources] if isinstance(sources, list) else []


def _save(name: str, sources: list[str]) -> None:
    earlier = _records().get(name)
    if earlier is not None and _sources(earlier) != sources:
        raise InputError(f"Another subset is saved as {listed([name])}. Choose another name, or delete that one first.")
    _records().save(name, {"sources": sources})
