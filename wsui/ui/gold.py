"""The question of how the gold was chosen, and what pages that measure on the gold must say of it."""

from collections.abc import Callable
from functools import partial
from itertools import compress

import streamlit as st

from wsui.certificates.evidence import Evidence
from wsui.data.dataset import Dataset
from wsui.data.editing import describe_gold, gold_as_source, hide_gold
from wsui.data.provenance import Origin
from wsui.errors import InputError, counted
from wsui.ui import state
from wsui.ui.text import refusal, sentence

_ANSWERS = {True: "At random, from all of these items", False: "In another way, or I don't know"}
_FIRST_BUDGET = 100


def bias_warning(data: Dataset) -> None:
    """Say so where what is measured on the gold need not hold for the other items."""
    evidence = _evidence(data)
    if evidence.bias:
        cause = f"The imported gold is no random sample: {evidence.bias}."
    elif evidence.needs_word and not data.random_gold:
        cause = "The gold is not known to be a random sample. If it is one, say so on the Data page."
    else:
        return
    effect = "It still improves the labels, but it may not be typical of the other items, so it certifies nothing."
    st.warning(sentence(f"{cause} {effect}"), icon=":material/warning:")


def ask(data: Dataset) -> None:
    """On the Data page: the question while it is open, and afterwards only a refusal of the answer."""
    if (data.origin == Origin.IMPORTED).all():
        _offer_other_uses(data)
    elif _is_open(data):
        with st.container(border=True):
            st.markdown("**One question about the gold.** It can certify your labels only if it was chosen at random.")
            _form(data)
    elif _evidence(data).bias:
        bias_warning(data)


def show_answer(data: Dataset) -> None:
    """The same question, to change the answer."""
    if not len(data.gold_items):
        st.markdown("There is no gold yet.")
    elif _is_open(data):
        st.markdown("Answer the question at the top of the page first.")
    else:
        _form(data)
    if (data.origin == Origin.IMPORTED).any() and not data.annotation.revealed:
        st.caption("If the imported labels may be wrong, or came from a model, they are no gold.")
        _button("Treat the imported gold as a source", gold_as_source)


def _evidence(data: Dataset) -> Evidence:
    return state.cached("evidence", lambda: Evidence(data))


def _is_open(data: Dataset) -> bool:
    return data.random_gold is None and _evidence(data).needs_word and bool((data.gold < 0).any())


def _form(data: Dataset) -> None:
    random, asks = None, _evidence(data).needs_word
    with st.form(f"gold-question-{state.dataset_id()}-{data.fingerprint}", border=False):
        if asks:
            random = st.radio(
                "How were the items with gold chosen?",
                list(_ANSWERS),
                None if data.random_gold is None else list(_ANSWERS).index(data.random_gold),
                format_func=_ANSWERS.__getitem__,
                captions=["Every item had the same chance.", "Such as the first rows, one class, or the hard cases."],
                horizontal=True,
            )
        else:
            st.markdown("wsui chose the items with gold, and has recorded how.")
        made_with = st.multiselect(
            "Which sources were written, trained or picked with the help of this gold?",
            data.sources,
            list(compress(data.sources, data.seen_gold)),
            placeholder="None of them",
            help="Such a source looks better on this gold than it is, so this gold is not used to judge it. Sources "
            "that were added after the gold are listed until you take them off.",
        )
        if not st.form_submit_button("Save the answer", type="primary"):
            return
    if asks and random is None:
        st.warning("Choose how the items with gold were chosen.")
    else:
        _apply(partial(describe_gold, random=random, made_with=made_with))


def _offer_other_uses(data: Dataset) -> None:
    with st.container(border=True):
        st.markdown(
            f"**All {counted(len(data), 'item')} have gold, so nothing is left to label or to check.** "
            "What are these labels?"
        )
        with st.container(horizontal=True):
            _button("They may be wrong: treat them as a source", gold_as_source)
            _button("They are true: hide most, to try methods out", _mostly_hidden)


def _mostly_hidden(data: Dataset) -> Dataset:
    return hide_gold(data).reveal(min(_FIRST_BUDGET, len(data) // 2))


def _button(label: str, change: Callable[[Dataset], Dataset]) -> None:
    if st.button(label):
        _apply(change)


def _apply(change: Callable[[Dataset], Dataset]) -> None:
    try:
        state.workspace().update(state.dataset_id(), change)
    except InputError as error:
        refusal(error)
    else:
        st.rerun()
