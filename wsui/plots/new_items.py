"""The figure of how new items differ from the old."""

import pandas as pd

from wsui.plots import theme

__all__ = ["item_differences"]

MOST_OF_A_KIND = 6
_ROW_NAMES = {"Source coverage": "{} votes", "Class share": "Labeled {}"}


def item_differences(comparison: pd.DataFrame) -> theme.Figure:
    """Each measure of ``wsui.compare_items`` on the old and the new items; of many, those that changed most."""
    gaps = (comparison["new"] - comparison["old"]).abs()
    rows = comparison[gaps.groupby(comparison["kind"]).rank(method="first", ascending=False) <= MOST_OF_A_KIND]
    names = pd.Index([_ROW_NAMES.get(kind, "{}").format(name) for kind, name in zip(rows.kind, rows.name, strict=True)])
    groups = [
        ("Old items", "old", rows["kind"].notna(), theme.GREY, "circle-open"),
        ("New items", "new", ~rows["differs"], theme.BLUE, "circle"),
        ("New items, beyond chance", "new", rows["differs"], theme.ORANGE, "diamond"),
    ]
    traces = [
        theme.scatter(
            title,
            rows[side][kept],
            theme.names(names[kept.to_numpy()]),
            marker={"color": colour, "symbol": symbol, "size": 10},
        )
        for title, side, kept, colour, symbol in groups
        if kept.any()
    ]
    links = [
        {"type": "line", "x0": old, "x1": new, "y0": row, "y1": row, "layer": "below", "line": {"color": theme.GREY}}
        for row, (old, new) in enumerate(rows[["old", "new"]].to_numpy().tolist())
    ]
    return theme.figure(
        traces,
        "How the new items differ from the old",
        height=130 + 24 * len(rows),
        showlegend=True,
        shapes=[link | {"name": "Change"} for link in links],
        meta={"joins": {"Change": [trace["name"] for trace in traces]}},
        xaxis=theme.axis("Share", percent=True, range=[-0.02, 1.02]),
        yaxis=theme.row_axis(names),
    )
