"""What a dataset holds, before any source is judged."""

import numpy as np

from wsui.data.dataset import Dataset
from wsui.plots import theme

__all__ = ["class_balance"]

_MOST_CLASSES = 20


def class_balance(data: Dataset) -> theme.Figure:
    """The commonest classes' shares of the votes and of each kind of label."""
    width = len(data.classes)
    counts = {
        "Votes": data.votes.totals.sum(axis=0),
        "Gold": np.bincount(data.gold + 1, minlength=width + 1)[1:],
    }
    if data.truth is not None:
        counts["Hidden truth"] = np.bincount(data.truth + 1, minlength=width + 1)[1:]
    if data.bags is not None and data.proportions is not None:
        counts["Bags"] = np.bincount(data.bags + 1, minlength=len(data.proportions) + 1)[1:] @ data.proportions
    if data.complementary is not None:
        counts["Ruled out"] = data.complementary.sum(axis=0)
    shares = {name: count / count.sum() for name, count in counts.items() if count.any()}
    shown = np.sort(np.argsort(-sum(shares.values(), np.zeros(width)), kind="stable")[:_MOST_CLASSES])
    names = [data.classes[number] for number in shown]
    traces = [
        theme.bars(name, share[shown], theme.names(names), colour)
        for (name, share), colour in zip(shares.items(), theme.COLOURS, strict=False)
    ]
    return theme.figure(
        traces,
        "Class balance" if width <= _MOST_CLASSES else f"The {_MOST_CLASSES} commonest of {width:,} classes",
        height=max(260, 130 + len(names) * (10 + 9 * len(traces))),
        showlegend=True,
        xaxis=theme.axis("Share", percent=True),
        yaxis=theme.category_axis(names, autorange="reversed"),
    )
