"""The figures of the papers' experiments, with the published values where the papers print them."""

from dataclasses import replace

from wsui.experiments.papers.results import GRADIENT_COLUMNS, PUBLISHED, Reproduction, task_names
from wsui.experiments.papers.table import BAG_SIZES, GROUP_FIGURES, table_1
from wsui.experiments.sweep.summary import group_names
from wsui.io.names import plain
from wsui.methods.table import title
from wsui.plots import theme
from wsui.plots.budgets import budget_curves
from wsui.plots.export import edit
from wsui.plots.spec import spec_of
from wsui.plots.table_figures import table_figure
from wsui.plots.training import gradient_error

__all__ = ["paper_figures"]


def paper_figures(result: Reproduction) -> list[theme.Figure]:
    """Draw a reproduction.

    Parameters
    ----------
    result : Reproduction
        What ``wsui.reproduce`` returned.

    Returns
    -------
    list of Figure
        Its curves, if it has any, and last its table.
    """
    return [*_curves(result), table_figure(result.table, result.caption)]


def _curves(result: Reproduction) -> list[theme.Figure]:
    """The figures but for the table, in the paper's order."""
    rows, shows = result.rows, result.experiment.shows
    if shows == "groups":
        return [_group(result, group, number) for group, number in GROUP_FIGURES.items()]
    if shows == "tasks":
        return [edit(budget_curves(rows, group=group), title=name) for group, name in task_names(rows).items()]
    if shows == "gradients":
        return [gradient_error(rows, part) for part in GRADIENT_COLUMNS]
    return [_bag_sizes(result)] if shows == "bags" else []


def _group(result: Reproduction, group: int, number: int) -> theme.Figure:
    """The thesis's last point is its Table 1, and it prints no other."""
    heading = f"Figure {number}: group {group}, {group_names(result.rows)[group]}"
    spec = spec_of(edit(budget_curves(result.rows, group=group), title=heading))
    last = float(result.points.loc[result.points["group"] == group, "labels"].max())
    ring = {"symbol": "circle-open", "size": 14}
    for method, (mean, _) in table_1(group).items():
        if method in result.experiment.methods:
            keys: theme.Spec = {"marker": {**ring, "color": theme.look(method).colour}, "legendgroup": method}
            spec["data"].append(
                theme.scatter(f"{title(method)}, {PUBLISHED}", [last], [mean / 100], showlegend=False, **keys)
            )
    spec["data"].append(theme.scatter("Published", [None], [None], marker={**ring, "color": theme.INK}, **theme.GUIDE))
    return theme.from_spec(spec)


def _bag_sizes(result: Reproduction) -> theme.Figure:
    """Beside the slides' curves on the same data or, if they have none, on CIFAR-10."""
    name, published, traces = str(result.rows["dataset"].iloc[0]), result.experiment.published, []
    beside = max((data for data, _ in published if plain(data) in plain(name)), key=len, default="CIFAR-10")
    for method, points in result.points.groupby("method", sort=False):
        look, theirs = theme.look(str(method)), [value / 100 for value in published[beside, str(method)]]
        solid, dotted = replace(look, dash="solid").curve(), replace(look, dash="dot").curve()
        bars = {"array": points["error"].fillna(0).tolist(), "color": look.colour, "width": 0}
        traces.append(theme.scatter(title(str(method)), points["size"], points["mean"], error_y=bars, **solid))
        traces.append(
            theme.scatter(f"{title(str(method))}, {PUBLISHED} on {beside}", BAG_SIZES, theirs, opacity=0.6, **dotted)
        )
    ticks: theme.Spec = {"type": "log", "tickvals": BAG_SIZES, "ticktext": list(map(str, BAG_SIZES))}
    return theme.figure(
        traces,
        f"Accuracy against bag size: {theme.escape(name)}",
        xaxis=theme.axis("Items in a bag", **ticks),
        yaxis=theme.axis("Accuracy", percent=True),
    )
