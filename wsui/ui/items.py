"""Items as every page shows them: their image, text or row. Users' text reaches the page only escaped."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape

import numpy as np
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.images import item_image
from wsui.errors import counted

Notes = Callable[[int], Mapping[str, str]]
"""What to write under the item at a position, by heading."""

MOST_FIELDS = 60
_SHARP_UP_TO = 64
_STYLE = """<style>
.wsui-items { display: grid; gap: .5rem; grid-template-columns: repeat(auto-fill, minmax(var(--least), 1fr)); }
.wsui-items > div { border: 1px solid #80858f44; border-radius: .5rem; padding: .5rem .7rem; overflow-wrap: anywhere; }
.wsui-items img { display: block; width: 100%; height: 96px; object-fit: contain; margin-bottom: .3rem; }
.wsui-items img.sharp { image-rendering: pixelated; }
.wsui-items p { margin: 0 0 .2rem; white-space: pre-wrap; max-height: 9.6em; overflow-y: auto; }
.wsui-items small { display: var(--notes); margin-right: 1em; font-size: .85rem; }
.wsui-items span { opacity: .65; }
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
        text = f"{text[:most_characters]}… ({len(text) - most_characters:,} more characters)"
    if image is None and data.has_images:
        text = f"(The image could not be read.) {text}"
    fields: tuple[tuple[str, str], ...] = ()
    if data.features is not None and data.texts is None and not data.has_images:
        values = (f"{value:g}" for value in data.features[item, :MOST_FIELDS])
        fields = tuple(zip(data.feature_names, values, strict=False))
    return Card(data.ids[item], uri, sharp, text, fields)


def gold_note(data: Dataset, item: int) -> dict[str, str]:
    """The item's gold label, where it has one."""
    return {"Gold": data.classes[data.gold[item]]} if data.gold[item] >= 0 else {}


def show_items(data: Dataset, items: np.ndarray, key: str, notes: Notes | None = None) -> None:
    """The items at these positions, a page at a time, each with its gold and its ``notes``."""
    if not len(items):
        st.caption("There are no such items.")
        return
    per_page = 18 if data.has_images else 10
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(counted(len(items), "item"), width="stretch")
        pages = -(-len(items) // per_page)
        page = st.pagination(pages, key=f"{key}-{pages}", max_visible_pages=5) if pages > 1 else 1
    show_cards(data, items[(page - 1) * per_page : page * per_page], notes)


def show_cards(data: Dataset, items: np.ndarray, notes: Notes | None = None) -> None:
    """A few items, all at once."""
    cards = "".join(
        _html(card_of(data, item, 192, 1_000), {**gold_note(data, item), **(notes(item) if notes else {})})
        for item in items
    )
    layout = "--least: 150px; --notes: block" if data.has_images else "--least: 100%; --notes: inline"
    st.html(f'{_STYLE}<div class="wsui-items" style="{layout}">{cards}</div>')


def _html(card: Card, notes: Mapping[str, str]) -> str:
    parts = []
    if card.image:
        parts.append(f'<img src="{card.image}" alt="{escape(card.id)}" class="{"sharp" if card.sharp else ""}">')
    if card.text:
        parts.append(f"<p>{escape(card.text)}</p>")
    if card.fields:
        row = " &ensp;".join(f"<span>{escape(name)}</span>&nbsp;{value}" for name, value in card.fields)
        parts.append(f"<p>{row}</p>")
    parts.append(f"<small><span>{escape(card.id)}</span></small>")
    parts += (f"<small><span>{escape(name)}:</span> {escape(value)}</small> " for name, value in notes.items())
    return f"<div>{''.join(parts)}</div>"
