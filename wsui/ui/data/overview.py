"""The open dataset: what it holds in a sentence, a first chart, and its items."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from wsui.analysis.sources import source_report
from wsui.data.dataset import Dataset
from wsui.errors import WARNING, counted
from wsui.plots.data import class_balance
from wsui.plots.sources import accuracy_forest
from wsui.ui import gold, state
from wsui.ui.chart import chart
from wsui.ui.data import classes, editing
from wsui.ui.items import show_items
from wsui.ui.text import literal, sentence

MOST_SOURCES = 20


def contents(data: Dataset) -> str:
    """A dataset's sizes in words."""
    parts = [counted(len(data), "item"), counted(len(data.sources), "source"), counted(len(data.classes), "class")]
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


def show_lead(data: Dataset | None) -> None:
    if data is None:
        st.markdown("##### No dataset is open. Load your own items or votes, or open a demo.")
        return
    st.markdown(f"##### {literal(data.name)} has {contents(data)}.")
    st.caption(
        "A *source* is a rule, a model or a person that votes on the items' classes, or abstains. " * bool(data.sources)
        + "*Gold* labels are the few that are known to be true."
    )
    gold.ask(data)


def show_chart(data: Dataset) -> None:
    if classes.is_raw(data):
        _first_steps(data)
        return
    if not data.sources or not len(data.gold_items):
        chart(state.cached("class balance", lambda: class_balance(data)), "data-balance")
    else:
        with state.progress("Measuring the sources"):
            report = state.cached("source report", lambda: source_report(data, state.confidence()))
        best = report.loc[report["accuracy_low"].sort_values(ascending=False).index[:MOST_SOURCES]]
        chart(accuracy_forest(best.sort_values("accuracy", ascending=False)), "data-accuracy")
        if len(best) < len(report):
            st.caption(f"These are the best {len(best)} of {len(report):,} sources.")
    with st.container(horizontal=True):
        steps = (
            {"sources": "Inspect the sources", "labels": "Get the best labels"}
            if data.sources
            else {"train": "Train a classifier", "budgets": "Compare kinds of label"}
        )
        if data.texts is not None:
            steps = {"rules": "Write rules"} | steps
        for name, label in (steps | {"annotate": "Add gold"}).items():
            state.page_link(name, label)


def _first_steps(data: Dataset) -> None:
    text = data.texts is not None
    steps = {
        "rules": (
            "Write a rule for each class" + ", or add zero-shot" * text,
            "A rule votes for a class where a word or a column matches. Zero-shot votes from the classes' names alone."
            if text
            else "A rule votes for a class where a column matches, or on the items that are like an example.",
        ),
        "annotate": ("Label a few items", "Thirty are a start. They show which sources to trust, and how far."),
        "labels": ("Get the labels", "wsui combines the votes and your labels, and says how wrong the result can be."),
    }
    with st.container(border=True, gap="xsmall"):
        st.markdown("**Nothing is labeled yet. Three steps give every item a label.**")
        for number, (name, (step, meaning)) in enumerate(steps.items(), 1):
            state.page_link(name, f"{number}\\. {step}")
            st.caption(meaning)


def show_detail(data: Dataset) -> None:
    warnings = sum(note.startswith(WARNING) for note in data.notes)
    about = f"About it ({counted(warnings, 'warning')})" if warnings else "About it"
    names = [about, "Items", "Classes", "Change the sources", "How the gold was chosen"]
    notes, items, names_of_classes, sources, sampling = st.tabs(names, key="data-tab", on_change="rerun")
    with notes:
        show_notes(data.notes or ["This dataset came without notes."])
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
