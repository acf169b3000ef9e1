"""A table as a figure, so that it can be kept, restyled and put on a slide. Each column is a series of texts."""

from collections.abc import Collection
from itertools import accumulate

import pandas as pd

from wsui.errors import InputError
from wsui.plots import text_fit, theme
from wsui.plots.tables import cells, with_index
from wsui.plots.theme import Spec

__all__ = ["table_figure"]

MOST_ROWS, MOST_COLUMNS = 30, 14
_BOLD = 1.08
"""How much wider a heading is than plain text."""
_GAP, _ROW = 1.1, 1.7
"""Between two columns, and the height of a row, in font sizes."""


def fits(frame: pd.DataFrame) -> bool:
    """Whether a table is small enough to be read as a figure."""
    return 0 < len(frame) <= MOST_ROWS and 0 < with_index(frame[:0]).shape[1] <= MOST_COLUMNS


def table_figure(frame: pd.DataFrame, title: str = "", percent: Collection[str] = ()) -> theme.Figure:
    """Draw a small table. Rows with the same first label are grouped between rules.

    Parameters
    ----------
    frame : DataFrame
        A named index is shown.
    title : str
    percent : collection of str
        The columns that hold shares from 0 to 1.

    Returns
    -------
    Figure

    Examples
    --------
    >>> table_figure(pd.DataFrame({"accuracy": [0.9]}), percent=["accuracy"]).data[0].text
    ('90.0%',)
    """
    if not fits(frame):
        raise InputError(f"A table that is drawn has 1 to {MOST_ROWS} rows, and at most {MOST_COLUMNS} columns.")
    texts, labels = cells(frame, percent, theme.escape)[0], with_index(frame).shape[1] - frame.shape[1]
    traces = [
        {"type": "scatter", "mode": "text", "name": name, "meta": "label" if place < labels else "column"}
        | {"customdata": column.tolist(), "hoverinfo": "skip"}
        for place, (name, column) in enumerate(texts.items())
    ]
    layout = {"template": theme.TEMPLATE, "title": {"text": theme.escape(title)}, "meta": {"table": True}}
    return on_screen({"data": traces, "layout": layout})


def on_screen(spec: Spec) -> theme.Figure:
    """A table's figure, laid out for a notebook."""
    spec["layout"].update(width=930, height=round(lay_out(spec, 14, 900, None) + 60))
    return theme.from_spec(spec)


def lay_out(spec: Spec, font: float, across: float, down: float | None, dark: bool = False) -> float:
    """Place the texts and rules at the largest type, up to ``font``, that fits. Give the height that they take."""
    traces, layout = spec["data"], spec["layout"]
    columns = [[text_fit.cut(theme.plain(text), 22, 1) for text in trace["customdata"]] for trace in traces]
    names = [theme.plain(trace["name"]) for trace in traces]
    widths = [_width(name, column) + _GAP for name, column in zip(names, columns, strict=True)]
    count = max(map(len, columns), default=0)

    def headings(spare: float) -> tuple[list[str], float]:
        rooms = ((width + spare - _GAP) / _BOLD + 0.01 for width in widths)
        texts = [text_fit.wrap(name, room, 1, lines=3) for name, room in zip(names, rooms, strict=True)]
        return texts, max((text_fit.height(text, 1) for text in texts), default=0) + 0.6

    size = min(font, across / max(sum(widths), 1), (down or 1e9) / (headings(0)[1] + _ROW * count))
    heads, head = headings(spare := (across / size - sum(widths)) / max(len(widths), 1))
    row = _ROW if down is None else min(2.6, (down / size - head - 0.2) / max(count, 1))
    lefts = list(accumulate((width + spare for width in widths), initial=0))
    first = columns[0] if traces and traces[0]["meta"] == "label" else []
    repeated = {place for place in range(1, len(first)) if first[place] == first[place - 1]}
    layout["annotations"] = []
    for place, (trace, column) in enumerate(zip(traces, columns, strict=True)):
        label = trace["meta"] == "label"
        x = lefts[place] + 0.2 if label else (lefts[place] + lefts[place + 1]) / 2
        trace.update(x=[x] * count, y=[head + row * (line + 0.5) for line in range(count)], cliponaxis=False)
        trace["text"] = ["" if not place and line in repeated else text for line, text in enumerate(column)]
        trace.update(textposition=f"middle {'right' if label else 'center'}", textfont={"size": size})
        where = {"x": x, "y": head - 0.3, "xanchor": "left" if label else "center", "yanchor": "bottom", "borderpad": 0}
        look = {"font": {"size": size, "weight": 600}, "align": where["xanchor"], "showarrow": False}
        layout["annotations"].append({"text": heads[place], **where, **look})
    bottom, between = head + row * count, [line for line in range(1, count) if repeated and line not in repeated]
    ink = theme.darkened(theme.INK, coloured=dark)
    rules = [(0, ink), (head, ink), (bottom, ink), *((head + row * n, theme.GRID) for n in between)]
    across_page = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
    layout["shapes"] = [{**across_page, "y0": y, "y1": y, "line": {"color": c, "width": size / 14}} for y, c in rules]
    height = down or (bottom + 0.2) * size
    layout["xaxis"] = {"visible": False, "fixedrange": True, "range": [0, across / size]}
    layout["yaxis"] = {"visible": False, "fixedrange": True, "range": [max(height / size - 0.1, bottom + 0.1), -0.1]}
    layout["showlegend"] = False
    return height


def _width(name: str, column: list[str]) -> float:
    """In font sizes, with the heading on up to three lines."""
    words = [min(_BOLD * text_fit.width(word, 1), 14) for word in name.split()]
    return max([2, *words, 0.45 * sum(words), *(text_fit.label_width(text, 1) for text in column)])
