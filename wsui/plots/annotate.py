"""The certified and the estimated error as gold is added."""

from collections.abc import Sequence

from wsui.experiments.standing import Standing
from wsui.plots import theme

__all__ = ["certificate_trail"]


def certificate_trail(trail: Sequence[Standing]) -> theme.Figure:
    """A step for each standing, in order of the gold count."""
    gold = [point.gold for point in trail]
    series = {
        "Certified": ([point.bound.certified for point in trail], {"color": theme.BLUE, "width": 2.5}),
        "Estimated": ([point.error for point in trail], {"color": theme.ORANGE, "dash": "dash"}),
    }
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "marker": {"size": 4},
            "name": name,
            "x": gold,
            "y": errors,
            "line": line,
        }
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
