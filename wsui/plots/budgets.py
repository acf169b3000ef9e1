"""Figures of a sweep, each from the rows that ``wsui.sweep`` returns."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from wsui.experiments.sweep.answers import Saving, saving
from wsui.experiments.sweep.series import series_named
from wsui.experiments.sweep.summary import MEASURES, group_names, mean_curves, measure_title, one_group
from wsui.plots import theme
from wsui.plots.theme import Look, Spec

__all__ = ["budget_curves", "plug_in_against_truth"]

_CATCHING_UP = "Gold alone catches up"


def budget_curves(
    rows: pd.DataFrame,
    measure: str = "accuracy",
    *,
    group: int | None = None,
    log: bool = True,
    prices: Mapping[str, float] | None = None,
) -> theme.Figure:
    """Each method's mean score against the budget, with a band of one standard error.

    Parameters
    ----------
    rows : DataFrame
        What ``wsui.sweep`` returned.
    measure : {"accuracy", "f1", "certified"}
    group : int, optional
        The group of datasets, where there are several.
    log : bool
        A logarithmic axis, unless a budget is 0.
    prices : dict, optional
        In place of the sweep's. Where several kinds of label are bought, the axis is their cost.

    Returns
    -------
    Figure
    """
    rows = one_group(rows, group)
    curves, priced = mean_curves(rows, measure, prices), (rows["buys"] != "gold").any()
    curves["x"] = curves["cost" if priced else "labels"]
    looks, traces = _looks(rows), list[Spec]()
    for method, curve in curves.groupby("method", sort=False):
        traces += _curve(str(method), curve, looks[str(method)])
    saved = saving(rows, prices=prices if priced else {"gold": 1}) if measure == "accuracy" else None
    failed = curves[curves["failed"] > 0]
    places = _round_costs(curves["x"]) if priced else curves["x"]
    layout: Spec = {
        "xaxis": theme.axis("Cost of the labels" if priced else "Gold labels", **_scale(places, log)),
        "yaxis": theme.axis(MEASURES[measure], percent=True),
    }
    if saved and saved.baseline_cost and saved.baseline_cost > saved.cost:
        traces.append(_catching_up(saved, saved.baseline_cost))
        layout["meta"] = {"joins": {_CATCHING_UP: [saved.method, saved.baseline]}}
    if not failed.empty:
        methods = list(failed["method"].unique())
        drawn = set(curves.dropna(subset="mean")["method"])
        for row, method in enumerate(methods):
            traces.append({**_failed(method, failed, row, looks[method]), "showlegend": method not in drawn})
        strip = min(0.3, 0.05 + 0.03 * len(methods))
        layout["xaxis"]["anchor"], layout["yaxis"]["domain"] = "y2", [strip + 0.04, 1]
        ticks = {"tickvals": [(len(methods) - 1) / 2], "ticktext": ["failed"], "range": [-1, len(methods)]}
        layout["yaxis2"] = {"domain": [0, strip], "showgrid": False, "fixedrange": True, **ticks}
    title = f"{measure_title(rows, measure)} against {'cost' if priced else 'gold labels'}: {_name(rows)}"
    return theme.figure(traces, title, showlegend=True, **layout)


def plug_in_against_truth(rows: pd.DataFrame, *, group: int | None = None) -> theme.Figure:
    """Each cell's plug-in worst case against its true error. Below the diagonal, the plug-in value misled."""
    rows = one_group(rows, group)
    looks, valued = _looks(rows), rows.dropna(subset="plug_in")
    top = 1.05 * max(0.02, valued[["plug_in", "true_error"]].to_numpy().max(initial=0))
    traces = [
        theme.scatter(
            series_named(str(method)).title,
            cells["true_error"],
            cells["plug_in"],
            marker=looks[str(method)].point(),
            legendgroup=method,
            customdata=cells["labels"],
            opacity=0.75,
            hovertemplate="Plug-in %{y}, true %{x}, with %{customdata:,} labels",
        )
        for method, cells in valued.groupby("method", sort=False)
    ]
    line = {"color": theme.GREY, "dash": "dash", "width": 1}
    return theme.figure(
        [*traces, theme.scatter("Plug-in = true error", [0, top], [0, top], "lines", line=line, **theme.GUIDE)],
        f"Plug-in worst case against true error: {_name(rows)}",
        xaxis=theme.axis("True error", percent=True),
        yaxis=theme.axis("Plug-in worst case", percent=True),
        showlegend=True,
    )


