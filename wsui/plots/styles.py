"""The styles of exported figures, and the layout that keeps their text whole and apart."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace

from wsui.errors import unknown
from wsui.plots import lettering, theme
from wsui.plots.lettering import LINE
from wsui.plots.spec import axes, title_of
from wsui.plots.theme import Spec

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
    layout["margin"] = {"t": 28, **layout.get("margin", {})}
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
    title = lettering.wrap(title_of(layout), style.width - 2 * pad, 1.15 * font, lines=3)
    top = 1.6 * pad + lettering.height(title, 1.15 * font)
    beside, below = _place_legend(spec, style, style.height - top - 3 * font)
    beside += _fit_colour_bars(spec, style)
    height = style.height if style.slide else style.height + below + max(0, top - 3 * font)
    across, down = style.width - beside - 3 * pad, height - top - below - pad
    if not style.slide:
        rows = max(len(_labels(spec, axis, letter)) for letter, axis in axes(spec) if letter == "y")
        extra = max(0, rows * 0.85 * LINE * font + 3.5 * font - down)
        if any("z" in trace for trace in spec["data"]):
            extra = min(extra + 4 * font, max(0, across - down))
        height, down = height + extra, down + extra
    smallest = _fit_axes(spec, font, across, down)
    _scale_marks(spec, font / _SCREEN_FONT, smallest)
    layout.update(
        width=round(style.width),
        height=round(height),
        font={"size": font},
        margin={"l": pad, "r": 2 * pad, "t": top, "b": pad},
        title={
            "text": title,
            "font": {"size": 1.15 * font, "weight": 600},
            **{"xref": "container", "x": pad / style.width, "xanchor": "left"},
            **{
                "yref": "container",
                "y": 1 - (pad + font) / height,
                "yanchor": "bottom" if "<br>" not in title else "top",
            },
        },
    )
    return spec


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
    has_bar = any("z" in trace for trace in spec["data"])
    for size in (0.9 * style.font, 0.75 * style.font, 0.6 * style.font):
        labels = [lettering.wrap(text, 0.24 * style.width, size) for text in texts]
        tall = sum(max(lettering.height(label, size), 16) + 3 for label in labels)
        if style.width > 50 * style.font and tall <= room and not has_bar:
            legend.update(font={"size": size}, x=1.02, xanchor="left", y=1, yanchor="top")
            return _rename(entries, labels, size), 0
    size = style.font * (0.9 if len(entries) <= 20 else 0.55)
    columns = 1 if len(entries) <= 3 else 2 if len(entries) <= 20 else 6 if style.slide else 3
    labels = [lettering.cut(text, 0.95 * style.width / columns - _LEGEND_KEY, size) for text in texts]
    per_row = max(1, int(0.95 * style.width // _rename(entries, labels, size)))
    legend.update(font={"size": size}, orientation="h", xref="container", x=0.5, xanchor="center")
    legend.update(yref="container", y=0.005, yanchor="bottom")
    return 0, math.ceil(len(entries) / per_row) * (max(LINE * size, 16) + 3) + 10


def _rename(entries: list[Spec], labels: list[str], size: float) -> float:
    for trace, label in zip(entries, labels, strict=True):
        trace["name"] = label
    return _LEGEND_KEY + max(lettering.label_width(label, size) for label in labels)


def _fit_colour_bars(spec: Spec, style: Style) -> float:
    """Return the width that they take."""
    scaled = [trace for trace in spec["data"] if "z" in trace and trace.get("showscale", True)]
    size = 0.85 * style.font
    for trace in scaled:
        bar = trace.setdefault("colorbar", {})
        title = lettering.wrap(title_of(bar), 0.55 * style.height, size)
        bar.update(title={"text": title, "side": "right", "font": {"size": size}}, tickfont={"size": size})
        bar.update(thickness=0.7 * style.font, nticks=6, outlinewidth=0)
    return 6 * style.font * bool(scaled)


def _labels(spec: Spec, axis: Spec, letter: str) -> list[str]:
    """The names along an axis as plain text; none for an axis of numbers."""
    if axis.get("showticklabels") is False or axis.get("visible") is False or axis.get("type") == "log":
        return []
    if axis.get("type") != "category":
        return [theme.plain(tick) for tick in axis.get("ticktext", ())] if letter == "x" else []
    plotted = (value for trace in spec["data"] for value in trace.get(letter, ()))
    whole = axis.get("categoryarray") or list(dict.fromkeys(plotted))
    ticks = axis.get("ticktext", whole)
    cut = len(ticks) == len(whole) and any("…" in tick or "<br>" in tick for tick in map(str, ticks))
    return [theme.plain(label) for label in (whole if cut else ticks)]


def _fit_axes(spec: Spec, font: float, across: float, down: float) -> float:
    """Fit ticks and titles to a plot of this size, labels included. Return the size of the smallest ticks."""
    whole = {"x": across, "y": down}
    taken = {"x": 0.0, "y": 0.0}
    square = any("scaleanchor" in axis for _, axis in axes(spec))
    named = [(letter, axis, _labels(spec, axis, letter), title_of(axis)) for letter, axis in axes(spec)]
    for _ in range(4):  # Each axis has the room that the other's labels leave.
        lengths = {"x": across - taken["y"], "y": down - taken["x"]}
        taken = {"x": 0.0, "y": 0.0}
        for letter, axis, labels, title in named:
            start, end = axis.get("domain", (0, 1))
            length = (min(lengths.values()) if square else lengths[letter]) * (end - start)
            depth = 0.3 * whole["y" if letter == "x" else "x"]
            ticks = (
                _fit_names(axis, letter, labels, font, length, depth)
                if labels
                else _fit_numbers(axis, letter, font, length)
            )
            text = lettering.wrap(title, length, font)
            axis["ticklabelstandoff"] = round(0.35 * font)
            axis["title"] = {"text": text, "standoff": 0.6 * font, "font": {"size": font}}
            taken[letter] = max(taken[letter], ticks + lettering.height(text, font) + font * (0.9 if text else 0.3))
    return min(axis["tickfont"]["size"] for _, axis in axes(spec))


def _fit_numbers(axis: Spec, letter: str, font: float, length: float) -> float:
    axis.update(tickfont={"size": 0.9 * font}, nticks=max(3, min(8, int(length / font / (4 if letter == "x" else 2)))))
    if axis.get("type") == "log" and length < 40 * font:
        axis.pop("dtick", None)
    if "tickvals" in axis and "ticktext" not in axis:
        axis["tickvals"] = axis["tickvals"][:: math.ceil(len(axis["tickvals"]) * 1.2 * font / max(length, font)) or 1]
    return font * (LINE if letter == "x" else 3)


def _fit_names(axis: Spec, letter: str, labels: list[str], font: float, length: float, depth: float) -> float:
    """Give every name a label that fits its slot. Return how deep the labels are."""
    low, high = axis.get("range", (0, 0))
    slot = length / max(len(labels), abs(high - low))
    size = min(0.9 * font, slot / 1.2)
    widest = max((lettering.width(word, size) for label in labels for word in label.split()), default=0)
    level = letter == "x" and 0.75 * widest <= 0.9 * slot
    if level:
        size *= min(1, 0.89 * slot / max(widest, 1))
        ticks = [lettering.wrap(label, 0.9 * slot, size, lines=3) for label in labels]
    else:
        ticks = [lettering.wrap(label, depth, size, lines=2 if slot > 2.8 * size else 1) for label in labels]
    axis.update(tickfont={"size": size}, ticktext=ticks, tickangle=0 if level or letter == "y" else -90)
    axis.setdefault("tickvals", list(range(len(labels))))
    return max((lettering.height if level else lettering.label_width)(tick, size) for tick in ticks)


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
