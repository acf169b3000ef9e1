"""How every page shows a figure or a table: under its title, beside the one export control."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from wsui.plots import theme
from wsui.plots.spec import title_of
from wsui.plots.styles import on_page

_TABLE_TOOLBAR = 120
"""Pixels at a table's top right corner that its own toolbar covers on hover."""


def chart(figure: theme.Figure, key: str, *, select: bool = False) -> list[dict[str, Any]]:
    """Show a figure of ``wsui.plots``. With ``select``, return the points that the user clicked."""
    spec = figure.to_dict()
    with st.container(gap=None):
        title = chart_heading(figure, key)
        shown: Any = st.plotly_chart(
            theme.from_spec(on_page(spec, dark=st.context.theme.type == "dark")),
            key=key,
            theme=None,
            config=theme.TOOLBAR,
            on_select="rerun" if select else "ignore",
            selection_mode="points",
            alt=title or None,
        )
    return [dict(point) for point in shown["selection"]["points"]] if select else []


def chart_heading(figure: theme.Figure, key: str) -> str:
    """Show a figure's title and its export control, and give the title."""

    def menu() -> None:
        from wsui.ui.figures.menus import figure_menu

        figure_menu(figure, key)

    _heading(title := title_of({"title": figure.layout.title.to_plotly_json()}), key, menu)
    return title


def table(frame: pd.DataFrame, key: str, title: str = "", *, percent: tuple[str, ...] = (), **options: Any) -> Any:
    """Show a table as ``st.dataframe`` does with these options. The ``percent`` columns hold shares from 0 to 1."""

    def menu() -> None:
        from wsui.ui.figures.menus import table_menu

        table_menu(frame, key, title, percent)

    columns = {name: st.column_config.NumberColumn(format="percent", step=0.001) for name in percent}
    columns.update(options.pop("column_config", {}))
    with st.container(gap="xsmall"):
        _heading(title, key, menu, clearance=_TABLE_TOOLBAR)
        rounded = frame.round(dict.fromkeys(percent, 3))  # Streamlit would cut the digits off.
        return st.dataframe(rounded, key=key, column_config=columns, **options)


@st.fragment
def _heading(title: str, key: str, menu: Callable[[], None], clearance: int = 0) -> None:
    """The menu is built only while it is open, and using it reruns nothing else."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.text(title, width="stretch")
        control = st.popover("Export", icon=":material/download:", size="small", key=f"{key}-export", on_change="rerun")
        if clearance:
            st.space(clearance)
    if control.open:
        with control:
            menu()
