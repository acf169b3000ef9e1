"""The certified and the estimated error as gold is added."""

from collections.abc import Sequence

from wsui.experiments.standing import CurrentError
from wsui.plots import theme

__all__ = ["certificate_trail"]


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
