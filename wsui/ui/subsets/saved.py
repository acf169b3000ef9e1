"""Subsets saved by name in the workspace, each as the lasting ids of its sources."""

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed
from wsui.ui import state
from wsui.ui.subsets.selection import Selection, assessed, names_of
from wsui.ui.subsets.tables import show_subsets
from wsui.ui.text import literal, refusal, sentence
from wsui.workspace.records import Records

TAB = "Saved"


def save_button(data: Dataset, selection: Selection) -> None:
    """Ask for a name and save the ticked sources under it."""
    with (
        st.popover("Save", icon=":material/bookmark:", disabled=not selection.ids),
        st.form("save-subset", border=False),
    ):
        name = st.text_input("Name of this subset", max_chars=80).strip()
        if st.form_submit_button("Save subset", type="primary"):
            try:
                _save(name, [id_ for id_ in data.source_ids if id_ in (selection.ids or ())])
            except InputError as error:
                refusal(error)
            else:
                st.success(f"Saved as {literal(name)}.")
                st.session_state["subset-tab"] = TAB


def saved_subsets(data: Dataset) -> dict[str, list[str]]:
    """The saved subsets whose sources are all in use, with the present names of those."""
    saved = {name: _sources(record) for name, record in _records().all().items()}
    return {name: names_of(data, ids) for name, ids in saved.items() if ids and set(ids) <= set(data.source_ids)}


def show(data: Dataset, selection: Selection) -> None:
    """The saved subsets at the present gold, to compare, tick or delete."""
    records, usable, key = _records(), saved_subsets(data), f"saved-subset-{state.dataset_id()}"
    for problem in records.problems():
        st.warning(sentence(problem))
    saved = {name: _sources(record) for name, record in records.all().items()}
    if not saved:
        st.info("No subset is saved for this dataset. Tick some sources and press Save.")
        return
    for name in (name for name in saved if name not in usable):
        st.warning(sentence(f"The subset {listed([name])} cannot be used now: {_lack(data, saved[name])}."))
    if usable:
        show_subsets({name: assessed(data, names) for name, names in usable.items()}, "saved-table", "Saved subsets")

    def delete(name: str) -> None:
        records.delete(name)
        st.session_state[key] = None  # Or a second click would delete the next one.

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Saved subset", list(saved), key=key, width=300)
        ticks = (saved.get(name, ()), name)
        st.button("Tick its sources", f"use-{name!r}", on_click=selection.tick, args=ticks, disabled=name not in usable)
        st.button(
            "Delete", f"delete-{name!r}", on_click=delete, args=(name,), icon=":material/delete:", disabled=not name
        )


def _lack(data: Dataset, ids: list[str]) -> str:
    if names := [source.name for source in data.all_sources if source.id in ids and not source.in_use]:
        return f"you have left out {listed(names)}, which you can take back on the Data page"
    return "it names sources that this dataset does not have"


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
