"""The item browser's search and filters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from wsui.analysis.sources import source_votes
from wsui.data.dataset import Dataset
from wsui.sources.conditions import TEXT, texts_of
from wsui.sources.patterns import Words


@dataclass(frozen=True, eq=False)
class Shown:
    """What a page says of every item: a class number or -1, and how probable that is."""

    labels: np.ndarray
    probability: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, proba: np.ndarray) -> "Shown":
        """From items x classes probabilities."""
        return cls(labels, proba[np.arange(len(labels)), labels])

    @classmethod
    def by_votes(cls, data: Dataset) -> "Shown":
        """The class with the most votes, and its share of them."""
        counts, cast = data.votes.counts, data.votes.per_item
        return cls(np.where(cast > 0, counts.argmax(axis=1), -1), counts.max(axis=1) / np.maximum(cast, 1))


def filtered(data: Dataset, items: np.ndarray, key: str, shown: Shown | None) -> tuple[np.ndarray, Words | None]:
    """Draw the controls. Give the items that pass them, in their order, and what was searched for."""
    query = st.text_input(
        "Search",
        key=f"{key}-search",
        type="search",
        live=True,
        max_chars=200,
        placeholder="Search the items",
        label_visibility="collapsed",
        width=240,
    ).strip()
    words = Words((f"*{query}*",)) if query else None
    chosen = sum(st.session_state.get(f"{key}-{name}") is not None for name in ("class", "source", "kind"))
    chosen += st.session_state.get(f"{key}-confidence", (0, 100)) != (0, 100)
    with st.popover(f"Filter ({chosen})" if chosen else "Filter", icon=":material/filter_list:", key=f"{key}-filter"):
        masks = list(_filters(data, key, shown or data.memo("shown by votes", lambda: Shown.by_votes(data))))
    if words:
        masks.append(np.any([words.found_in(texts_of(data, name)) for name in _searched(data)], axis=0))
    return (items[np.all(masks, axis=0)[items]] if masks else items), words


def _filters(data: Dataset, key: str, shown: Shown) -> Iterator[np.ndarray]:
    label = st.selectbox(
        "Class", data.classes, None, key=f"{key}-class", placeholder="Any", help="The gold, or else the label shown."
    )
    if label is not None:
        yield np.where(data.gold >= 0, data.gold, shown.labels) == data.classes.index(label)
    if data.sources and (source := st.selectbox("Has a vote from", data.sources, None, key=f"{key}-source")):
        yield source_votes(data, source) >= 0
    kinds = {
        "The sources disagree": lambda: data.votes.contested,
        "No source votes": lambda: data.votes.per_item == 0,
        "The label differs from the gold": lambda: (data.gold >= 0) & (shown.labels >= 0) & (data.gold != shown.labels),
        "It has gold": lambda: data.gold >= 0,
        "It has no gold": lambda: data.gold < 0,
    }
    if kind := st.selectbox("Only where", kinds, None, key=f"{key}-kind", placeholder="Anywhere"):
        yield kinds[kind]()
    if (shown.labels >= 0).any():
        meaning = "The probability of the label shown, or else the share of the votes that the leading class has."
        low, high = st.slider("Confidence", 0, 100, (0, 100), format="%d%%", key=f"{key}-confidence", help=meaning)
        if (low, high) != (0, 100):
            percent = np.round(100 * shown.probability)
            yield (shown.labels >= 0) & (low <= percent) & (percent <= high)


def _searched(data: Dataset) -> list[str]:
    """The id, the text, the image's file, and the table's other columns of text."""
    others = {} if data.columns is None else data.columns
    names = ["id", *[TEXT] * (data.texts is not None), *["image"] * (data.image_paths is not None)]
    return names + [str(name) for name, cells in others.items() if not pd.api.types.is_numeric_dtype(cells)]
