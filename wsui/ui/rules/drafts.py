"""The rule that is being written or edited in this browser tab, and the saving of it."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources, replace_source
from wsui.errors import InputError
from wsui.sources.rule import Rule
from wsui.sources.similar import Similar
from wsui.ui import state
from wsui.ui.rules.condition_rows import Row, rows_of
from wsui.ui.text import literal, sentence

TAB = "rules-tab"
WRITE, SIMILAR = "Write a rule", "Items like this one"


@dataclass
class RuleDraft:
    """A ``Rule`` has ``rows``; a ``Similar`` has an ``example`` and a ``count``."""

    label: str | None = None
    name: str = ""
    editing: str | None = None
    """The source that it is to replace."""
    rows: list[Row] = field(default_factory=list)
    example: str = ""
    count: int = 30
    key: str = field(default_factory=lambda: f"draft-{secrets.token_hex(4)}")


def current(tab: str) -> RuleDraft:
    return st.session_state.setdefault(f"draft-{tab}-{state.dataset_id()}", RuleDraft())


def begin(tab: str, draft: RuleDraft) -> None:
    """Put a draft in its tab, and open that. Call it before the tabs are drawn, as from a button's callback."""
    st.session_state[f"draft-{tab}-{state.dataset_id()}"], st.session_state[TAB] = draft, tab


def begin_from(rule: Rule | Similar, editing: str | None) -> None:
    if isinstance(rule, Rule):
        begin(WRITE, RuleDraft(rule.label, rule.name, editing, rows_of(rule)))
    else:
        begin(SIMILAR, RuleDraft(rule.label, rule.name, editing, example=rule.example, count=rule.count))


def begin_like(data: Dataset, example: str) -> None:
    """From an item's id. The rule's class starts as that item's gold."""
    if example in data.ids:
        gold = data.gold[data.ids.get_indexer([example])[0]]
        begin(SIMILAR, RuleDraft(data.classes[gold] if gold >= 0 else None, example=example, count=min(30, len(data))))


def discard(tab: str) -> None:
    """The next rule starts with the same class."""
    st.session_state[f"draft-{tab}-{state.dataset_id()}"] = RuleDraft(current(tab).label)


def save(rule: Rule | Similar, editing: str | None = None) -> bool:
    """Add the rule, or put it in the place of the source that is edited. Gives whether that worked."""
    saved = change(lambda now: add_sources(now, [rule]) if editing is None else replace_source(now, editing, rule))
    if saved:
        st.toast(f"{'Added' if editing is None else 'Saved'} {literal(rule.name)}.", icon=":material/check:")
    return saved


def change(edit: Callable[[Dataset], Dataset]) -> bool:
    """Store a change of the open dataset, or say why not."""
    try:
        with st.spinner("Saving"):
            state.workspace().update(state.dataset_id(), edit)
    except InputError as error:
        st.toast(sentence(error), icon=":material/error:", duration="long")
        return False
    return True
