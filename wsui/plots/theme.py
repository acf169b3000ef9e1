"""The look that all figures share, and the constructor that gives it to them.

The colours are from the colour-blind-safe palettes of Okabe and Ito and of Paul Tol. To write a new figure:

- Build it with ``figure``, from ``scatter``, ``bars`` and plain heatmap dictionaries. Plotly's validation is too slow
  for a click, so it runs only in the test of ``tests/gallery.py``, which also looks for clipped and overlapping text.
- Set no font size, margin, width or background. The styles set those.
- Take colours from here, and a method's look from ``look``, so that they are swapped on a dark background.
- Pass users' text through ``escape``, ``short``, or ``names`` with ``category_axis``, as Plotly reads labels as HTML.
- Name every trace, group related ones by ``legendgroup``, and mark what is no data with ``"meta": "guide"``. Edits
  and the exported numbers go by these.
- Show it with ``wsui.ui.chart.chart``, which adds the Export button.
"""

import html
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from wsui.methods.table import TABLE

Figure: TypeAlias = go.Figure
Spec = dict[str, Any]
"""A figure, a trace or a part of one, as the plain dictionary that plotly.js reads."""

BLUE, ORANGE, GREEN, RED, SKY, PINK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
INDIGO, OLIVE, WINE, GREY = "#332288", "#999933", "#882255", "#80858F"
INK, PAPER, GRID = "#31333F", "#FFFFFF", "rgba(128,133,143,0.22)"
COLOURS = (BLUE, ORANGE, GREEN, RED, SKY, PINK, INDIGO, OLIVE, WINE, GREY)
_COLOUR_NAMES = ("blue", "orange", "green", "red", "sky", "pink", "indigo", "olive", "wine", "grey")
MARKERS = (
    *("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "cross", "hexagram", "pentagon"),
    *("triangle-left", "bowtie", "triangle-right", "hourglass", "diamond-tall", "star-square", "diamond-wide"),
)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot", "solid")

SEQUENTIAL = [[0.0, "#F1F6FA"], [0.5, "#5BA3D0"], [1.0, "#08406B"]]
DIVERGING = [[0.0, "#B34700"], [0.5, "#F2F2F2"], [1.0, "#005A8F"]]

_IN_THE_DARK = {
    INK: "#FAFAFA",
    PAPER: "#0E1117",
    BLUE: "#2E93D6",
    SKY: "#9AD6F7",
    INDIGO: "#9486F0",
    WINE: "#C4457F",
    GREY: "#9A9FA9",
    "#F1F6FA": "#16202C",
    "#5BA3D0": "#2A76AB",
    "#08406B": "#B5E0FA",
    "#B34700": "#F59242",
    "#F2F2F2": "#23262E",
    "#005A8F": "#62BBF0",
}
_AXIS = {
    "gridcolor": GRID,
    "linecolor": GREY,
    "zeroline": False,
    "separatethousands": True,
    "automargin": True,
    "title": {"standoff": 10},
    "ticklabelstandoff": 4,
}
TEMPLATE: Spec = {
    "layout": {
        "font": {"family": "Source Sans, Helvetica, Arial, Liberation Sans, sans-serif", "size": 14, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": list(COLOURS),
        "colorscale": {"sequential": SEQUENTIAL, "diverging": DIVERGING},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "title": {"x": 0, "xref": "paper"},
        "margin": {"l": 10, "r": 20, "t": 50, "b": 10},
        "legend": {"bgcolor": "rgba(0,0,0,0)", "tracegroupgap": 0},
        "hoverlabel": {"namelength": -1},
        "hovermode": "closest",
    }
}
GUIDE: Spec = {"meta": "guide", "hoverinfo": "skip"}
"""The keys of a trace that guides the eye and is no data."""
TOOLBAR = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"format": "png", "scale": 2},
}


@dataclass(frozen=True)
class Look:
    """How a series is drawn. Marker and dash alone tell it from the others, as in a grey print."""

    colour: str
    marker: str
    dash: str

    def point(self, size: float = 8) -> Spec:
        """The ``marker`` of a scatter trace."""
        return {"color": self.colour, "symbol": self.marker, "size": size}

    def curve(self) -> Spec:
        """The keys that draw a scatter trace as a line with markers."""
        line = {"color": self.colour, "dash": self.dash, "width": 2}
        return {"mode": "lines+markers", "line": line, "marker": self.point()}


def nth_look(number: int) -> Look:
    """The look of the series at this position, for series that are not methods."""
    return Look(COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)], DASHES[number % len(DASHES)])


def look(method: str) -> Look:
    """A method's look in every figure: its colour, and a marker and dash from its place in the table of methods."""
    if method not in TABLE:
        return nth_look(zlib.crc32(method.encode(errors="replace")))
    place = list(TABLE).index(method)
    shape, fill = nth_look(place), ("", "-open", "-dot")[place // len(MARKERS) % 3]
    return Look(COLOURS[_COLOUR_NAMES.index(TABLE[method].colour)], shape.marker + fill, shape.dash)


def translucent(colour: str, opacity: float = 0.18) -> str:
    """A colour of the palette, for a band.

    >>> translucent(BLUE, 0.5)
    'rgba(0,114,178,0.5)'
    """
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object) -> str:
    """Users' text as Plotly must get it, since it reads labels as HTML, and as a template after ``%``.

    >>> escape("<b> %{x}")
    '&lt;b&gt; &#37;{x}'
    """
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def plain(label: object) -> str:
    """The text that Plotly shows for a label.

    >>> plain("<b>a</b><br>" + escape("<b>"))
    'a <b>'
    """
    return html.unescape(re.sub(r"<[^>]*>", "", str(label).replace("<br>", " ")))


