"""The two editors: a rule from conditions, and a rule from an example. Typing in one reruns only that."""

import numpy as np
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.sources.conditions import texts_of
from wsui.sources.rule import Rule
from wsui.sources.similar import Similar
from wsui.ui import state
from wsui.ui.item_filters import Shown
from wsui.ui.items import show_cards, show_items
from wsui.ui.rules import condition_rows, drafts, effect
from wsui.ui.rules.condition_rows import Row
from wsui.ui.text import literal

_LONGEST_NAME = 40
_COUNTS = (2, 5, 10, 20, 30, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000)


@st.fragment
def write(labels: Shown | None) -> None:
    data, draft = state.dataset(), drafts.current(drafts.WRITE)
    rows = draft.rows = draft.rows or [Row.blank(data)]
    with st.container(gap="xsmall"):
        st.caption(f"Editing {literal(draft.editing)}." if draft.editing else _advice(data))
        condition_rows.show(data, rows)
        st.button(
            "Add a condition",
            key=f"{draft.key}-more",
            icon=":material/add:",
            type="tertiary",
            size="small",
            on_click=lambda: rows.append(Row.blank(data)),
        )
        where = condition_rows.groups_of(rows)
        effect.show(data, drafts.WRITE, lambda label: Rule(_name(rows), label, where=where) if where else None, labels)
    if not where:
        _uncovered(data, labels)
        if data.texts is not None:
            _ = texts_of(data).folded  # Now, so that the first word typed need not wait for it.


@st.fragment
def similar(labels: Shown | None) -> None:
    data, draft = state.dataset(), drafts.current(drafts.SIMILAR)
    if draft.example not in data.ids:
        st.caption("Press :material/hub: beside a typical item, here or on any page. The rule votes on its neighbours.")
        _uncovered(data, labels)
        return

    def make(label: str) -> Similar:
        rule = Similar(f"like {draft.example}"[:_LONGEST_NAME], label, draft.example, draft.count)
        return state.cached(rule, lambda: rule.prepared(data))

    show_cards(data, data.ids.get_indexer([draft.example]))
    counts = sorted({draft.count, len(data), *(count for count in _COUNTS if count < len(data))})
    with st.container(horizontal=True, vertical_alignment="center"):
        draft.count = st.select_slider("Neighbours", counts, draft.count, "{:,}".format, key=f"{draft.key}-count")
        st.button("Another example", on_click=drafts.discard, args=(drafts.SIMILAR,), icon=":material/close:")
    better = " Embeddings would find items of the same meaning." * (data.embeddings is None)
    st.caption(f"The furthest are listed first, to show whether the rule reaches too far.{better}")
    effect.show(data, drafts.SIMILAR, make, labels)


def _advice(data: Dataset) -> str:
    if data.texts is None:
        return "Test any column or feature. The items that match appear as you type."
    return "Whole words match, in any letter case. End one with * to match any ending. Matches appear as you type."


def _name(rows: list[Row]) -> str:
    """From the first condition: its words, or all of it."""
    row = next(row for row in rows if row.condition)
    plain = row.test in ("contains", "matches")
    name = (row.typed if plain else f"{row.column} {condition_rows.TESTS.get(row.test, row.test)} {row.typed}").strip()
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"


def _uncovered(data: Dataset, labels: Shown | None) -> None:
    """What the next rule should be about. The order is shuffled, as a file is often sorted."""
    items = state.cached(
        "uncovered", lambda: np.random.default_rng(0).permutation(np.flatnonzero(data.votes.per_item == 0))
    )
    st.markdown("**Items with no vote**" if len(items) else "**The items**")
    show_items(data, items if len(items) else np.arange(len(data)), "rules-uncovered", shown=labels)
