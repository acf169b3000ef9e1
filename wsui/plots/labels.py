"""Figures of label models: the leaderboard, and the inside of one result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wsui.analysis.metrics import calibration, confusion
from wsui.certificates.result import Result
from wsui.errors import InputError
from wsui.experiments.estimate import Estimate
from wsui.experiments.leaderboard import BEHIND, plug_in_loss
from wsui.methods.table import title
from wsui.plots import theme
from wsui.plots.sources import click_layer

__all__ = [
    "accuracy_by_coverage",
    "calibration_curve",
    "confusion_matrix",
    "convergence",
    "ranking",
    "shares_of_classes",
    "source_weights",
]

MOST_SOURCES = 30
MOST_CLASSES = 40
_MOST_CLASSES_WITH_COUNTS = 12


def ranking(leaderboard: pd.DataFrame, chosen: str | None = None) -> theme.Figure:
    """Each method's estimated accuracy with its interval, and the accuracy that is certified. ``chosen`` is shaded."""
    rows = leaderboard[leaderboard["certified"].notna()].rename(index=title)
    scored, certified = rows[rows["accuracy"].notna()], rows[rows["certified"] < 1]
    behind, arrow = scored["standing"] == BEHIND, {"color": theme.ORANGE, "symbol": "triangle-right", "size": 11}
    traces = [
        _dots(scored[~behind], "Best, or within the noise", theme.BLUE, "circle"),
        _dots(scored[behind], "Behind the best", theme.GREY, "circle-open"),
        theme.scatter("Certified at least", 1 - certified["certified"], theme.names(certified.index), marker=arrow),
    ]
    shade = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}}
    shapes = [
        {**shade, "y0": place - 0.5, "y1": place + 0.5, "fillcolor": theme.translucent(theme.SKY)}
        for place in np.flatnonzero(rows.index == title(chosen or ""))
    ]
    return theme.figure(
        [trace for trace in traces if trace["y"]],
        "Accuracy of each label model",
        height=110 + 22 * len(rows),
        showlegend=True,
        shapes=shapes,
        xaxis=theme.axis("Accuracy", percent=True),
        yaxis=theme.row_axis(rows.index),
    )


def _dots(rows: pd.DataFrame, name: str, colour: str, symbol: str) -> theme.Spec:
    marker = {"color": colour, "symbol": symbol, "size": 9}
    interval = theme.error_bars(rows, "accuracy", "accuracy_low", "accuracy_high", colour)
    return theme.scatter(name, rows["accuracy"], theme.names(rows.index), marker=marker, error_x=interval)


def shares_of_classes(shares: pd.DataFrame) -> theme.Figure:
    """The commonest classes of ``class_shares``: each one's share with its interval, over that of the gold alone."""
    rows = shares.nlargest(MOST_CLASSES, "share")
    names, wide = theme.names(rows.index), rows["gold_high"] - rows["gold_low"]
    interval, dots = theme.error_bars(rows, "share", "low", "high", theme.BLUE), {"color": theme.BLUE, "size": 9}
    traces = [
        theme.bars(
            "Gold alone", wide, names, theme.translucent(theme.GREY, 0.3), base=rows["gold_low"].tolist(), width=0.5
        ),
        theme.scatter("With the model", rows["share"], names, marker=dots, error_x=interval),
    ]
    return theme.figure(
        traces,
        "Each class's share of the items",
        height=130 + 26 * len(rows),
        showlegend=True,
        xaxis=theme.axis("Share", percent=True, rangemode="tozero"),
        yaxis=theme.row_axis(rows.index),
    )


def source_weights(result: Result) -> theme.Figure:
    """The sources that count most, each with its share of all the weight."""
    if result.weights is None or not result.weights.any():
        raise InputError(f"{title(result.method)} gives the sources no weights.")
    shares = result.weights / np.abs(result.weights).sum()
    shown = np.argsort(-np.abs(shares), kind="stable")[: min(MOST_SOURCES, np.count_nonzero(shares))]
    names, shares = np.array(result.data.sources, object)[shown], shares[shown]
    traces = [
        theme.bars(name, shares[part], theme.names(names[part]), colour)
        for name, part, colour in (("As it votes", shares > 0, theme.BLUE), ("Reversed", shares < 0, theme.RED))
        if part.any()
    ]
    return theme.figure(
        traces,
        f"Weight of each source in {title(result.method)}",
        height=130 + 22 * len(shown),
        barmode="overlay",
        showlegend=bool((shares < 0).any()),
        xaxis=theme.axis("Share of the weight", percent=True),
        yaxis=theme.category_axis(names, autorange="reversed"),
    )


