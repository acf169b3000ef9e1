"""The list of sources to tick."""

import streamlit as st

from wsui.analysis.voting import with_flips
from wsui.data.dataset import Dataset
from wsui.methods.pgmv import search_obstacle
from wsui.methods.subsets.shortlist import shortlist_order
from wsui.methods.subsets.statistics import error_rates
from wsui.ui import state
from wsui.ui.subsets.selection import Selection, names_of
from wsui.ui.text import literal

MOST_LISTED = 60
LIST_HEIGHT = 440
ROWS_WITHOUT_SCROLLING = 15


def show(data: Dataset, selection: Selection) -> None:
    """A checkbox per source, best first. Of many sources, those that match a filter."""
    ticked, labels = frozenset(names_of(data, selection.ids)), state.cached("source labels", lambda: _labels(data))
    st.markdown(f"**Sources** :gray[{len(ticked):,} of {len(labels):,} ticked]")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("All", on_click=selection.tick, args=(data.source_ids, "all"), size="small")
        st.button("None", on_click=selection.tick, args=((), "none"), size="small")
        st.button("Undo", on_click=selection.undo, disabled=not selection.can_undo, size="small")
    names = list(labels) if len(labels) <= MOST_LISTED else _matching(list(labels), ticked)
    with st.container(
        height=LIST_HEIGHT if len(names) > ROWS_WITHOUT_SCROLLING else "content", border=True, gap="xxsmall"
    ):
        for name in names:
            key = f"tick-{state.dataset_id()}-{name}"
            if st.session_state.get(key, False) != (name in ticked):
                st.session_state[key] = name in ticked
            st.checkbox(labels[name], key=key, on_change=_toggle, args=(selection, data, name, key))
    if len(data.gold_items):
        st.caption("Beside each source is how often its votes are wrong on the gold.")
    if not search_obstacle(data):
        _program_toggle(selection)


def _toggle(selection: Selection, data: Dataset, name: str, key: str) -> None:
    selection.toggle(data, name, st.session_state[key])


def _labels(data: Dataset) -> dict[str, str]:
    visible = data.for_fit()
    everyone = with_flips(visible, range(len(data.sources)))
    rates, labels = error_rates(visible, everyone, unmeasured=-1), {}
    for source in shortlist_order(visible):
        rate = f" :gray[· {rates[source]:.0%}]" if rates[source] >= 0 else ""
        flip = " :orange[flipped]" if source in everyone.flipped else ""
        labels[data.sources[source]] = literal(data.sources[source]) + rate + flip
    return labels


def _matching(names: list[str], ticked: frozenset[str]) -> list[str]:
    wanted = st.text_input("Find a source", type="search", placeholder="Find a source", label_visibility="collapsed")
    matches = [name for name in names if wanted.casefold() in name.casefold()]
    shown = matches[:MOST_LISTED] + [name for name in matches[MOST_LISTED:] if name in ticked][:MOST_LISTED]
    if not matches:
        st.caption("No source has such a name.")
    elif len(shown) < len(matches):
        st.caption(f"Showing {len(shown)} of {len(matches):,}. Type a name to find another.")
    return shown


def _program_toggle(selection: Selection) -> None:
    def switch() -> None:
        selection.kind = "distribution" if st.session_state["subset-program"] else None

    st.session_state["subset-program"] = selection.kind == "distribution"
    st.popover("Advanced", type="tertiary", icon=":material/tune:").toggle(
        "Always use the distribution program",
        key="subset-program",
        on_change=switch,
        help="Two programs give a plug-in worst case. The pairwise one knows how often each two sources disagree, and "
        "is used for odd sizes up to 11. The distribution one knows every vote pattern.",
    )