def _name(rows: pd.DataFrame) -> str:
    return theme.escape(*group_names(rows).values())


def _looks(rows: pd.DataFrame) -> dict[str, Look]:
    """A method's own look. Its further curves, such as for other bag sizes, keep its colour only."""
    looks: dict[str, Look] = {}
    for name in sorted(rows["method"].unique(), key=lambda name: series_named(name).targeted):
        method = series_named(name).method
        look, earlier = theme.look(method), sum(series_named(other).method == method for other in looks)
        variant = theme.nth_look(earlier)
        looks[name] = Look(look.colour, f"{variant.marker}-open-dot", variant.dash) if earlier else look
    return looks


def _curve(method: str, curve: pd.DataFrame, look: Look) -> list[Spec]:
    if curve["mean"].isna().all():
        return []
    series, spread = series_named(method), curve.dropna(subset="error")
    low, high = ((spread["mean"] + sign * spread["error"]).clip(0, 1).tolist() for sign in (-1, 1))
    hover = f"%{{y}} with %{{customdata[0]:,.0f}} {series.buys}, over %{{customdata[1]}} repeats"
    keys: Spec = {"legendgroup": method, "customdata": curve[["labels", "repeats"]], "hovertemplate": hover}
    line = theme.scatter(series.title, curve["x"], curve["mean"], **keys, **look.curve())
    return [theme.band(spread["x"].tolist(), low, high, look.colour, method), line] if low else [line]


def _failed(method: str, failed: pd.DataFrame, row: int, look: Look) -> Spec:
    points = failed[failed["method"] == method]
    hover: Spec = {"customdata": points["failed"], "hovertemplate": "Cells failed: %{customdata}"}
    keys: Spec = {"legendgroup": method, "meta": "guide", "yaxis": "y2", "marker": look.point(), **hover}
    return theme.scatter(f"{series_named(method).title} failed", points["x"], [row] * len(points), **keys)


def _catching_up(found: Saving, baseline_cost: float) -> Spec:
    ring = {"color": theme.INK, "symbol": "circle-open", "size": 14, "opacity": [0, 1]}
    look: Spec = {"mode": "lines+markers", "marker": ring, "line": {"color": theme.INK, "width": 1}}
    ends, hover = [found.cost, baseline_cost], f"{theme.escape(found.sentence)}<extra></extra>"
    return theme.scatter(_CATCHING_UP, ends, [found.accuracy] * 2, meta="guide", hovertemplate=hover, **look)


def _round_costs(costs: pd.Series) -> list[float]:
    """Round numbers across the costs, which themselves are as odd as the prices and the sizes of bags make them.

    >>> _round_costs(pd.Series([24, 92, 187.5, 400]))
    [25.0, 50.0, 100.0, 250.0]
    """
    low, high = costs.min(), costs.max()
    rounded = (step * 10.0**power for power in range(-3, 12) for step in (1, 2.5, 5))
    within = [cost for cost in rounded if low <= cost <= high]
    return within if low > 0 and len(within) > 1 else costs.tolist()


def _scale(places: Sequence[float] | pd.Series, log: bool) -> Spec:
    """On a log axis, ticks at the budgets, as far as they lie apart."""
    ordered = sorted(set(places))
    if not log or ordered[0] <= 0:
        return {"tickformat": ",~f"}
    gap, ticks = math.log(ordered[-1] / ordered[0]) / 9, ordered[:1]
    for place in ordered[1:]:
        if math.log(place / ticks[-1]) >= gap:
            ticks.append(place)
    return {
        "type": "log",
        "tickvals": ticks,
        "ticktext": [f"{tick:,.0f}" if tick >= 10 else f"{tick:.2g}" for tick in ticks],
    }
