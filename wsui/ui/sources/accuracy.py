"""The sources one by one: the forest plot, and the table of every figure."""

import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.plots.sources import accuracy_against_votes, accuracy_forest, coverage_bars
from wsui.ui import state
from wsui.ui.chart import chart, table
from wsui.ui.sources.clicks import TABLE, SourceClick, fresh
from wsui.ui.sources.summary import Findings

MOST_ROWS = 60
SHORT_LIST = 25
_LISTS = {
    "Best": ("accuracy_low", False),
    "Worst": ("accuracy_high", True),
    "Most votes": ("votes", False),
}
_COLUMNS = {
    "accuracy": ("Accuracy", "wrong", "Of its votes on gold items, the share that are right."),
    "accuracy_low": ("Low", "wrong", "The lower end of the exact (Clopper-Pearson) interval."),
    "accuracy_high": ("High", "wrong", "The upper end of the exact (Clopper-Pearson) interval."),
    "gold_right": ("Right", "right", "Its right votes on gold items."),
    "gold_votes": ("Of", "wrong", "All its votes on gold items."),
    "coverage": ("Coverage", "votes", "The share of all items that it votes on."),
    "overlap": ("Overlap", "overlaps", "The share of all items that it votes on together with another source."),
    "conflict": ("Conflict", "conflicts", "The share of all items on which another source contradicts it."),
}
"""For each column of the report: its heading, the items that a click shows, and its meaning."""
_COUNTS = ("gold_right", "gold_votes")


def show_charts(data: Dataset, findings: Findings) -> SourceClick | None:
    report, points = findings.report, []
    measured = bool(report["gold_votes"].any())
    if len(report) <= MOST_ROWS:
        rows = report.sort_values(["accuracy", "gold_votes", "coverage"], ascending=False, kind="stable")
    elif measured:
        points += chart(accuracy_against_votes(report, findings.suspect), fresh("crowd"), select=True)
        rows = _short_list(report)
    else:
        rows = report.nlargest(SHORT_LIST, "votes")
    figure = accuracy_forest(rows, findings.suspect, findings.vote_accuracy) if measured else coverage_bars(rows)
    points += chart(figure, fresh("accuracy"), select=True)
    shown = f"These are {len(rows)} of {len(report):,} sources; the table has all. " * (len(rows) < len(report))
    intervals = f"Each interval holds with {100 * state.confidence():g}% confidence. " * measured
    st.caption(f"{shown}{intervals}Click a source for its confusion matrix and its items.")
    return SourceClick(points[0]["customdata"][0]) if points else None


def _short_list(report: pd.DataFrame) -> pd.DataFrame:
    choice = st.segmented_control(
        "Sources to plot",
        list(_LISTS),
        default="Best",
        required=True,
        key="sources-list",
        help="Best and worst go by the ends of the intervals, so that a few lucky votes don't decide.",
    )
    column, ascending = _LISTS[choice]
    return report[report["gold_votes"] > 0].sort_values(column, ascending=ascending, kind="stable").head(SHORT_LIST)


def show_table(data: Dataset, findings: Findings) -> SourceClick | None:
    report = findings.report.sort_values(["accuracy_low", "votes"], ascending=False, kind="stable")
    frame = report[list(_COLUMNS)].assign(flags=findings.phrases).fillna({"flags": ""})
    if not report["gold_votes"].any():
        frame = frame.drop(columns=[*report.filter(like="accuracy"), *_COUNTS], errors="ignore")
    columns = {
        name: st.column_config.NumberColumn(
            heading, help=meaning, format="localized" if name in _COUNTS else "percent", step=name in _COUNTS or 0.001
        )
        for name, (heading, _, meaning) in _COLUMNS.items()
    }
    event = table(
        frame,
        TABLE,
        "Every source",
        percent=tuple(name for name in _COLUMNS if name in frame and name not in _COUNTS),
        column_config={"_index": st.column_config.TextColumn("Source"), "flags": "Flags", **columns},
        placeholder="",
        on_select="rerun",
        selection_mode="single-cell",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click any number to see the items behind it. Hover over a heading for its meaning.")
        named = st.selectbox(
            "Open a source",
            data.sources,
            None,
            key=fresh("open"),
            placeholder="Open a source by name",
            label_visibility="collapsed",
            width=280,
        )
    for row, column in event["selection"]["cells"]:
        if row < len(frame):
            return SourceClick(frame.index[row], _COLUMNS[column][1] if column in _COLUMNS else None)
    return None if named is None else SourceClick(named)
