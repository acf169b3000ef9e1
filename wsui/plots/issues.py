"""Figures of doubtful labels."""

import pandas as pd

from wsui.plots import theme

__all__ = ["confused_classes"]

MOST_PAIRS = 10


def confused_classes(issues: pd.DataFrame) -> theme.Figure:
    """The commonest changes that a table from ``wsui.label_issues`` suggests."""
    counts = issues.value_counts(["given", "suggested"]).head(MOST_PAIRS)
    names = [f"{given} → {suggested}" for given, suggested in counts.index]
    return theme.figure(
        [theme.bars("Doubtful labels", counts.to_numpy(), theme.names(names), theme.BLUE)],
        "Confused classes: given → suggested",
        height=130 + 22 * len(counts),
        xaxis=theme.axis("Doubtful labels"),
        yaxis=theme.category_axis(names, autorange="reversed"),
    )
