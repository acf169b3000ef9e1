"""The open dataset: what it holds in a sentence, a few of its items, and the detail."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import WARNING, counted
from wsui.plots.data import class_balance
from wsui.ui import gold, state
from wsui.ui.chart import chart
from wsui.ui.data import classes, editing
from wsui.ui.items import show_cards, show_items
from wsui.ui.text import literal, sentence

FIRST_IMAGES, FIRST_ROWS = 5, 3


def contents(data: Dataset) -> str:
    """A dataset's sizes in words."""
    sizes = {"item": len(data), "source": len(data.sources), "class": len(data.classes)}
    parts = [counted(size, word) for word, size in sizes.items() if size]
    if data.proportions is not None:
        parts.append(counted(len(data.proportions), "bag"))
    if data.complementary is not None:
        parts.append(counted(int(data.complementary.sum()), "complementary label"))
    return (
        f"{', '.join(parts)} and {counted(len(data.gold_items), 'gold label') if len(data.gold_items) else 'no gold'}"
    )


def show_notes(notes: Sequence[str]) -> None:
    for note in notes:
        if note.startswith(WARNING):
            st.warning(sentence(note.removeprefix(WARNING)), icon=":material/warning:")
    if plain := [f"- {sentence(note)}" for note in notes if not note.startswith(WARNING)]:
        st.markdown("\n".join(plain))


def show(data: Dataset) -> None:
    st.markdown(f"##### {literal(data.name)} has {contents(data)}.")
    st.caption(
        "A *source* is a rule, a model or a person that votes on the items' classes, or abstains. " * bool(data.sources)
        + "*Gold* labels are the few that are known to be true."
        + " *Hidden truth* only scores results." * (data.truth is not None)
    )
    gold.ask(data)
    shown = min(len(data), FIRST_IMAGES if data.has_images else FIRST_ROWS)
    show_cards(data, np.linspace(0, len(data) - 1, shown).astype(int), most_characters=160)
    if classes.is_raw(data):
        _first_steps()
    _detail(data)


def _balance(data: Dataset) -> None:
    if (figure := state.cached("class balance", lambda: class_balance(data))).data:
        chart(figure, "data-balance")


def _first_steps() -> None:
    st.info(
        "**Nothing is labeled yet. It takes two steps.**\n"
        "1. On **Rules**, write a rule for each class, such as a word that gives it away. Rules may be rough.\n"
        "2. On **Annotate**, say what error you can accept, and label the items that wsui asks for. It labels the rest."
    )


def _detail(data: Dataset) -> None:
    warnings = sum(note.startswith(WARNING) for note in data.notes)
    about = f"About it ({counted(warnings, 'warning')})" if warnings else "About it"
    names = [about, "Items", "Classes", "Change the sources", "How the gold was chosen"]
    notes, items, names_of_classes, sources, sampling = st.tabs(names, key="data-tab", on_change="rerun")
    with notes:
        show_notes(data.notes)
        _balance(data)
    if items.open:
        with items:
            show_items(data, np.arange(len(data)), "data-items")
    if names_of_classes.open:
        with names_of_classes:
            classes.show(data)
    if sources.open:
        with sources:
            editing.show(data)
    if sampling.open:
        with sampling:
            gold.show_answer(data)
