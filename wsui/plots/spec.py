"""A figure as plain data: its series, the user's edits to it, and the numbers that it plots."""

import json
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from plotly.io.json import to_json_plotly

from wsui.errors import unknown
from wsui.plots.theme import Figure, Spec, escape, plain


@dataclass(frozen=True)
class Edits:
    """What a user changed. None keeps a text as it is.

    A series goes by the name that it was drawn with, or by its ``legendgroup``, which for a method is its short name.
    """

    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    order: Sequence[str] = ()
    hidden: Sequence[str] = ()


def spec_of(figure: Figure) -> Spec:
    """The figure as JSON holds it, with lists for arrays."""
    parts = {"data": [trace.to_plotly_json() for trace in figure.data], "layout": figure.layout.to_plotly_json()}
    return json.loads(to_json_plotly(parts))


def title_of(part: Spec) -> str:
    """The title of a layout, an axis or a colour bar, as plain text."""
    return plain(part.get("title", {}).get("text") or "")


def axes(spec: Spec) -> Iterator[tuple[str, Spec]]:
    """Each axis of the layout, with the letter of its direction."""
    layout = spec["layout"]
    for name in dict.fromkeys(["xaxis", "yaxis", *layout]):
        if name[1:5] == "axis":
            yield name[0], layout.setdefault(name, {})


def is_table(spec: Spec) -> bool:
    """Whether it draws a table, whose series are its columns."""
    return "table" in spec["layout"].get("meta", {})


def series(spec: Spec) -> list[str]:
    """The names of the series, in their order."""
    return list(dict.fromkeys(name for name in _owners(spec) if name))


def edited(spec: Spec, edits: Edits) -> Spec:
    """A copy with the edits made."""
    spec, known = deepcopy(spec), series(spec)
    groups = {trace.get("legendgroup"): name for name, trace in zip(_owners(spec), spec["data"], strict=True)}

    def drawn_name(name: str) -> str:
        if name not in known and name not in groups:
            raise unknown("series", name, known)
        return name if name in known else groups[name]

    names = {drawn_name(name): new for name, new in edits.names.items()}
    order, hidden = [*map(drawn_name, edits.order)], [*map(drawn_name, edits.hidden)]
    layout = spec["layout"]
    joins = layout.get("meta", {}).get("joins", {})  # A guide between series goes when one of them does.
    hidden += [guide for guide, ends in joins.items() if any(groups.get(end, end) in hidden for end in ends)]
    if "shapes" in layout:
        layout["shapes"] = [shape for shape in layout["shapes"] if shape.get("name") not in hidden]
    parts = (layout, layout.setdefault("xaxis", {}), layout.setdefault("yaxis", {}))
    for part, text in zip(parts, (edits.title, edits.x_label, edits.y_label), strict=True):
        if text is not None:
            part.setdefault("title", {})["text"] = escape(text)
    owned = [(name, trace) for name, trace in zip(_owners(spec), spec["data"], strict=True) if name not in hidden]
    for name, trace in owned:
        if name in names and plain(trace.get("name", "")) == name:
            trace["name"] = escape(names[name])
    if order:
        rank = {name: place for place, name in enumerate(dict.fromkeys([*order, *known]))}
        owned.sort(key=lambda pair: rank.get(pair[0], len(rank)))
    spec["data"] = [trace for _, trace in owned]
    return spec


def numbers(spec: Spec) -> pd.DataFrame:
    """A row per plotted point: its series, a column per axis, and the ends of its interval."""
    if is_table(spec):
        rows = zip(*(map(plain, trace["customdata"]) for trace in spec["data"]), strict=True)
        return pd.DataFrame(list(rows), columns=[plain(trace["name"]) for trace in spec["data"]])
    bands = {trace.get("legendgroup"): trace for trace in spec["data"] if trace.get("meta") == "band"}
    parts = []
    for trace in spec["data"]:
        if trace.get("meta") in ("band", "guide"):
            continue
        points = _cells(trace) if "z" in trace else _points(trace, bands.pop(trace.get("legendgroup"), None))
        headings: dict[str, str] = {}
        for column in points:
            heading = _heading(spec, trace, column)
            headings[column] = f"{heading} ({column})" if heading in ("series", *headings.values()) else heading
        parts.append(points.rename(columns=headings))
        parts[-1].insert(0, "series", plain(trace.get("name", "")))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame({"series": []})


def _owners(spec: Spec) -> list[str]:
    """The series of each trace: that of the first named trace in its legend group, or its own name."""
    first: dict[str, str] = {}
    for trace in spec["data"]:
        if trace.get("legendgroup") and trace.get("name") and trace.get("meta") != "band":
            first.setdefault(trace["legendgroup"], plain(trace["name"]))
    return [first.get(trace.get("legendgroup"), plain(trace.get("name", ""))) for trace in spec["data"]]


def _values(trace: Spec, letter: str, count: int) -> list:
    return [plain(value) if isinstance(value, str) else value for value in trace.get(letter, range(count))]


def _cells(trace: Spec) -> pd.DataFrame:
    grid = np.array(trace["z"], float, ndmin=2)
    places = [_values(trace, "y", grid.shape[0]), _values(trace, "x", grid.shape[1])]
    return pd.MultiIndex.from_product(places, names=["y", "x"]).to_frame(index=False).assign(z=grid.ravel())


def _points(trace: Spec, band: Spec | None) -> pd.DataFrame:
    count = len(trace.get("x") or trace.get("y") or ())
    points = pd.DataFrame({letter: _values(trace, letter, count) for letter in "xy"})
    for letter in "xy":
        if "array" in (bars := trace.get(f"error_{letter}", {})):
            points["low"] = points[letter].astype(float) - np.array(bars.get("arrayminus", bars["array"]), float)
            points["high"] = points[letter].astype(float) + np.array(bars["array"], float)
    if band is not None:
        half = len(band["x"]) // 2
        points["low"] = points["x"].map(dict(zip(band["x"][half:], band["y"][half:], strict=True)))
        points["high"] = points["x"].map(dict(zip(band["x"][:half], band["y"][:half], strict=True)))
    return points.dropna(subset=["x", "y"], how="all")


def _heading(spec: Spec, trace: Spec, column: str) -> str:
    if column == "z":
        return title_of(trace.get("colorbar", {})) or "value"
    if column in ("x", "y"):
        axis = spec["layout"].get(f"{column}axis{trace.get(f'{column}axis', '')[1:]}", {})
        return title_of(axis) or ("name" if axis.get("type") == "category" else column)
    return column
