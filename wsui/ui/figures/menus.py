"""What opens under a chart's or a table's Export button. Files are made only when their button is pressed."""

import base64
import json
import re
from collections.abc import Callable, Collection, Iterable
from datetime import date
from functools import partial
from secrets import token_hex
from typing import Any

import pandas as pd
import streamlit as st

from wsui.errors import InputError, counted
from wsui.plots import browser, export, kept, table_figures
from wsui.plots.export import StyledFigure
from wsui.plots.spec import spec_of
from wsui.plots.styles import STYLES
from wsui.plots.theme import Figure
from wsui.ui import state
from wsui.ui.text import refusal, sentence

_LABELS = {"tex": "LaTeX", "md": "Markdown"}
_HAND_OVER = """<script>/* {click} */ {{
    const file = new Blob([Uint8Array.from(atob("{content}"), letter => letter.charCodeAt(0))]);
    Object.assign(document.createElement("a"), {{href: URL.createObjectURL(file), download: {name}}}).click();
}}</script>"""
_download = partial(st.download_button, on_click="ignore")


def figure_menu(figure: Figure, key: str, numbers: Callable[[str], bytes] | None = None) -> None:
    """Keep the figure, or download it in a style. ``numbers`` makes its table files, if not from what it plots."""
    if state.has_dataset() and st.button("Keep on the Figures page", key=f"{key}-keep", icon=":material/bookmark_add:"):
        _keep(figure)
    style = st.selectbox("Style", STYLES, format_func=lambda name: STYLES[name].label, key=f"{key}-style")
    figure_downloads(StyledFigure(spec_of(figure), style), key, numbers=numbers)


def table_menu(frame: pd.DataFrame, key: str, title: str, percent: Collection[str]) -> None:
    """Download the table. A small one is offered as a figure too."""
    numbers = partial(export.table_file, frame, percent=percent)
    if table_figures.fits(frame):
        figure_menu(table_figures.table_figure(frame, title or "Table", percent), key, numbers)
    else:
        _buttons(export.TABLES, numbers, title or "table", key)


def download_after_edits(label: str, make: Callable[[], bytes], name: str, **options: Any) -> None:
    """A download for pages with fields that change the file.

    Streamlit's own button asks for the file of the run that drew it, which lacks what was typed since. This one
    reruns the page with all its fields, and then hands the file to the browser.
    """
    if not st.button(label, **options):
        return
    try:
        with st.spinner("Drawing"):
            content = base64.b64encode(make()).decode()
    except InputError as error:
        refusal(error)
        return
    st.html(_HAND_OVER.format(content=content, name=json.dumps(name), click=token_hex()), unsafe_allow_javascript=True)


def figure_downloads(
    figure: StyledFigure,
    key: str,
    button: Callable[..., Any] = _download,
    numbers: Callable[[str], bytes] | None = None,
) -> None:
    """A button for each format that works on this machine."""
    make, drawn = partial(export.figure_file, figure), browser.has_chrome()
    _buttons((*export.IMAGES, "html") if drawn else ("html",), make, figure.title, key, "Figure", button)
    _buttons(export.TABLES, numbers or make, figure.title, key, "Numbers", button)
    if not drawn:
        st.caption(f"{sentence(browser.NO_CHROME)} Until then, the camera in a chart's toolbar saves a PNG.")


def _buttons(
    kinds: Iterable[str],
    make: Callable[[str], bytes],
    title: str,
    key: str,
    label: str = "",
    button: Callable[..., Any] = _download,
) -> None:
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:60] or "figure"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        if label:
            st.caption(label, width=64)
        for kind in kinds:
            text, name = _LABELS.get(kind, kind.upper()), f"{stem}.{kind}"
            button(text, partial(make, kind), name, key=f"{key}-{kind}", size="medium")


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
