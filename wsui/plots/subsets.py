"""Figures of subsets: their bounds beside their rivals', the trail of changes, the adversary, and the searches."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wsui.certificates.result import Result
from wsui.experiments.subsets import Assessment
from wsui.methods.table import TABLE
from wsui.plots import theme

__all__ = ["adversary_patterns", "bound_trail", "search_paths", "search_picks", "source_effects", "subset_comparison"]

MEASURES = {
    "certified": "Certified error",
    "estimated": "Estimated error",
    "plug_in": "Plug-in worst case",
    "floor": "Minimax floor",
    "gold_error": "Error on gold",
    "true_error": "Error on hidden truth",
    "independent_error": "If independent",
}
LOOKS = {
    "certified": theme.Look(theme.BLUE, "circle", "solid"),
    "plug_in": theme.Look(theme.ORANGE, "diamond", "dash"),
    "gold_error": theme.Look(theme.GREY, "square-open", "dot"),
    "estimated": theme.Look(theme.GREEN, "x", "dashdot"),
}
MOST_PATTERNS, MOST_COLUMNS, MOST_BARS, MOST_LABELS = 12, 24, 14, 8


def subset_comparison(table: pd.DataFrame) -> theme.Figure:
    """Bars for a table of ``side_by_side``, whose first row is the subject. It may have a ``floor`` column."""
    shown = [name for name in MEASURES if name in table and table[name].notna().any()]
    colours, patterns = (theme.BLUE, theme.SKY, theme.GREY), ("", "/", ".")
    titles, traces = [MEASURES[measure] for measure in shown], list[theme.Spec]()
    for number, (name, row) in enumerate(table[shown].iterrows()):
        fill = {"shape": patterns[number % 3], "fillmode": "overlay", "size": 5, "solidity": 0.15}
        texts = ["" if np.isnan(value) else f"{value:.1%}" for value in row]
        keys: theme.Spec = {"text": texts, "textposition": "outside", "cliponaxis": False, "constraintext": "none"}
        traces.append(
            theme.bars(theme.escape(name), row.tolist(), titles, colours[number % 3], offsetgroup=str(number)) | keys
        )
        traces[-1]["marker"]["pattern"] = fill
    return theme.figure(
        traces,
        "The ticked sources against the best one and against all",
        height=90 + len(shown) * (8 + 15 * len(table)),
        barmode="group",
        bargap=0.16,
        xaxis=theme.axis("Share of wrong labels", percent=True, range=[0, 1.14 * max(table[shown].max().max(), 0.01)]),
        yaxis=theme.category_axis(titles, autorange="reversed"),
    )


def bound_trail(trail: pd.DataFrame) -> theme.Figure:
    """The certified error through the rows of a table of ``side_by_side``, whose index says what changed at each step.

    The estimated error and the plug-in worst case run beside it as thin lines.
    """
    changes = [f"{number}. {change}" for number, change in enumerate(trail.index, 1)]
    steps, certified = theme.names(changes), trail["certified"].where(trail["certified"] < 1)
    if "estimated" not in trail:
        trail = trail.assign(estimated=1 - trail["accuracy"])
    labeled = len(trail) - MOST_LABELS
    bold = {
        "line": {"color": theme.BLUE, "width": 4},
        "marker": LOOKS["certified"].point(11),
        "text": [f"{value:.1%}" * (number >= labeled) for number, value in enumerate(certified)],
        "textposition": "top center",
        "textfont": {"color": theme.BLUE, "weight": "bold"},
        "cliponaxis": False,
    }
    traces = [theme.scatter(MEASURES["certified"], steps, certified, "lines+markers+text", **bold)]
    traces += [
        theme.scatter(MEASURES[measure], steps, trail[measure], **LOOKS[measure].curve(), opacity=0.75)
        for measure in ("estimated", "plug_in")
        if trail[measure].notna().any()
    ]
    highest = np.nanmax([0.01, *certified, *trail["estimated"], *trail["plug_in"]])
    ticks = [theme.short(change, 20) for change in trail.index]
    return theme.figure(
        traces,
        "How the bound has moved",
        height=400,
        xaxis=theme.category_axis(
            changes,
            "Change",
            ticktext=ticks,
            tickangle=-30 if len(steps) > 4 else 0,
            range=[-0.5, max(len(steps), 4) - 0.5],
        ),
        yaxis=theme.axis("Wrong labels", percent=True, range=[0, 1.12 * highest]),
    )


def source_effects(effects: pd.DataFrame) -> theme.Figure:
    """The best changes in a table of ``effects``, and what dropping each member would do."""
    leading = effects.groupby("action").cumcount() < np.where(effects["action"] == "add", MOST_BARS - 4, MOST_BARS)
    shown = effects[leading]
    changes = [f"{action.title()} {source}" for source, action in shown["action"].items()]
    traces = [
        theme.scatter(MEASURES[measure], 100 * shown[f"{measure}_change"], theme.names(changes), marker=look.point(11))
        for measure, look in LOOKS.items()
        if f"{measure}_change" in shown and shown[f"{measure}_change"].notna().any()
    ]
    zero: theme.Spec = {"zeroline": True, "zerolinecolor": theme.INK, "rangemode": "tozero", "hoverformat": "+.1f"}
    return theme.figure(
        traces,
        "What adding or dropping one source would do",
        height=130 + 24 * len(shown),
        xaxis=theme.axis("Change in percentage points (left is better)", **zero),
        yaxis=theme.row_axis(changes, most=36),
    )


def adversary_patterns(assessment: Assessment) -> theme.Figure:
    """The vote patterns that the adversary turns against a subset, beside the share of the items that each costs."""
    wins, title = assessment.worst_case.errors, "The vote patterns on which the adversary wins"
    if wins is None or not len(wins.wrong):
        return theme.figure([], title)
    patterns, rows = wins.patterns[:MOST_PATTERNS, :MOST_COLUMNS], list(range(1, len(wins.wrong[:MOST_PATTERNS]) + 1))
    if wins.labels is None:
        words, shade, key = np.array(["right", "wrong"])[patterns], patterns, "Each source is right or wrong"
    else:
        words = np.array([*(theme.short(name, 10) for name in assessment.data.classes), "–"])[patterns]
        shade = np.where(patterns < 0, 0.5, patterns == wins.labels[:MOST_PATTERNS, None])
        key = "Orange votes win and are made wrong; blue ones lose"
    sources = assessment.sources[:MOST_COLUMNS]
    colours = (
        theme.translucent(theme.BLUE, 0.3),
        theme.translucent(theme.GREY, 0.1),
        theme.translucent(theme.RED, 0.5),
    )
    grid = {
        "type": "heatmap",
        "name": "Votes",
        "x": theme.names(sources),
        "y": rows,
        "z": shade.tolist(),
        "text": words.tolist(),
        "texttemplate": "%{text}",
        "textfont": {"color": theme.INK},
        "hovertemplate": "%{x}: %{text}<extra></extra>",
        "colorscale": [[place / 2, colour] for place, colour in enumerate(colours)],
        **{"zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2, "showscale": False},
    }
    bars = [theme.bars("Made wrong", wins.wrong[:MOST_PATTERNS], rows, theme.RED, xaxis="x2")]
    if wins.shares is not None:
        spared = np.maximum(wins.shares - wins.wrong, 0)[:MOST_PATTERNS]
        bars.append(theme.bars("Stays right", spared, rows, theme.GRID, xaxis="x2"))
    reach = [0, (1.05 if wins.shares is None else 2) * float(wins.wrong[0])]
    return theme.figure(
        [grid, *bars],
        title,
        height=170 + 28 * len(rows),
        barmode="stack",
        xaxis=theme.category_axis(sources, key, most=18, domain=[0, 0.66]),
        xaxis2=theme.axis(
            "Share of the items", percent=True, domain=[0.7, 1], anchor="y", range=reach, tickformat=".2~%"
        ),
        yaxis=theme.axis("Pattern", autorange="reversed", tickvals=rows, showgrid=False),
    )


def search_paths(results: Mapping[str, Result]) -> theme.Figure:
    """For each search, by method name: the value that it minimises, at each subset on the way to its pick."""
    traces = []
    for name, result in results.items():
        if (trace := result.model.trace) is not None:
            method, sizes = TABLE[result.method], [len(names) for names in trace["sources"]]
            listing = ["<br>".join(theme.short(source) for source in names[:12]) for names in trace["sources"]]
            keys = {"hovertext": listing, "legendgroup": name, **theme.look(method.name).curve()}
            traces.append(theme.scatter(f"{method.title}: {method.aim} error", sizes, trace["value"], **keys))
    sizes = sorted({size for trace in traces for size in trace["x"]})
    return theme.figure(
        traces,
        "The path of each search",
        height=340,
        xaxis=theme.axis(
            "Sources in the subset", type="log" if max(sizes, default=0) > 15 else "linear", tickvals=sizes
        ),
        yaxis=theme.axis("Error that it minimises", percent=True, rangemode="tozero"),
    )


def search_picks(results: Mapping[str, Result]) -> theme.Figure:
    """Which sources each search picked, the most often picked first."""
    picked = pd.Series([name for result in results.values() for name in result.sources], dtype=object)
    sources = list(picked.value_counts().index[:MOST_COLUMNS])
    titles, traces = [TABLE[result.method].title for result in results.values()], []
    for title, (name, result) in zip(titles, results.items(), strict=True):
        own, look = [source for source in result.sources if source in sources], theme.look(result.method)
        marker = look.point(13) | {"line": {"width": 2, "color": look.colour}}
        traces.append(theme.scatter(title, [title] * len(own), theme.names(own), marker=marker, legendgroup=name))
    stacked = [title.replace(" ", "<br>") for title in titles]
    return theme.figure(
        traces,
        "What each search picked",
        height=max(340, 90 + 20 * len(sources)),
        showlegend=False,
        xaxis=theme.category_axis(titles, range=[-0.5, len(results) - 0.5], tickangle=0, ticktext=stacked),
        yaxis=theme.row_axis(sources, most=20),
    )
