"""The workspace's datasets: open, rename, export and delete."""

import streamlit as st

from wsui import jobs
from wsui.errors import InputError, counted
from wsui.ui import state
from wsui.ui.bundle import export_button
from wsui.ui.text import literal, refusal, sentence
from wsui.workspace import Entry

SHORT_LIST = 8


def show() -> None:
    entries = sorted(state.workspace().datasets(), key=lambda entry: entry.created, reverse=True)
    if not entries:
        return
    st.subheader("Your datasets")
    if len(entries) > SHORT_LIST and not st.toggle(f"Show all {len(entries):,}"):
        entries = [
            entry for place, entry in enumerate(entries) if place < SHORT_LIST or entry.problem or _is_open(entry)
        ]
    for entry in entries:
        _row(entry)


def _is_open(entry: Entry) -> bool:
    return state.has_dataset() and entry.id == state.dataset_id()


def _row(entry: Entry) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        if entry.problem:
            st.markdown(
                f"**{literal(entry.name)}**  \n:red[:material/error:] {sentence(entry.problem)}", width="stretch"
            )
        else:
            sizes = " · ".join(map(counted, (entry.items, entry.sources, entry.classes), ("item", "source", "class")))
            badge = " :blue-badge[open]" if _is_open(entry) else ""
            st.markdown(f"**{literal(entry.name)}**{badge}  \n:small[:gray[{sizes}]]", width="stretch")
            st.button(
                "Open", key=f"open-{entry.id}", on_click=state.open_dataset, args=(entry.id,), disabled=_is_open(entry)
            )
            if st.button("Rename", key=f"rename-{entry.id}", icon=":material/edit:"):
                st.session_state["data-asking"] = ("rename", entry.id)
            export_button(state.workspace(), entry.id)
        if st.button("Delete", key=f"delete-{entry.id}", icon=":material/delete:"):
            st.session_state["data-asking"] = ("delete", entry.id)
    action, identifier = st.session_state.get("data-asking", (None, None))
    if identifier == entry.id:
        try:
            (_rename if action == "rename" else _delete)(entry)
        except InputError as error:
            refusal(error)


def _rename(entry: Entry) -> None:
    with st.form(f"new-name-{entry.id}"), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("New name", entry.name, max_chars=max(80, len(entry.name)))
        save, cancel = st.form_submit_button("Save", type="primary"), st.form_submit_button("Cancel")
    if save:
        state.workspace().rename(entry.id, name)
    if save or cancel:
        _done()


def _delete(entry: Entry) -> None:
    st.warning(
        f"Delete **{literal(entry.name)}** with its gold labels, subsets, runs and figures? This can't be undone.",
        icon=":material/warning:",
    )
    with st.container(horizontal=True):
        delete, cancel = st.button("Delete for good", type="primary"), st.button("Keep it")
    if delete:
        for job in jobs.list_jobs(state.workspace(), entry.id):  # Windows can't delete a log that a job has open.
            jobs.cancel(job)
        state.workspace().delete(entry.id)
        if _is_open(entry):
            left = [other.id for other in state.workspace().datasets() if not other.problem]
            state.open_dataset(left[-1] if left else None)
    if delete or cancel:
        _done()


def _done() -> None:
    del st.session_state["data-asking"]
    st.rerun()