def confusion_matrix(estimate: Estimate, classes: Sequence[str]) -> theme.Figure:
    """How the items of each true class are labeled. Of very many classes, those in the most mistakes."""
    counts = confusion(estimate.labels, estimate.truth, len(classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
    names, cells = [classes[number] for number in shown], np.ix_(shown, shown)
    trace = {
        "type": "heatmap",
        "name": "Share of the true class",
        "x": theme.names(names),
        "y": theme.names(names),
        "z": shares[cells],
        "text": counts[cells],
        "texttemplate": "%{text:,}" if len(shown) <= _MOST_CLASSES_WITH_COUNTS else "",
        "hoverinfo": "skip",
        "colorscale": theme.SEQUENTIAL,
        "zmin": 0,
        "zmax": 1,
        "xgap": 1,
        "ygap": 1,
        "colorbar": {"tickformat": ".0%", "thickness": 12, "outlinewidth": 0},
    }
    part = f" (the {len(shown)} most confused classes)" if len(shown) < len(classes) else ""
    places = np.argwhere(np.ones_like(counts[cells]))
    layer = click_layer(counts[cells], names, names, places, "Truly %{y}, labeled %{x}: ", ",")
    side = [-0.5, len(shown) - 0.5]
    return theme.figure(
        [trace, layer | {"customdata": shown[places].tolist()}],
        f"Confusion matrix{part}",
        hoverdistance=-1,
        height=max(380, 140 + 16 * len(shown)),
        xaxis=theme.category_axis(names, "Label", most=16, range=side),
        yaxis=theme.category_axis(names, "True class", most=16, range=side[::-1]),
    )


def calibration_curve(estimate: Estimate) -> theme.Figure:
    """How often labels are right, against the probability that the model gives them."""
    groups = calibration(estimate.probability, estimate.right, estimate.confidence)
    least = min(1 / estimate.n_classes, groups["probability"].min())
    ideal, dotted = [least, 1], {"color": theme.GREY, "dash": "dot"}
    sizes = 5 + 15 * np.sqrt(groups["items"] / groups["items"].max()).to_numpy()
    measured = theme.scatter(
        "Measured",
        groups["probability"],
        groups["accuracy"],
        customdata=groups["items"],
        hovertemplate="Given %{x:.1%}, right %{y:.1%}, of %{customdata:,}<extra></extra>",
        error_y=theme.error_bars(groups, "accuracy", "low", "high", theme.BLUE),
        marker={"color": theme.BLUE, "size": sizes},
    )
    return theme.figure(
        [theme.scatter("Calibrated", ideal, ideal, "lines", line=dotted, **theme.GUIDE), measured],
        "Calibration",
        height=380,
        xaxis=theme.axis("Probability given to the label", percent=True),
        yaxis=theme.axis("Labels that are right", percent=True),
    )


def accuracy_by_coverage(table: pd.DataFrame, threshold: float | None = None) -> theme.Figure:
    """The accuracy of the labels that each threshold of a ``threshold_table`` keeps, with one threshold ringed."""
    known = table[(table["items"] > 0) & (table["kept"] > 0)]
    rows = known.drop_duplicates(["kept", "items"], keep="last")
    hover = "From %{customdata:.1%}: %{x:.1%} kept, %{y:.1%} right<extra></extra>"
    keys: theme.Spec = theme.nth_look(0).curve() | {
        "marker": {"color": theme.BLUE, "size": 4},
        "legendgroup": "Accuracy",
    }
    curve = theme.scatter(
        "Accuracy", rows["coverage"], rows["accuracy"], customdata=rows["threshold"], hovertemplate=hover, **keys
    )
    kept, low, high = (rows[name].tolist() for name in ("coverage", "low", "high"))
    traces = [theme.band(kept, low, high, theme.BLUE, "Accuracy"), curve]
    if len(here := known[known["threshold"] == threshold]):
        ring = {"color": theme.ORANGE, "symbol": "circle-open", "size": 16, "line": {"width": 3}}
        traces.append(theme.scatter("Chosen", here["coverage"], here["accuracy"], marker=ring, **theme.GUIDE))
    return theme.figure(
        traces,
        "Accuracy against coverage",
        meta={"joins": {"Chosen": ["Accuracy"]}},
        height=360,
        showlegend=False,
        xaxis=theme.axis("Items kept", percent=True),
        yaxis=theme.axis("Accuracy of the kept labels", percent=True),
    )


def has_convergence(result: Result) -> bool:
    return result.model.trace is not None and result.model.worst_case is not None


def convergence(result: Result) -> theme.Figure:
    """The course of a fit against the adversary, and the exact worst case of the model that it ends in."""
    if result.model.trace is None or not has_convergence(result):
        raise InputError(f"{title(result.method)} is not fitted step by step against an adversary.")
    trace, loss = result.model.trace, plug_in_loss(result)
    steps = trace["step"].to_numpy()
    lines = {
        "Objective": (trace["objective"].to_numpy(), theme.BLUE, "solid"),
        "Limit on the worst case": (trace["worst_case"].to_numpy(), theme.ORANGE, "dash"),
        "Final worst case": (np.full(len(steps), result.model.worst_case), theme.GREY, "dot"),
    }
    mode = "lines" if len(steps) > 1 else "markers"
    return theme.figure(
        [
            theme.scatter(name, steps, y, mode, line={"color": colour, "dash": dash})
            for name, (y, colour, dash) in lines.items()
        ],
        f"Convergence of {title(result.method)}",
        height=360,
        xaxis=theme.axis("Step"),
        yaxis=theme.axis(loss[0].upper() + loss[1:]),
    )
