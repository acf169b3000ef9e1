"""The matrix of pairs of sources, clustered."""

import numpy as np
import pandas as pd
import streamlit as st

from wsui.analysis.flags import busiest
from wsui.analysis.pairs import cluster_order, disagreement, neighbours, overlap, repeats, shared_errors
from wsui.data.dataset import Dataset
from wsui.plots.sources import MOST_NAMED, pair_matrix
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.sources.clicks import PairClick, fresh
from wsui.ui.text import literal

SIZES = (30, MOST_NAMED, 150, 400, 1_000)
VIEWS = {
    "Disagreement": (
        disagreement,
        "disagree",
        "How often two sources differ, among the items that both vote on.",
    ),
    "Repeats": (
        repeats,
        "both vote",
        "How many of the row's votes the column's source casts too. Near 100%, the row's source adds little.",
    ),
    "Overlap": (overlap, "both vote", "The share of all items that both sources vote on."),
    "Shared errors": (
        shared_errors,
        "both wrong",
        "How much more often both are wrong on the gold than independence predicts. Pairs above 0 fail together, "
        "so their agreement is worth less.",
    ),
}
"""For each view: its table, the items that a click shows, and its meaning."""


def show(data: Dataset) -> PairClick | None:
    if len(data.sources) < 2:
        return None
    st.subheader("Which sources repeat each other?")
    first = "Repeats" if data.memo("one class each", lambda: _one_class_each(data)) else "Disagreement"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = st.segmented_control(
            "Matrix", list(VIEWS), default=first, required=True, key=f"pairs-{first}", label_visibility="collapsed"
        )
        count, centre = _selection(data)
    if view == "Shared errors" and not len(data.gold_items):
        st.info("Errors can be measured only on gold, and there is none. Label some items on the Annotate page.")
        return None
    with state.progress("Comparing the sources"):
        table = state.cached(("pair matrix", view, count, centre), lambda: _clustered(data, view, count, centre))
    points = chart(pair_matrix(table, view), fresh("pairs"), select=True)
    _, kind, meaning = VIEWS[view]
    action = "Click a cell for its items." if count <= MOST_NAMED else f"Show up to {MOST_NAMED} to click a cell."
    blanks = " Grey pairs have no such item." * bool(np.isnan(table.to_numpy()[np.triu_indices(count, 1)]).any())
    st.caption(f"{meaning}{_closest(table) if view == 'Repeats' else ''}{blanks} {action}")
    if not points:
        return None
    row, column = points[0]["customdata"]
    return PairClick(table.index[row], table.index[column], kind)


def _closest(table: pd.DataFrame) -> str:
    shares = np.nan_to_num(table.to_numpy()) * (1 - np.eye(len(table)))
    row, column = np.unravel_index(shares.argmax(), shares.shape)
    first, second = literal(table.index[row]), literal(table.index[column])
    return f" The highest: {shares.max():.0%} of the votes of **{first}**, by **{second}**." if shares.any() else ""


def _one_class_each(data: Dataset) -> bool:
    """Whether each source votes for one class only, so that any two either always or never disagree."""
    return bool((np.count_nonzero(data.votes.totals, axis=1) <= 1).all())


def _selection(data: Dataset) -> tuple[int, str | None]:
    """How many sources to show, and around which; of a large crowd, the busiest by default."""
    total, suffix = len(data.sources), state.dataset_id()
    if total <= MOST_NAMED:
        return total, None
    sizes = sorted({min(size, total) for size in SIZES})
    count = st.selectbox("Sources shown", sizes, format_func="{:,}".format, key=f"pair-count-{suffix}", width=130)
    centre = st.selectbox(
        "Those most like", data.sources, None, key=f"pair-centre-{suffix}", placeholder="(the busiest)", width=260
    )
    return count, centre


def _clustered(data: Dataset, view: str, count: int, centre: str | None) -> pd.DataFrame:
    if count < len(data.sources):
        chosen = busiest(data, count) if centre is None else neighbours(data, centre, count)
        data = data.take_sources([data.sources[source] for source in chosen])
    order = cluster_order(data)
    return VIEWS[view][0](data).iloc[order, order]
