"""The preview of one kept figure, and the controls that change it. Each change is stored at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from wsui.errors import InputError
from wsui.plots import theme
from wsui.plots.kept import Kept, store
from wsui.plots.spec import Edits, edited, series, title_of
from wsui.plots.styles import STYLES, styled
from wsui.ui import state
from wsui.ui.figures.menus import figure_downloads
from wsui.ui.text import refusal, sentence

_PREVIEW_WIDTH = 800


def editor(kept: Kept) -> None:
    """The style, the preview, the downloads, then the texts and the series."""
    key, exhibit = f"{kept.dataset_id}-{kept.name}", kept.exhibit
    st.segmented_control(
        "Style",
        STYLES,
        default=kept.style,
        format_func=lambda name: STYLES[name].label,
        required=True,
        **_saving(f"{key}-style", lambda style: replace(kept, style=style)),
    )
    style = STYLES[kept.style]
    spec = styled(exhibit.spec, kept.style, min(style.width, _PREVIEW_WIDTH))
    page = spec["layout"]["template"]["layout"]
    spec["layout"].update(paper_bgcolor=page["paper_bgcolor"], plot_bgcolor=page["plot_bgcolor"])
    spec["layout"]["font"] = {**page["font"], **spec["layout"]["font"]}  # Or Streamlit fills in its own.
    with st.container(border=True, horizontal_alignment="center"):
        st.plotly_chart(theme.from_spec(spec), width="content", theme=None, config=theme.TOOLBAR, alt=exhibit.title)
    with st.container(horizontal=True):
        figure_downloads(exhibit, "kept")
    _texts(kept, key)
    _series(kept, key)
    st.caption(sentence(kept.note))


def _saving(key: str, change: Callable[[Any], Kept]) -> dict[str, Any]:
    """The keywords with which a widget stores what ``change`` makes of its value."""

    def save() -> None:
        try:
            store(state.workspace(), change(st.session_state[key]))
        except InputError as error:
            refusal(error)

    return {"key": key, "on_change": save}


def _texts(kept: Kept, key: str) -> None:
    layout = kept.exhibit.spec["layout"]

    def field(label: str, name: str, part: theme.Spec) -> None:
        saving = _saving(f"{key}-{name}", lambda text: replace(kept, edits=replace(kept.edits, **{name: text})))
        st.text_input(label, title_of(part), **saving)

    with st.container(horizontal=True):
        field("Title", "title", layout)
        field("Horizontal axis", "x_label", layout["xaxis"])
        field("Vertical axis", "y_label", layout["yaxis"])


def _series(kept: Kept, key: str) -> None:
    edits, names = kept.edits, series(edited(kept.spec, Edits(order=kept.edits.order)))
    if len(names) < 2:
        return
    rows = {
        "Series": names,
        "Name in the figure": [edits.names.get(name, name) for name in names],
        "Position": range(1, len(names) + 1),
        "Shown": [name not in edits.hidden for name in names],
    }
    st.data_editor(
        pd.DataFrame(rows),
        hide_index=True,
        disabled=["Series"],
        column_config={"Position": st.column_config.NumberColumn(min_value=1, max_value=len(names), step=1)},
        **_saving(f"{key}-{edits}", lambda made: replace(kept, edits=changed(edits, names, made["edited_rows"]))),
    )


def changed(edits: Edits, names: list[str], rows: dict[int, dict[str, Any]]) -> Edits:
    """The edits after cells of the series table were changed.

    >>> changed(Edits(), ["a", "b", "c"], {2: {"Position": 1, "Shown": False}})
    Edits(title=None, x_label=None, y_label=None, names={}, order=['c', 'a', 'b'], hidden=['c'])
    """
    renamed, order, shown = dict(edits.names), list(names), {name: name not in edits.hidden for name in names}
    for row, cells in rows.items():
        name = names[int(row)]
        shown[name] = cells.get("Shown", shown[name])
        if "Name in the figure" in cells:
            renamed[name] = cells["Name in the figure"] or name
        if cells.get("Position"):
            order.remove(name)
            order.insert(int(cells["Position"]) - 1, name)
    return replace(edits, names=renamed, order=order, hidden=[name for name in names if not shown[name]])
