"""The certified and the estimated error as gold is added, and the cost of a target."""

from collections.abc import Sequence

import pandas as pd

from wsui.experiments.standing import CurrentError
from wsui.plots import theme

__all__ = ["certificate_trail", "cost_by_target", "replayed_costs"]


def cost_by_target(costs: pd.DataFrame, chosen: float | None = None) -> theme.Figure:
    """The labels that each target is likely to take, from ``forecast_labels``, with the ``chosen`` one marked."""
    own = costs[costs["max_error"] == chosen]
    line = {"color": theme.BLUE, "width": 2.5}
    traces = [theme.scatter("Forecast", costs["max_error"], costs["labels"], "lines+markers", line=line)]
    if len(own):
        marker = {"color": theme.ORANGE, "size": 13}
        traces.append(theme.scatter("Your target", own["max_error"], own["labels"], marker=marker))
    return _against_target(traces, "What a target costs")


def replayed_costs(runs: pd.DataFrame) -> theme.Figure:
    """The labels that each run of ``replay_target`` took, with their mean and the forecast."""
    means = runs.groupby("max_error")[["labels", "forecast"]].mean()
    dots, dashes = {"color": theme.translucent(theme.BLUE, 0.45), "size": 8}, {"color": theme.ORANGE, "dash": "dash"}
    traces = [
        theme.scatter("Each run", runs["max_error"], runs["labels"], marker=dots),
        theme.scatter("Mean", means.index.tolist(), means["labels"], "lines", line={"color": theme.BLUE}),
        theme.scatter("Forecast without gold", means.index.tolist(), means["forecast"], "lines+markers", line=dashes),
    ]
    return _against_target(traces, "What each target took")


def _against_target(traces: list[theme.Spec], title: str) -> theme.Figure:
    return theme.figure(
        traces,
        title,
        height=300,
        xaxis=theme.axis("Wrong labels, at most", percent=True, rangemode="tozero"),
        yaxis=theme.axis("Labels by hand", rangemode="tozero"),
    )


def certificate_trail(trail: Sequence[CurrentError]) -> theme.Figure:
    """The certified and the estimated error at each number of gold labels."""
    gold = [point.gold for point in trail]
    series = {
        "Certified": ([point.bound.certified for point in trail], {"color": theme.BLUE, "width": 2.5}),
        "Estimated": ([point.error for point in trail], {"color": theme.ORANGE, "dash": "dash"}),
    }
    traces = [
        theme.scatter(name, gold, errors, "lines+markers", marker={"size": 4}, line=line)
        for name, (errors, line) in series.items()
    ]
    whole: theme.Spec = {"dtick": 1} if gold and gold[-1] - gold[0] < 6 else {}
    return theme.figure(
        traces,
        "Error as gold is added",
        height=240,
        xaxis=theme.axis("Gold labels", **whole),
        yaxis=theme.axis("Error", percent=True, rangemode="tozero"),
    )
