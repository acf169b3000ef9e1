"""Choosing, moving or removing a kept figure, and downloading them all."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from wsui.plots import browser, export
from wsui.plots.export import StyledFigure
from wsui.plots.kept import KeptFigure, discard, swap
from wsui.ui import state
from wsui.ui.figures.menus import download_after_edits


def download_all(figures: list[KeptFigure]) -> None:
    """The deck and the report, each with every figure in its own style."""

    def button(label: str, write: Callable[[list[StyledFigure]], bytes], name: str, icon: str, disabled: bool) -> None:
        def make() -> bytes:
            return write([kept.edited for kept in figures])

        why = browser.NO_CHROME if disabled else None
        download_after_edits(label, make, name, icon=icon, disabled=disabled, help=why)

    button("PowerPoint deck", export.deck, "figures.pptx", ":material/slideshow:", not browser.has_chrome())
    button("Offline HTML report", export.report, "figures.html", ":material/article:", False)


def choose(figures: list[KeptFigure]) -> KeptFigure:
    """The figure to work on."""
    workspace = state.workspace()
    places = {f"{kept.dataset_id}/{kept.name}": place for place, kept in enumerate(figures)}
    homes = {entry.id: entry.name for entry in workspace.datasets()}

    def label(name: str) -> str:
        kept = figures[places[name]]
        return f"{places[name] + 1}. {kept.edited.title or 'Untitled'} ({homes[kept.dataset_id]})"

    with st.container(horizontal=True, vertical_alignment="bottom"):
        last = places.get(st.session_state.get("chosen_figure", ""), len(figures) - 1)
        st.session_state["chosen_figure"] = name = st.selectbox("Figure", places, last, format_func=label)
        place = places[name]
        for words, icon, other in (("Earlier", "arrow_upward", place - 1), ("Later", "arrow_downward", place + 1)):
            button = partial(st.button, icon=f":material/{icon}:", help="Move it in the deck and the report.")
            if button(words, key=f"{words}-{name}", disabled=not 0 <= other < len(figures)):
                swap(workspace, figures[place], figures[other])
                st.rerun()
        with st.popover("Remove", icon=":material/delete:", key=f"remove-{name}"):
            st.write("Remove this figure, with your changes to it?")
            if st.button("Remove for good", key=f"discard-{name}", type="primary"):
                discard(workspace, figures[place])
                st.rerun()
    return figures[place]
