"""Taking new items in, and asking for what the model needs and they lack."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, replace

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import WARNING, InputError
from wsui.experiments.batch import Batch
from wsui.jobs import Job
from wsui.methods.model import FittedLabelModel, Model
from wsui.sources.new_items import ABSTAIN, ASK, MISSING, sends_items
from wsui.ui import state
from wsui.ui.data import corrections, review
from wsui.ui.data.pending import PendingFiles, uploader
from wsui.ui.paths import allowed_folders, path_input
from wsui.ui.text import literal, refusal, sentence


@dataclass
class NewItems:
    """What this tab has given for the open dataset, and what the user has said about missing votes."""

    files: PendingFiles | None = None
    stored: str | None = None
    missing: str = ASK
    endpoint: str | None = None
    read_for: Hashable = None
    labeled: Dataset | None = None
    outcome: tuple[Hashable, Batch | Job] | None = None
    """The labels of the ``labeled`` items, or the job that makes them, with what else they depend on."""


def _key() -> str:
    return f"apply-items-{state.dataset_id()}"


def current() -> NewItems | None:
    return st.session_state.get(_key())


def clear() -> None:
    st.session_state.pop(_key(), None)


def take_in() -> None:
    """The ways to give items. The page runs again once there are some."""
    left, right = st.columns(2, gap="medium")
    with left:
        uploads = uploader("Files of new items", "apply-files", help="Anything that the Data page reads.")
    with right:
        path = path_input("Or a file or a folder of images on this computer", f"apply-path-{state.dataset_id()}")
        others = (one for one in state.workspace().datasets() if one.id != state.dataset_id() and not one.problem)
        names = {one.id: one.name for one in others}
        stored = st.selectbox("Or another dataset", names, None, names.__getitem__) if names else None
    if uploads or path:
        files = PendingFiles(paths=[path] if path else [])
        files.add_uploads(uploads)
        st.session_state[_key()] = NewItems(files)
    elif stored:
        st.session_state[_key()] = NewItems(stored=stored)
    if current():
        st.rerun()


def read(new: NewItems, model: Model) -> Dataset | None:
    """The items as the model expects them. Where that fails, the reason and the controls that correct it."""
    if (files := new.files) is None:
        return state.cached(
            ("new items", new.stored, state.workspace().revision(str(new.stored))),
            lambda: state.workspace().load(str(new.stored)),
        )
    if new.read_for != (reader := (model.classes, repr(model.expected))):
        own = replace(files.options, classes=None, coding=None, merge={})
        new.read_for, files.options, files.result = reader, model.expected.options(model.classes, own), None
    with state.progress("Reading") as progress:
        loaded = files.read(progress)
    if loaded.error is not None and loaded.error.question is None:
        refusal(loaded.error)
    for question, choice in files.answers.values():
        if choice is not None or (loaded.error is not None and loaded.error.question == question):
            review.ask(files, question, choice)
    return loaded.data


def show_warnings(given: Dataset) -> None:
    for note in given.notes:
        if note.startswith(WARNING):
            st.warning(sentence(note.removeprefix(WARNING)))


def show_reading(new: NewItems, expanded: bool) -> None:
    if new.files is not None and new.files.result is not None:
        with st.expander("How the files were read", expanded):
            corrections.show(new.files, new.files.result.report)


def ask_for(new: NewItems, error: InputError, model: Model) -> None:
    """Say what is missing. Where that is votes, offer to do without them, or to ask an LLM for its own."""
    if error.question is None or error.question.option != MISSING:
        refusal(InputError(str(error).replace("set roles to give", "give")))
        return
    st.warning(sentence(f"{error.question.text} Give files with a column for each."), icon=":material/help:")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if st.button("Let them abstain", help="The labels may then be worse than those of the old items."):
            new.missing = ABSTAIN
            st.rerun()
        if isinstance(model, FittedLabelModel) and any(map(sends_items, model.own_sources)):
            # A visitor of a shared server may not choose where it sends requests.
            named, is_private = os.environ.get("WSUI_LLM_URL", ""), allowed_folders() is None
            typed = st.text_input("The LLM's endpoint", named, disabled=not is_private, width=340).strip()
            url = typed if is_private else named
            if url and st.button(f"Send the items to {literal(url)}"):
                new.endpoint = url
                st.rerun()
