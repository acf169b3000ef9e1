"""The styles of exported figures, and the layout that keeps their text whole and apart."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace

from wsui.errors import unknown
from wsui.plots import table_figures, text_fit, theme
from wsui.plots.spec import is_table, title_of
from wsui.plots.text_fit import LINE
from wsui.plots.theme import Spec
from wsui.plots.ticks import fit_axes, row_count

_CLEAR = "rgba(0,0,0,0)"
_SCREEN_FONT = 14
_LEGEND_KEY = 50
"""Pixels that Plotly gives to the sample of a line in a legend, with its gaps."""


@dataclass(frozen=True)
class Style:
    """A size and a type size in pixels, and the printed width. A style that is no slide grows to hold many rows."""

    label: str
    width: float
    height: float
    font: float
    inches: float
    slide: bool = False
    dark: bool = False


STYLES = {
    "slide": Style("Slide", 1280, 720, 24, 40 / 3, slide=True),
    "paper": Style("Paper, one column", 480, 380, 16, 3.3),
    "paper-wide": Style("Paper, two columns", 1000, 500, 17, 6.9),
    "poster": Style("Poster", 1100, 825, 26, 14),
    "dark": Style("Dark slide", 1280, 720, 24, 40 / 3, slide=True, dark=True),
}


def style_named(name: str) -> Style:
    """Look a style up, or refuse the name."""
    if name not in STYLES:
        raise unknown("style", name, STYLES)
    return STYLES[name]


def on_page(spec: Spec, dark: bool) -> Spec:
    """For a page, which supplies the title, the background and the text colour. Changes ``spec``."""
    spec = theme.darkened(spec) if dark else spec
    layout, entries = spec["layout"], _legend_entries(spec)
    layout.pop("title", None)
    layout.update(paper_bgcolor=_CLEAR, plot_bgcolor=_CLEAR, font={"size": _SCREEN_FONT})
    layout["modebar"] = {"bgcolor": _CLEAR, "color": theme.GREY, "activecolor": theme.GREY}
    layout["margin"] = {"t": 28, **layout.get("margin", {})}
    for name, axis in layout.items():
        if name.startswith(("xaxis", "yaxis")) and "title" in axis:  # Plotly would set it above the chart's title.
            axis["title"]["font"] = {"size": _SCREEN_FONT}
    for trace in entries:
        trace["name"] = theme.short(theme.plain(trace["name"]), 44)
    if len(entries) <= 8:
        layout["legend"] = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", **layout.get("legend", {})}
    return spec


def styled(spec: Spec, name: str, width: float | None = None) -> Spec:
    """A copy laid out in the named style; with ``width``, scaled to that many pixels for a preview."""
    style = style_named(name)
    if width:
        zoom = width / style.width
        style = replace(style, width=width, height=style.height * zoom, font=style.font * zoom)
    spec = theme.darkened(deepcopy(spec)) if style.dark else deepcopy(spec)
    layout, font = spec["layout"], style.font
    pad = 0.7 * font
    title = text_fit.wrap(title_of(layout), style.width - 2 * pad, 1.15 * font, lines=3)
    top = 1.6 * pad + text_fit.height(title, 1.15 * font)
    if is_table(spec):
        room = style.height - top - pad if style.slide else None
        height = top + pad + table_figures.lay_out(spec, font, style.width - 3 * pad, room, style.dark)
    else:
        height = _fit_plot(spec, style, top, pad)
    place = {"xref": "container", "x": pad / style.width, "yref": "container", "y": 1 - (pad + font) / height}
    anchor = "top" if "<br>" in title else "bottom"  # Either way, Plotly then puts the first baseline about there.
    layout.update(
        width=round(style.width),
        height=round(height),
        font={"size": font},
        margin={"l": pad, "r": 2 * pad, "t": top, "b": pad},
        title={"text": title, "font": {"size": 1.15 * font, "weight": 600}, "yanchor": anchor, **place},
    )
    return spec


def _fit_plot(spec: Spec, style: Style, top: float, pad: float) -> float:
    """Place the legend and the colour bars, and fit the axes into what is left. Return the figure's height."""
    font = style.font
    beside, below = _place_legend(spec, style, style.height - top - 3 * font)
    beside += _fit_colour_bars(spec, style)
    height = style.height if style.slide else style.height + below + max(0, top - 3 * font)
    across, down = style.width - beside - 3 * pad, height - top - below - pad
    extra = 0 if style.slide else _growth(spec, font, across, down)
    _scale_marks(spec, font / _SCREEN_FONT, fit_axes(spec, font, across, down + extra))
    return height + extra


