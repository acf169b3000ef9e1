"""The top of the Rules page: how far the sources reach, and those that wsui made, to edit, switch off or delete."""

from dataclasses import replace
from html import escape

import numpy as np
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.editing import delete_sources
from wsui.data.source import Source
from wsui.errors import InputError, counted, listed
from wsui.sources.kinds import definition_of
from wsui.sources.rule import Rule
from wsui.sources.similar import Similar
from wsui.ui import state
from wsui.ui.rules import drafts
from wsui.ui.text import literal, percent, sentence

_ROWS_IN_VIEW = 6
_LONGEST_SUMMARY = 110


def show_lead(data: Dataset) -> None:
    if not data.sources:
        st.markdown("##### No item has a vote yet. Start with a rule for each class.")
        st.caption("A rule votes for one class where it matches. It need not always be right: wsui weighs the votes.")
        return
    bare = int(np.count_nonzero(data.votes.per_item == 0))
    reach = f"{percent(1 - bare / len(data))} of the items; {bare:,} have no vote" if bare else "every item"
    st.markdown(f"##### {counted(len(data.sources), 'source')} vote{'s' * (len(data.sources) == 1)} on {reach}.")
    if silent := [name for name, cast in zip(data.classes, data.votes.totals.sum(axis=0), strict=True) if not cast]:
        st.caption(sentence(f"Nothing votes for {listed(silent)} yet."))


def show(data: Dataset) -> None:
    made = [place for place, source in enumerate(data.all_sources) if source.definition and not source.deleted]
    if not made:
        return
    with st.container(border=True, gap="xxsmall", height=270 if len(made) > _ROWS_IN_VIEW else "content"):
        for place in reversed(made):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                _row(data, data.all_sources[place], place)
    if data.seen_gold.any():
        st.caption("A rule may look too good on gold that you knew when you wrote it. Only newer gold certifies it.")


def _row(data: Dataset, source: Source, place: int) -> None:
    key, name = f"rule-{state.dataset_id()}-{source.id}", source.name
    st.session_state[key] = source.in_use
    st.toggle(f"Use {literal(name)}", key=key, on_change=_switch, args=(name, key), label_visibility="collapsed")
    rule, summary = _described(source)
    vote = f" → {literal(rule.label)}" if rule else ""
    summary = summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[:_LONGEST_SUMMARY]}…"
    st.markdown(f"**{literal(name)}**{vote}", width=260)
    st.html(f'<small style="opacity: .65; overflow-wrap: anywhere">{escape(summary)}</small>')
    items, votes = data.all_votes.of_source(place)
    gold = state.cached("visible gold", lambda: data.for_fit().gold)[items]
    record = f" · {(gold == votes).sum():,} of {(gold >= 0).sum():,} right" * bool((gold >= 0).any())
    st.caption(f"{counted(len(items), 'item')}{record}", width=190, text_alignment="right")
    st.button(
        "",
        key=f"{key}-edit",
        icon=":material/edit:",
        type="tertiary",
        size="small",
        help="Edit" if rule else "Change it in its own tab",
        disabled=rule is None,
        on_click=drafts.begin_from,
        args=(rule, name),
    )
    with st.popover("", icon=":material/delete:", type="tertiary", size="small", help="Delete", key=f"{key}-ask"):
        st.markdown(f"Delete {literal(name)}? Switching it off can be undone; this cannot.")
        st.button("Delete", key=f"{key}-delete", type="primary", on_click=_delete, args=(name,))


def _described(source: Source) -> tuple[Rule | Similar | None, str]:
    """The source as a rule for an editor, under the present name of its class, if it is one; and what it does."""
    assert source.definition is not None
    try:
        made = definition_of(source)
    except InputError as error:
        return None, str(error)
    if not isinstance(made, Rule | Similar):
        return None, made.summary
    return replace(made, label=source.definition["classes"].get(made.label, made.label)), made.summary


def _switch(name: str, key: str) -> None:
    def switched(now: Dataset) -> Dataset:
        used = {*now.sources, name} if st.session_state[key] else set(now.sources) - {name}
        return now.take_sources([source.name for source in now.all_sources if source.name in used])

    drafts.change(switched)


def _delete(name: str) -> None:
    if drafts.change(lambda now: delete_sources(now, [name])):
        for draft in map(drafts.current, (drafts.WRITE, drafts.SIMILAR)):
            draft.editing = None if draft.editing == name else draft.editing
