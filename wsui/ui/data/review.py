"""How the files were read, what is still unclear, and the decision to keep them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources, gold_as_source, hide_gold, is_fully_labeled
from wsui.data.ids import locate
from wsui.errors import WARNING, InputError, Question, counted, listed
from wsui.ui import state
from wsui.ui.data import classes, corrections
from wsui.ui.data.overview import contents, show_notes
from wsui.ui.data.pending import LoadResult, PendingFiles, end, uploader
from wsui.ui.gold import bias_warning
from wsui.ui.items import show_cards
from wsui.ui.text import literal, refusal, sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.sheets import import_labels

BUDGET = 100


def show(pending: PendingFiles) -> None:
    with state.progress("Reading") as progress:
        result = pending.read(progress)
        data, error = result.data, result.error
        if data is not None and pending.target is not None:
            data, error = _with_sources(pending.target, data)
    _lead(pending, result, data, error)
    for question, choice in pending.answers.values():
        if choice is not None or not question.choices or (error is not None and error.question == question):
            ask(pending, question, choice)
    if data is not None and pending.target is None:
        data = classes.ask_descriptions(data, pending.key)
    try:
        _decide(pending, data, result.data)
    except InputError as problem:
        refusal(problem)
    st.subheader("How it was read")
    show_notes([note for note in result.report.notes if note not in _warnings(result)])
    if result.data is not None and result.data.has_images:
        show_cards(result.data, np.unique(np.linspace(0, len(result.data) - 1, 6).astype(int)))
    corrections.show(pending, result.report)
    if uploads := uploader("Add files: gold, more votes, features, proportions or images", "data-more"):
        pending.add_uploads(uploads)
        st.rerun()


def _with_sources(target: str, other: Dataset) -> tuple[Dataset | None, InputError | None]:
    try:
        return add_sources(state.workspace().load(target), other), None
    except InputError as error:
        return None, error


def _warnings(result: LoadResult) -> list[str]:
    return [note for note in result.report.notes if note.startswith(WARNING)]


def _lead(pending: PendingFiles, result: LoadResult, data: Dataset | None, error: InputError | None) -> None:
    if error is not None and error.question is not None:
        st.markdown("##### One question before these files can be read")
    elif error is not None:
        refusal(error)
    elif data is not None and pending.target is None:
        st.markdown(f"##### Read {contents(data)}.")
        st.markdown(sentence(f"The classes are {listed(data.classes, 12)}."))
        show_notes(_warnings(result))
        bias_warning(data)
    elif data is not None and result.data is not None and pending.target is not None:
        st.markdown(f"##### This adds {counted(len(result.data.sources), 'source')} to {literal(data.name)}.")
        show_notes([*_warnings(result), *data.notes[len(state.workspace().stored(pending.target).notes) :]])
        if gold := len(_gold_rows(result.data, data)):
            st.markdown(
                f"It also adds the {counted(gold, 'gold label')} in these files, except where an item has one. They "
                "help the fit, but certify nothing."
            )


def _gold_rows(read: Dataset, target: Dataset) -> pd.DataFrame:
    """The gold that came with further sources, under the ids of the dataset that gets them."""
    items = (locate(read.ids, target.ids) if read.has_ids else np.arange(len(read)))[read.gold_items]
    labels = pd.Index(read.classes).take(read.gold[read.gold_items])
    return pd.DataFrame({"id": target.ids[items[items >= 0]], "label": labels[items >= 0]})


def ask(pending: PendingFiles, question: Question, choice: str | None) -> None:
    choices, key = list(question.choices), f"{pending.key}-{question.text}"
    with st.container(border=True):
        if not choices:
            st.text_input(
                sentence(question.text),
                key=key,
                placeholder="Their names, with commas between them: spam, ham",
                on_change=lambda: pending.set(question.option, _names(st.session_state[key])),
            )
            return
        st.radio(
            sentence(question.text),
            choices,
            index=None if choice is None else choices.index(choice),
            format_func=sentence,
            key=key,
            on_change=lambda: pending.answer(question, st.session_state[key]),
        )


def _names(typed: str) -> list[str] | None:
    return [name.strip() for name in typed.split(",") if name.strip()] or None


def _decide(pending: PendingFiles, data: Dataset | None, read: Dataset | None) -> None:
    new = data is not None and pending.target is None
    use = _use_of_labels(pending, data) if new and data is not None and is_fully_labeled(data) else _as_read
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = (
            st.text_input("Name", data.name, max_chars=80, key=f"{pending.key}-name", width=300) if new and data else ""
        )
        label = "Keep this dataset" if pending.target is None else "Add these sources"
        keep = st.button(label, type="primary", icon=":material/check:", disabled=data is None or use is None)
        discard = st.button("Discard", icon=":material/close:")
    if keep and data is not None and use is not None:
        store = state.workspace()
        with state.progress("Keeping") as progress:
            if pending.target is not None and read is not None:
                with store.lock(pending.target):
                    if len(read.gold_items):  # First, so that it counts as known when the sources were made.
                        import_labels(Annotator(store, pending.target), _gold_rows(read, data), name=read.name)
                    store.update(pending.target, lambda now: add_sources(now, read), progress)
            else:
                state.open_dataset(store.add(replace(use(data), name=name.strip() or data.name), progress))
    if keep or discard:
        end()


def _as_read(data: Dataset) -> Dataset:
    return data


def _use_of_labels(pending: PendingFiles, data: Dataset) -> Callable[[Dataset], Dataset] | None:
    """What becomes of a label on every item. Without votes beside them, there is no default."""
    budget = min(BUDGET, len(data) // 2)
    uses: dict[str, tuple[str, Callable[[Dataset], Dataset]]] = {
        "Some may be wrong": ("Find the mistakes and correct them.", gold_as_source),
        "True: hide most of them": (
            f"To try methods out. {budget:,} stay as gold; the rest only score.",
            lambda data: hide_gold(data).reveal(budget),
        ),
        "True: keep them all": ("To train a model on them.", _as_read),
    }
    chosen = st.radio(
        "Every item has a label. What are these labels?",
        list(uses),
        1 if data.sources else None,
        captions=[meaning for meaning, _ in uses.values()],
        horizontal=True,
        key=f"{pending.key}-use",
    )
    return uses[chosen][1] if chosen else None