def _growth(spec: Spec, font: float, across: float, down: float) -> float:
    """The further height that gives each row a line of type. A matrix grows until it is square."""
    extra = max(0, row_count(spec) * 0.85 * LINE * font + 3.5 * font - down)
    return min(extra + 4 * font, max(0, across - down)) if _heatmaps(spec) else extra


def _heatmaps(spec: Spec) -> list[Spec]:
    return [trace for trace in spec["data"] if "z" in trace]


def _legend_entries(spec: Spec) -> list[Spec]:
    traces = [trace for trace in spec["data"] if trace.get("showlegend", "z" not in trace) and trace.get("name")]
    shown = spec["layout"].get("showlegend", len(traces) > 1 or any(trace.get("showlegend") for trace in traces))
    spec["layout"]["showlegend"] = shown
    return traces if shown else []


def _place_legend(spec: Spec, style: Style, room: float) -> tuple[float, float]:
    """Put the legend beside the plot where there is room, else below. Return the width and height that it takes."""
    entries = _legend_entries(spec)
    if not entries:
        return 0, 0
    legend = spec["layout"]["legend"] = {"traceorder": "normal", "maxheight": 10_000, "itemwidth": 40}
    texts = [theme.plain(trace["name"]) for trace in entries]
    for size in (0.9 * style.font, 0.75 * style.font, 0.6 * style.font):
        labels = [text_fit.wrap(text, 0.24 * style.width, size) for text in texts]
        tall = sum(max(text_fit.height(label, size), 16) + 3 for label in labels)
        if style.width > 50 * style.font and tall <= room and not _heatmaps(spec):
            legend.update(font={"size": size}, x=1.02, xanchor="left", y=1, yanchor="top")
            return _rename(entries, labels, size), 0
    size = style.font * (0.9 if len(entries) <= 20 else 0.55)
    columns = 1 if len(entries) <= 3 else 2 if len(entries) <= 20 else 6 if style.slide else 3
    labels = [text_fit.cut(text, 0.95 * style.width / columns - _LEGEND_KEY, size) for text in texts]
    per_row = max(1, int(0.95 * style.width // _rename(entries, labels, size)))
    legend.update(font={"size": size}, orientation="h", xref="container", x=0.5, xanchor="center")
    legend.update(yref="container", y=0.005, yanchor="bottom")
    return 0, math.ceil(len(entries) / per_row) * (max(LINE * size, 16) + 3) + 10


def _rename(entries: list[Spec], labels: list[str], size: float) -> float:
    for trace, label in zip(entries, labels, strict=True):
        trace["name"] = label
    return _LEGEND_KEY + max(text_fit.label_width(label, size) for label in labels)


def _fit_colour_bars(spec: Spec, style: Style) -> float:
    """Return the width that they take."""
    scaled = [trace for trace in _heatmaps(spec) if trace.get("showscale", True)]
    size = 0.85 * style.font
    for trace in scaled:
        bar = trace.setdefault("colorbar", {})
        title = text_fit.wrap(title_of(bar), 0.55 * style.height, size)
        bar.update(title={"text": title, "side": "right", "font": {"size": size}}, tickfont={"size": size})
        bar.update(thickness=0.7 * style.font, nticks=6, outlinewidth=0)
    return 6 * style.font * bool(scaled)


def _scale_marks(spec: Spec, factor: float, text_size: float) -> None:
    for trace in spec["data"]:
        if trace.get("type", "scatter") == "scatter":
            line, marker = trace.setdefault("line", {}), trace.setdefault("marker", {})
            line["width"] = line.get("width", 2) * factor
            if "open" in str(marker.get("symbol")):
                marker.setdefault("line", {}).setdefault("width", 1.2 * factor)
            size = marker.get("size", 6)
            if not isinstance(size, list):
                marker["size"] = min(size * factor, max(size, 8) * text_size / 11)
        if "z" not in trace:
            trace.setdefault("textfont", {})["size"] = text_size