def short(text: object, most: int = 28) -> str:
    """Users' text, escaped, and cut in the middle, since long names often differ only at the end.

    >>> short("keyword_subscribe_channel", 12)
    'keywor…annel'
    """
    plain = " ".join(str(text).split())
    if len(plain) > most:
        plain = f"{plain[: most // 2]}…{plain[-((most - 1) // 2) :]}"
    return escape(plain)


def names(texts: Iterable[object]) -> list[str]:
    """Users' names as the values of a ``category_axis``: whole, so that no two merge and exports keep them."""
    return [escape(text) for text in texts]


def category_axis(texts: Iterable[object], title: str = "", most: int = 28, **more: Any) -> Spec:
    """An axis of users' names in this order, each with a shortened label. Plot ``names(texts)`` on it."""
    whole = list(texts)
    return {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": names(whole),
        "tickvals": names(whole),  # Not positions: Plotly would take position 3 for the name "3".
        "ticktext": [short(text, most) for text in whole],
        "showgrid": False,
        "title": {"text": title},
        **more,
    }


def row_axis(texts: Sequence[object] | pd.Index, most: int = 28) -> Spec:
    """A vertical ``category_axis`` that reads from the top down, with a grid line per name."""
    return category_axis(texts, most=most, range=[len(texts) - 0.5, -0.5], showgrid=True)


def axis(title: str, percent: bool = False, **more: Any) -> Spec:
    """An axis of numbers; with ``percent``, of shares from 0 to 1 that are shown as percentages."""
    formats: Spec = (
        {"exponentformat": "none"} if more.get("type") == "log" else {"exponentformat": "power", "minexponent": 4}
    )
    if percent:
        formats = {"tickformat": ".1~%", "hoverformat": ".1%"}
    return {"title": {"text": title}, **formats, **more}


def scatter(name: str, x: Any, y: Any, mode: str = "markers", **more: Any) -> Spec:
    """A trace of points or lines. Its values may be lists, arrays or columns of a table."""
    values = {key: _array(value) for key, value in {"x": x, "y": y, **more}.items()}
    return {"type": "scatter", "name": name, "mode": mode, **values}


def bars(name: str, x: Any, y: Any, colour: str, **more: Any) -> Spec:
    """A trace of horizontal bars."""
    return {"type": "bar", "orientation": "h", "name": name, "x": _array(x), "y": y, "marker": {"color": colour}} | more


def error_bars(rows: pd.DataFrame, value: str, low: str, high: str, colour: str) -> Spec:
    """The ``error_x`` or ``error_y`` of a trace, from three columns of a table."""
    reach = {"array": _array(rows[high] - rows[value]), "arrayminus": _array(rows[value] - rows[low])}
    return {**reach, "color": colour, "thickness": 1.75, "width": 0}


def _array(values: Any) -> Any:
    return values.to_numpy() if isinstance(values, pd.Series | pd.DataFrame) else values


def band(x: Sequence[Any], low: Sequence[float], high: Sequence[float], colour: str, series: str, **more: Any) -> Spec:
    """The shaded interval of the series whose ``legendgroup`` is ``series``. List it before that series."""
    return {
        "type": "scatter",
        "x": [*x, *list(x)[::-1]],
        "y": [*high, *list(low)[::-1]],
        "mode": "lines",
        "line": {"width": 0},
        "fill": "toself",
        "fillcolor": translucent(colour),
        "hoverinfo": "skip",
        "showlegend": False,
        "legendgroup": series,
        "meta": "band",
        **more,
    }


def figure(traces: Iterable[Spec], title: str, **layout: Any) -> Figure:
    """A figure in the project's template, from traces and a layout written as plotly.js reads them.

    Plotly's validation is skipped, as it takes longer than all else that a click on a page does.
    """
    return from_spec({"data": list(traces), "layout": {"template": TEMPLATE, "title": {"text": title}, **layout}})


def from_spec(spec: Spec) -> Figure:
    """The figure of a dictionary. Later changes to it are validated as usual."""
    made = go.Figure(spec, _validate=False)
    for part in (made, made.layout, *made.data):
        part._validate = True
    return made


def darkened(part: Any, coloured: bool = False) -> Any:
    """A copy of a spec with the palette's colours swapped for those that suit a dark background."""
    if isinstance(part, Mapping):
        return {
            key: darkened(value, "color" in key or key in ("sequential", "diverging")) for key, value in part.items()
        }
    if isinstance(part, list | tuple) and part and (coloured or isinstance(part[0], Mapping)):
        return [darkened(value, coloured) for value in part]
    return _IN_THE_DARK.get(part, part) if coloured and isinstance(part, str) else part
