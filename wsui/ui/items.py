"""The item browser of every page: each item's image, text or row. Users' text reaches the page only escaped."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from wsui.analysis.behind import vote_summary
from wsui.content.fitting import content_kinds
from wsui.data.dataset import Dataset
from wsui.data.images import item_image
from wsui.data.provenance import Origin
from wsui.errors import InputError, counted
from wsui.sources.rule import class_number
from wsui.ui import state
from wsui.ui.item_filters import Shown, filtered
from wsui.ui.text import literal, sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import REVIEW, TARGETED

Notes = Callable[[int], Mapping[str, str]]
"""What to write under the item at a position, by heading."""
Spans = Callable[[str], list[tuple[int, int]]]

EXAMPLE = "example item"
"""In the session: the id of the item for which the Rules page is to find similar ones."""
MOST_FIELDS = 60
_SHARP_UP_TO = 64
_FEW = 3
_MOST_COLUMNS = 6
_IMAGE_WIDTH, _CONTROLS_WIDTH = 180, 220
_STYLE = """<style>
.wsui-item { overflow-wrap: anywhere; }
.wsui-item img { display: block; width: 100%; height: 96px; object-fit: contain; margin-bottom: .3rem; }
.wsui-item img.sharp { image-rendering: pixelated; }
.wsui-item p { margin: 0 0 .2rem; white-space: pre-wrap; max-height: 9.6em; overflow-y: auto; }
.wsui-item mark { background: #f5b40066; color: inherit; border-radius: .2em; padding: 0; }
.wsui-item small { margin-right: 1em; font-size: .85rem; }
.wsui-item.pictured small { display: block; margin-right: 0; }
.wsui-item span { opacity: .65; }
</style>"""


@dataclass(frozen=True)
class Card:
    """What there is to see of an item. ``image`` is a data URI; a ``sharp`` one is small and shown pixel by pixel."""

    id: str
    image: str | None
    sharp: bool
    text: str
    fields: tuple[tuple[str, str], ...]


def card_of(data: Dataset, item: int, size: int, most_characters: int) -> Card:
    """An item with its image no larger than ``size``. Its row of features shows only where it has nothing else."""
    image, uri = item_image(data, item, size), None
    sharp = image is not None and max(image.size) <= _SHARP_UP_TO
    if image is not None:
        kind, content = "png" if sharp else "jpeg", io.BytesIO()
        image.save(content, kind, quality=85)
        uri = f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
    text = "" if data.texts is None else data.texts[item]
    if len(text) > most_characters:
        rest = len(text) - most_characters
        text = f"{text[:most_characters]}…" + f" ({rest:,} more characters)" * (rest > most_characters)
    if image is None and data.has_images:
        text = f"(The image could not be read.) {text}"
    fields: tuple[tuple[str, str], ...] = ()
    if data.features is not None and data.texts is None and not data.has_images:
        values = (f"{value:g}" for value in data.features[item, :MOST_FIELDS])
        fields = tuple(zip(data.feature_names, values, strict=False))
    return Card(data.ids[item], uri, sharp, text, fields)


def show_items(
    data: Dataset,
    items: np.ndarray,
    key: str,
    notes: Notes | None = None,
    *,
    shown: Shown | None = None,
    spans: Spans | None = None,
) -> None:
    """The item browser: the items at these positions, a page at a time, with search and filters.

    Those of the open dataset can be given their gold in place. ``shown`` is what the filters by class and confidence
    read, in place of the votes. ``spans`` gives the parts of a text to highlight.
    """
    if not len(items):
        st.caption("There are no such items.")
        return
    per_page, kept, words = 15 if data.has_images else 10, _is_open(data), None
    key = f"{key}-{data.stored_as[0] if data.stored_as else ''}"
    with st.container(horizontal=True, vertical_alignment="center"):
        found = items
        if len(items) > _FEW:
            found, words = filtered(data, items, key, shown)
        st.caption(f"{len(found):,} of " * (len(found) < len(items)) + counted(len(items), "item"), width="stretch")
        pages = -(-len(found) // per_page)
        page = st.pagination(pages, key=f"{key}-{pages}", max_visible_pages=5) if pages > 1 else 1
    if kept:
        _last_change(key)
    width: Any = _IMAGE_WIDTH if data.has_images else "stretch"
    with st.container(horizontal=data.has_images, gap="xsmall"):
        for item in found[(page - 1) * per_page : page * per_page].tolist():
            with st.container(
                border=True, horizontal=not data.has_images, width=width, gap="xsmall", wrap=data.has_images
            ):
                about = _notes(data, item, notes, with_gold=not kept)
                st.html(_html(card_of(data, item, 192, 1_000), about, words.spans if words else spans))
                if kept:
                    _controls(item, f"{key}-item-{item}", key)
    st.html(_STYLE)


def show_cards(data: Dataset, items: np.ndarray, most_characters: int = 1_000) -> None:
    """A few items, all at once and without controls."""
    with st.container(horizontal=True, gap="xsmall"):
        for item in items:
            with st.container(border=True, width=_IMAGE_WIDTH if data.has_images else "stretch", height="stretch"):
                st.html(
                    _html(card_of(data, item, 192, most_characters), _notes(data, item, None, with_gold=True), None)
                )
    st.html(_STYLE)


def _is_open(data: Dataset) -> bool:
    """Whether these are the open dataset's own items, in their order."""
    if data.stored_as is None or not state.has_dataset() or data.stored_as[0] != state.dataset_id():
        return False
    return data.ids.equals(state.dataset().ids)


def _notes(data: Dataset, item: int, notes: Notes | None, with_gold: bool) -> dict[str, str]:
    gold = {"Gold": data.classes[data.gold[item]]} if with_gold and data.gold[item] >= 0 else {}
    votes = {"Votes": vote_summary(data, item)} if data.sources else {}
    columns = {} if data.columns is None else data.columns.iloc[item, :_MOST_COLUMNS].dropna().astype(str).str[:80]
    return {**columns, **gold, **(notes(item) if notes else votes)}


def _controls(item: int, key: str, browser: str) -> None:
    """The item's gold, read from the disk as a dialog may hold an older dataset; and the way to similar items."""
    data, identifier = state.dataset(), state.dataset_id()

    def save() -> None:
        label, annotator = st.session_state[key], Annotator(state.workspace(), identifier, votes_seen=True)
        try:
            now = annotator.data
            if label is None:
                step = annotator.remove([item])
            else:
                step = annotator.answer(REVIEW if now.gold[item] >= 0 else TARGETED, [item], class_number(label, now))
        except InputError as error:
            st.toast(sentence(error), icon=":material/error:")
            return
        done = f"{literal(now.ids[item])} now has {'no gold' if label is None else f'the gold {literal(label)}'}."
        if now.gold[item] >= 0 and now.origin[item] != Origin.TARGETED:
            done += " As you saw the votes, the certificate takes the worse of the two answers."
        st.session_state[f"{browser}-change"] = step, done

    st.session_state[key] = data.classes[data.gold[item]] if data.gold[item] >= 0 else None
    with st.container(horizontal=True, gap="xxsmall", wrap=False, width=_CONTROLS_WIDTH, vertical_alignment="center"):
        st.selectbox(
            f"Gold of item {item + 1}",
            data.classes,
            None,
            key=key,
            on_change=save,
            placeholder="No gold",
            label_visibility="collapsed",
        )
        if content_kinds(data) and st.button(
            "", key=f"{key}-like", icon=":material/hub:", help="Items like this one", type="tertiary"
        ):
            st.session_state[EXAMPLE] = data.ids[item]
            st.switch_page(state.page("rules"))


def _last_change(key: str) -> None:
    """Says what was saved, as the item may have left the list, and lets it be taken back."""

    def undo(step: int) -> None:
        Annotator(state.workspace(), identifier, votes_seen=True).undo(step)
        del st.session_state[f"{key}-change"]

    identifier = state.dataset_id()
    with st.container(horizontal=True, vertical_alignment="center"):
        if change := st.session_state.get(f"{key}-change"):
            st.caption(change[1], width="content")
            st.button(
                "Undo", key=f"{key}-undo", on_click=undo, args=change[:1], type="tertiary", icon=":material/undo:"
            )


def _html(card: Card, notes: Mapping[str, str], spans: Spans | None) -> str:
    parts = []
    if card.image:
        parts.append(f'<img src="{card.image}" alt="{escape(card.id)}" class="{"sharp" if card.sharp else ""}">')
    if card.text:
        parts.append(f"<p>{_marked(card.text, spans(card.text) if spans else [])}</p>")
    if card.fields:
        row = " &ensp;".join(f"<span>{escape(name)}</span>&nbsp;{value}" for name, value in card.fields)
        parts.append(f"<p>{row}</p>")
    parts.append(f"<small><span>{'id: ' * card.id.isdigit()}{escape(card.id)}</span></small>")
    parts += (f"<small><span>{escape(name)}:</span> {escape(value)}</small> " for name, value in notes.items())
    return f'<div class="wsui-item{" pictured" * bool(card.image)}">{"".join(parts)}</div>'


def _marked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text as HTML, with these parts highlighted. They are in order, and may overlap.

    >>> _marked("a <b> c", [(2, 4), (3, 5)])
    'a <mark>&lt;b</mark><mark>&gt;</mark> c'
    """
    parts, done = [], 0
    for start, end in spans:
        if end > done:
            parts += [escape(text[done:start]), f"<mark>{escape(text[max(start, done) : end])}</mark>"]
            done = end
    return "".join(parts) + escape(text[done:])
