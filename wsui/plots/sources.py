"""Figures about the sources: their accuracy, their confusions, and how they relate two by two."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wsui.plots import theme

__all__ = ["accuracy_against_votes", "accuracy_forest", "coverage_bars", "pair_matrix", "source_confusion_matrix"]

MOST_NAMED = 60
"""A matrix with more rows has no names on its axes, and takes no clicks."""
_MOST_NUMBERED = 12
_BACKDROP = {
    "type": "rect",
    "xref": "paper",
    "yref": "paper",
    "x0": 0,
    "x1": 1,
    "y0": 0,
    "y1": 1,
    "layer": "below",
    "line": {"width": 0},
    "fillcolor": theme.translucent(theme.GREY, 0.35),
}
"""Shows through the cells that have no data, which would otherwise look like 0."""
_UNDIMMED = {"unselected": {"marker": {"opacity": 1}}}


def accuracy_forest(report: pd.DataFrame, flagged: Collection[str] = (), vote: float | None = None) -> theme.Figure:
    """The rows of a ``source_report`` with their intervals, against the accuracy of the majority ``vote``."""
    traces = []
    for look, rows in _by_flag(report, flagged):
        interval = theme.error_bars(rows, "accuracy", "accuracy_low", "accuracy_high", look["marker"]["color"])
        traces.append(theme.scatter(x=rows["accuracy"], y=theme.names(rows.index), error_x=interval, **look))
    if vote is not None:
        line = {"color": theme.GREY, "dash": "dash", "width": 1.5}
        keys: theme.Spec = {"line": line, "yaxis": "y2", "hoverinfo": "skip"}
        traces.append(theme.scatter("Majority vote", [vote, vote], [0, 1], "lines", **keys))
    least = np.nanmin([*report["accuracy_low"], 0.5, 1 if vote is None else vote])
    return theme.figure(
        traces,
        "Accuracy on gold, with exact intervals",
        height=max(220, 120 + 21 * len(report)),
        xaxis=theme.axis("Accuracy of the votes cast", percent=True, range=[least - 0.02, 1.02]),
        yaxis=theme.row_axis(report.index, most=40),
        yaxis2={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
    )


def accuracy_against_votes(report: pd.DataFrame, flagged: Collection[str] = ()) -> theme.Figure:
    """Every measured source of a large crowd as a point. The further right, the more its accuracy means."""
    traces = []
    for look, rows in _by_flag(report, flagged):
        look["marker"] |= {"size": 7, "opacity": 0.6}
        traces.append(theme.scatter(x=rows["gold_votes"], y=rows["accuracy"], **look))
    return theme.figure(
        traces,
        "Accuracy against the number of votes on gold",
        height=360,
        xaxis=theme.axis("Votes on gold items", type="log", dtick="D2", minorloglabels="complete"),
        yaxis=theme.axis("Accuracy", percent=True, range=[-0.04, 1.04]),
    )


def _by_flag(report: pd.DataFrame, flagged: Collection[str]) -> list[tuple[theme.Spec, pd.DataFrame]]:
    """The measured sources, unflagged and flagged, each group with the keys that its trace needs."""
    measured = report[report["gold_votes"] > 0]
    marked = measured.index.isin(list(flagged))
    groups = [("Source", theme.BLUE, "circle", measured[~marked]), ("Flagged", theme.RED, "diamond", measured[marked])]
    return [
        (
            {
                "name": name,
                "marker": {"color": colour, "symbol": symbol, "size": 10},
                "customdata": [[source] for source in rows.index],
                "text": [_hover_text(row) for row in rows.itertuples()],
                "hovertemplate": "%{text}<extra></extra>",
                **_UNDIMMED,
            },
            rows,
        )
        for name, colour, symbol, rows in groups
        if len(rows)
    ]


def _hover_text(row: Any) -> str:
    return (
        f"<b>{theme.short(row.Index, 80)}</b><br>right on {row.gold_right:,} of {row.gold_votes:,} gold votes<br>"
        f"{row.accuracy:.1%} ({row.accuracy_low:.1%} to {row.accuracy_high:.1%})<br>coverage {row.coverage:.1%}"
    )


def coverage_bars(report: pd.DataFrame) -> theme.Figure:
    """Each source's coverage, split by whether the others contradict it, agree with it or are silent."""
    parts = {
        "Contradicted": (report["conflict"], theme.ORANGE),
        "All agree": (report["overlap"] - report["conflict"], theme.BLUE),
        "Votes alone": (report["coverage"] - report["overlap"], theme.GREY),
    }
    rows: theme.Spec = {
        "y": theme.names(report.index),
        "customdata": [[source] for source in report.index],
        **_UNDIMMED,
    }
    traces = [theme.bars(name, shares, colour=colour, **rows) for name, (shares, colour) in parts.items()]
    return theme.figure(
        traces,
        "Coverage, overlap and conflict",
        height=max(220, 120 + 21 * len(report)),
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis=theme.axis("Share of the items", percent=True),
        yaxis=theme.category_axis(report.index, most=40, autorange="reversed"),
    )


