"""Curves that grow on screen. Streamlit redraws a changed Plotly chart from blank, but updates Vega's in place."""

import pandas as pd
import streamlit as st

from wsui.plots import theme
from wsui.plots.training import MOST_MARKERS
from wsui.ui.chart import chart, chart_heading


def curves(figure: theme.Figure, key: str, growing: bool) -> None:
    """Show a figure of lines by epoch: as any other chart or, while it is ``growing``, without flicker."""
    if not growing:
        chart(figure, key)
        return
    layout = figure.layout
    lines = [
        pd.DataFrame({"epoch": trace.x, "value": trace.y, "name": theme.plain(trace.name), "line": number})
        for number, trace in enumerate(figure.data)
    ]
    colours = theme.darkened(theme.COLOURS, coloured=True) if st.context.theme.type == "dark" else theme.COLOURS
    legend = {"orient": "top", "title": None, "labelLimit": 320} if layout.showlegend else None
    y_axis = {"title": layout.yaxis.title.text, "format": layout.yaxis.tickformat or ".3~g"}
    encoding = {
        "x": {"field": "epoch", "type": "quantitative", "axis": {"title": "Epoch", "tickMinStep": 1, "format": "d"}},
        "y": {"field": "value", "type": "quantitative", "axis": y_axis, "scale": {"zero": False}},
        "color": {"field": "name", "sort": None, "scale": {"range": list(colours)}, "legend": legend},
        "detail": {"field": "line"},
    }
    title = chart_heading(figure, key)
    dotted = max(map(len, lines)) <= MOST_MARKERS  # One epoch alone draws no line.
    spec = {"mark": {"type": "line", "point": dotted, "tooltip": True}, "encoding": encoding}
    st.vega_lite_chart(pd.concat(lines, ignore_index=True), spec, height=layout.height, key=f"{key}-live", alt=title)
