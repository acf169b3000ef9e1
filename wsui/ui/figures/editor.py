"""The preview of one kept figure, and the controls that change it. Each change is stored at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from wsui.errors import InputError
from wsui.plots import theme
from wsui.plots.kept import KeptFigure, update
from wsui.plots.spec import Edits, edited, is_table, series, title_of
from wsui.plots.styles import STYLES, styled
from wsui.ui import state
from wsui.ui.figures.menus import download_after_edits, figure_downloads
from wsui.ui.text import refusal, sentence

_PREVIEW_WIDTH = 800


def editor(kept: KeptFigure) -> None:
    """The style, the preview, the downloads, then the texts and the series."""
    figure = kept.edited
    st.segmented_control(
        "Style",
        STYLES,
        format_func=lambda name: STYLES[name].label,
        required=True,
        **_bound(kept, "style", lambda stored, style: replace(stored, style=style), kept.style),
    )
    style = STYLES[kept.style]
    spec = styled(figure.spec, kept.style, min(style.width, _PREVIEW_WIDTH))
    page = spec["layout"]["template"]["layout"]
    spec["layout"].update(paper_bgcolor=page["paper_bgcolor"], plot_bgcolor=page["plot_bgcolor"])
    spec["layout"]["font"] = {**page["font"], **spec["layout"]["font"]}  # Or Streamlit fills in its own.
    with st.container(border=True, horizontal_alignment="center"):
        st.plotly_chart(theme.from_spec(spec), width="content", theme=None, config=theme.TOOLBAR, alt=figure.title)
    with st.container(horizontal=True):
        figure_downloads(figure, "kept", download_after_edits)
    _texts(kept, figure.spec)
    _series(kept)
    st.caption(sentence(kept.note))


def _bound(
    kept: KeptFigure, name: str, change: Callable[[KeptFigure, Any], KeptFigure], value: str | None = None
) -> dict[str, Any]:
    """The keywords with which a widget shows the stored ``value``, and saves its own by ``change``."""
    key = f"{kept.dataset_id}-{kept.name}-{name}"
    if value is not None and st.session_state.get(key) != value:
        st.session_state[key] = value

    def save() -> None:
        try:
            update(state.workspace(), kept, lambda stored: change(stored, st.session_state[key]))
        except InputError as error:
            refusal(error)

    return {"key": key, "on_change": save}


def _texts(kept: KeptFigure, spec: theme.Spec) -> None:
    layout = spec["layout"]

    def field(label: str, name: str, part: theme.Spec) -> None:
        def change(stored: KeptFigure, text: Any) -> KeptFigure:
            return replace(stored, edits=replace(stored.edits, **{name: text}))

        st.text_input(label, **_bound(kept, name, change, title_of(part)))

    with st.container(horizontal=True):
        field("Title", "title", layout)
        if not is_table(spec):
            field("Horizontal axis", "x_label", layout["xaxis"])
            field("Vertical axis", "y_label", layout["yaxis"])


def _series(kept: KeptFigure) -> None:
    """The rows and the table's key never change, so that it keeps the focus from one cell to the next."""

    def change(stored: KeptFigure, table: dict[str, Any]) -> KeptFigure:
        cells = {names[int(row)]: cells for row, cells in table["edited_rows"].items()}
        return replace(stored, edits=changed(stored.edits, _in_order(stored), cells))

    edits, names, order = kept.edits, series(kept.spec), _in_order(kept)
    if len(names) < 2:
        return
    rows = {
        "Series": names,
        "Name in the figure": [edits.names.get(name, name) for name in names],
        "Position": [order.index(name) + 1 for name in names],
        "Shown": [name not in edits.hidden for name in names],
    }
    st.data_editor(
        pd.DataFrame(rows),
        hide_index=True,
        disabled=["Series"],
        column_config={"Position": st.column_config.NumberColumn(min_value=1, max_value=len(names), step=1)},
        **_bound(kept, "series", change),
    )


def _in_order(kept: KeptFigure) -> list[str]:
    return series(edited(kept.spec, Edits(order=kept.edits.order)))


def changed(edits: Edits, names: list[str], rows: dict[str, dict[str, Any]]) -> Edits:
    """The edits after cells of the series table were changed.

    >>> changed(Edits(), ["a", "b", "c"], {"c": {"Position": 1, "Shown": False}})
    Edits(title=None, x_label=None, y_label=None, names={}, order=['c', 'a', 'b'], hidden=['c'])
    """
    renamed, order, shown = dict(edits.names), list(names), {name: name not in edits.hidden for name in names}
    for name, cells in rows.items():
        shown[name] = cells.get("Shown", shown[name])
        if "Name in the figure" in cells:
            renamed[name] = cells["Name in the figure"] or name
        if cells.get("Position"):
            order.remove(name)
            order.insert(int(cells["Position"]) - 1, name)
    return replace(edits, names=renamed, order=order, hidden=[name for name in names if not shown[name]])
