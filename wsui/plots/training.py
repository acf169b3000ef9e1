"""Curves of training runs, and the two diagnostics of complementary labels."""

from collections.abc import Mapping

import pandas as pd

from wsui.methods.table import title
from wsui.plots import theme

__all__ = ["gradient_error", "run_comparison", "training_curve", "training_gain", "training_risk"]

QUANTITIES = {
    "accuracy": "Accuracy on hidden truth",
    "worst_case": "Worst-case risk",
    "loss": "Training loss",
    "held_out": "Score on held-out weak labels",
}
GRADIENT_PARTS = {
    "bias": "Squared bias",
    "variance": "Variance",
    "mse": "Mean squared error",
    "cosine": "Cosine with the true gradient",
}
MOST_MARKERS = 12


def training_curve(history: pd.DataFrame, quantity: str = "loss") -> theme.Figure:
    """One of the ``QUANTITIES`` by epoch, with a line per stage, from a model's ``history``."""
    traces = [
        _curve(rows, quantity, title(str(stage)), theme.nth_look(number))
        for number, (stage, rows) in enumerate(history.groupby("stage", sort=False))
        if rows[quantity].notna().any()
    ]
    return _by_epoch(traces, quantity, QUANTITIES[quantity], showlegend=len(traces) > 1)


def run_comparison(histories: Mapping[str, pd.DataFrame], quantity: str = "accuracy") -> theme.Figure:
    """One of the ``QUANTITIES`` by epoch, with a line per named run that breaks between its stages."""
    traces = []
    for number, (name, history) in enumerate(histories.items()):
        stages = history.dropna(subset=quantity).groupby("stage", sort=False)
        for place, (_, rows) in enumerate(stages):
            trace = _curve(rows, quantity, name, theme.nth_look(number))
            traces.append(trace | {"legendgroup": trace["name"], "showlegend": place == 0})
    return _by_epoch(traces, quantity, f"{QUANTITIES[quantity]}, by run", showlegend=True)


def training_gain(curve: pd.DataFrame) -> theme.Figure:
    """Accuracy against the weakly labeled items that are added to the gold, from ``learning_curve``."""
    alone = {"color": theme.GREY, "dash": "dash", "width": 2}
    traces = [
        theme.scatter("With weak labels", curve["items"], curve["accuracy"], **theme.nth_look(0).curve()),
        theme.scatter("Gold only", curve["items"], [curve["accuracy"].iloc[0]] * len(curve), "lines", line=alone),
    ]
    return theme.figure(
        traces[: 1 if curve["items"].iloc[0] else 2],
        "A small model's accuracy on new items",
        height=280,
        xaxis=theme.axis("Weakly labeled items"),
        yaxis=theme.axis("Accuracy", percent=True),
    )


def training_risk(risks: pd.DataFrame) -> theme.Figure:
    """The training risk of URE beside SCL's, from ``risk_curves``. No true risk lies below the line at zero."""
    traces = [
        _curve(rows, "risk", title(str(name)), theme.look(str(name)))
        for name, rows in risks.groupby("method", sort=False)
    ]
    zero: theme.Spec = {"zeroline": True, "zerolinecolor": theme.INK, "zerolinewidth": 1, "rangemode": "tozero"}
    return theme.figure(
        traces, "Training risk of URE and SCL", height=340, xaxis=theme.axis("Epoch"), yaxis=theme.axis("Risk", **zero)
    )


def gradient_error(errors: pd.DataFrame, part: str = "variance") -> theme.Figure:
    """One of the ``GRADIENT_PARTS`` by epoch, from ``gradient_errors``."""
    traces = [
        _curve(rows, part, title(str(name)), theme.look(str(name)))
        for name, rows in errors.groupby("method", sort=False)
    ]
    return theme.figure(
        traces,
        "Direction of the gradient" if part == "cosine" else f"{GRADIENT_PARTS[part]} of the gradient",
        height=320,
        xaxis=theme.axis("Epoch"),
        yaxis=theme.axis(GRADIENT_PARTS[part], rangemode="tozero"),
    )


def _curve(rows: pd.DataFrame, column: str, name: object, look: theme.Look) -> theme.Spec:
    style = look.curve()
    style["marker"]["maxdisplayed"] = MOST_MARKERS
    values = {"x": rows["epoch"].to_numpy(), "y": rows[column].to_numpy(dtype=float)}
    return {"type": "scatter", "name": theme.escape(name), **values, **style}


def _by_epoch(traces: list[theme.Spec], quantity: str, heading: str, showlegend: bool) -> theme.Figure:
    yaxis = theme.axis(QUANTITIES[quantity].split(" on ")[0], percent=quantity == "accuracy")
    height = 400 if len(traces) > 2 else 320  # In half a page's width, the legend takes a line for each.
    return theme.figure(traces, heading, height=height, showlegend=showlegend, xaxis=theme.axis("Epoch"), yaxis=yaxis)
