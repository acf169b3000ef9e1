"""What opens under a chart's or a table's Export button. Files are made only when their button is pressed."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import date
from functools import partial

import pandas as pd
import streamlit as st

from wsui.errors import InputError, counted
from wsui.plots import browser, export, kept
from wsui.plots.export import StyledFigure
from wsui.plots.spec import spec_of
from wsui.plots.styles import STYLES
from wsui.plots.theme import Figure
from wsui.ui import state
from wsui.ui.text import refusal, sentence

_LABELS = {"tex": "LaTeX", "md": "Markdown"}


def figure_menu(figure: Figure, key: str) -> None:
    """Keep the figure, or download it in a style."""
    if state.has_dataset() and st.button("Keep on the Figures page", key=f"{key}-keep", icon=":material/bookmark_add:"):
        _keep(figure)
    style = st.selectbox("Style", STYLES, format_func=lambda name: STYLES[name].label, key=f"{key}-style")
    figure_downloads(StyledFigure(spec_of(figure), style), key)


def table_menu(frame: pd.DataFrame, key: str, title: str, percent: Collection[str]) -> None:
    """Download the table."""
    _buttons(export.TABLES, partial(export.table_file, frame, percent=percent), title or "table", key)


def figure_downloads(figure: StyledFigure, key: str) -> None:
    """A button for each format that works on this machine."""
    make, drawn = partial(export.figure_file, figure), browser.has_chrome()
    _buttons((*export.IMAGES, "html") if drawn else ("html",), make, figure.title, key, "Figure")
    _buttons(export.TABLES, make, figure.title, key, "Numbers")
    if not drawn:
        st.caption(f"{sentence(browser.NO_CHROME)} Until then, the camera in a chart's toolbar saves a PNG.")


def _buttons(kinds: Iterable[str], make: Callable[[str], bytes], title: str, key: str, label: str = "") -> None:
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:60] or "figure"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        if label:
            st.caption(label, width=64)
        for kind in kinds:
            text, name = _LABELS.get(kind, kind.upper()), f"{stem}.{kind}"
            st.download_button(text, partial(make, kind), name, key=f"{key}-{kind}", on_click="ignore", size="medium")


def _keep(figure: Figure) -> None:
    try:
        data = state.dataset()
        sizes = ", ".join(map(counted, (len(data), len(data.gold_items)), ("item", "gold label")))
        note = f"Kept on {date.today()}, with {data.name} open ({sizes})."
        kept.keep(state.workspace(), state.dataset_id(), figure, note)
    except InputError as error:
        refusal(error)
    else:
        state.page_link("figures", "Kept. Restyle it on the Figures page")