def pair_matrix(table: pd.DataFrame, title: str = "Disagreement") -> theme.Figure:
    """A sources x sources table of shares, in its own order. Values of both signs get a scale centred on 0."""
    values = table.to_numpy(np.float32)
    reach = max(float(np.nanmax(abs(values), initial=0)), 0.01)
    signed = bool((values < 0).any())
    scale = {"colorscale": theme.DIVERGING if signed else theme.SEQUENTIAL, "zmin": -reach * signed, "zmax": reach}
    bar = {
        "title": {"text": theme.escape(title), "side": "right"},
        "tickformat": ".1~%",
        "thickness": 14,
        "outlinewidth": 0,
    }
    names, hover = list(table.index), f"%{{y}}<br>%{{x}}<br>{theme.escape(title)}: "
    traces = _cells(values, names, names, title, hover, ".1%", {**scale, "colorbar": bar, "reversescale": signed})
    named = len(names) <= MOST_NAMED
    ticks: theme.Spec = {"showticklabels": named, "ticks": "", "fixedrange": named}
    side = [-0.5, len(names) - 0.5]
    return theme.figure(
        traces,
        title,
        height=min(220 + 18 * max(len(names), 10), 1_100 if named else 760),
        hoverdistance=-1,
        shapes=[_BACKDROP] if np.isnan(values).any() else [],
        xaxis=theme.category_axis(names, most=22, range=side, tickangle=-45 * (len(names) > 4), **ticks),
        yaxis=theme.category_axis(names, range=side[::-1], **ticks),
    )


def source_confusion_matrix(confusion: np.ndarray, classes: Sequence[str]) -> theme.Figure:
    """A ``source_confusion``. Its last column shows only where the source abstains."""
    silent = "(abstains)"
    while silent in classes:
        silent = f"({silent})"
    columns = [*classes, silent] if confusion[:, -1].any() else list(classes)
    scale = {"colorscale": theme.SEQUENTIAL, "zmin": 0, "showscale": False, "colorbar": {"title": {"text": "Items"}}}
    hover = "gold: %{y}<br>vote: %{x}<br>items: "
    ticks: theme.Spec = {"most": 14, "fixedrange": True, "showticklabels": len(classes) <= MOST_NAMED}
    return theme.figure(
        _cells(confusion[:, : len(columns)], classes, columns, "Gold items", hover, ",", scale),
        "Confusion on gold",
        height=min(150 + 22 * max(len(classes), 4), 760),
        hoverdistance=-1,
        xaxis=theme.category_axis(columns, "Vote", range=[-0.5, len(columns) - 0.5], **ticks),
        yaxis=theme.category_axis(classes, "Gold", range=[len(classes) - 0.5, -0.5], **ticks),
    )


def _cells(
    values: np.ndarray, rows: Sequence[str], columns: Sequence[str], name: str, hover: str, form: str, scale: theme.Spec
) -> list[theme.Spec]:
    """A heatmap that takes clicks. A large one takes them only on counts above 0."""
    y, x = theme.names(rows), theme.names(columns)
    cells = {"type": "heatmap", "name": name, "z": values, "x": x, "y": y, "hoverongaps": False, **scale}
    if len(rows) <= _MOST_NUMBERED:
        cells["texttemplate"] = f"%{{z:{form}}}"
    if len(rows) <= MOST_NAMED:
        layer = click_layer(values, rows, columns, np.argwhere(np.ones(values.shape)), hover, form)
        return [{**cells, "xgap": 1, "ygap": 1, "hoverinfo": "skip"}, layer]
    if values.dtype.kind == "f":
        return [{**cells, "hovertemplate": f"{hover}%{{z:{form}}}<extra></extra>"}]
    return [{**cells, "hoverinfo": "skip"}, click_layer(values, rows, columns, np.argwhere(values), hover, form)]


def click_layer(
    values: np.ndarray, rows: Sequence[str], columns: Sequence[str], places: np.ndarray, hover: str, form: str
) -> theme.Spec:
    """Clear markers on these cells of a heatmap, each with its row and column as ``customdata``."""
    y, x = theme.names(rows), theme.names(columns)
    return {
        "type": "scatter",
        "mode": "markers",
        "meta": "guide",
        "showlegend": False,
        "marker": {"color": "rgba(0,0,0,0)", "size": 4},
        "x": [x[column] for column in places[:, 1]],
        "y": [y[row] for row in places[:, 0]],
        "customdata": places.tolist(),
        "text": ["no data" if np.isnan(value) else format(value, form) for value in values[tuple(places.T)]],
        "hovertemplate": f"{hover}%{{text}}<extra></extra>",
    }
