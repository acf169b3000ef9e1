"""What a click on the Sources page opens: a source in detail, or the items behind a pair."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import streamlit as st

from wsui.analysis.behind import confusion_items, pair_items, source_items, vote_summary
from wsui.analysis.sources import class_report, source_confusion, source_votes
from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.plots.sources import source_confusion_matrix
from wsui.ui import state
from wsui.ui.chart import chart, table
from wsui.ui.items import show_items
from wsui.ui.sources.summary import Findings
from wsui.ui.text import literal, percent, sentence

TABLE = "sources-table"
_CLASS_COLUMNS = {"precision": "Precision", "recall": "Recall", "gold_items": "Gold items", "votes": "Votes cast"}


class SourceClick(NamedTuple):
    source: str
    kind: str | None = None


class PairClick(NamedTuple):
    first: str
    second: str
    kind: str


def fresh(name: str, counter: str = "sources-dismissed") -> str:
    """A key that changes after each use of a selection. Nothing else clears a chart's selection."""
    return f"sources-{name}-{state.dataset_id()}-{st.session_state.get(counter, 0)}"


def _advance(counter: str) -> None:
    st.session_state[counter] = st.session_state.get(counter, 0) + 1


def _dismissed() -> None:
    _advance("sources-dismissed")
    st.session_state[TABLE] = {"selection": {"cells": []}}


def open_details(data: Dataset, findings: Findings, click: SourceClick | PairClick | None) -> None:
    if isinstance(click, PairClick) and click.first == click.second:
        click = SourceClick(click.first)
    if isinstance(click, SourceClick):
        st.dialog(literal(click.source), width="large", on_dismiss=_dismissed)(_source)(data, findings, click)
    elif click:
        st.dialog("Two sources", width="large", on_dismiss=_dismissed)(_pair)(data, click)


def _source(data: Dataset, findings: Findings, click: SourceClick) -> None:
    source, cell = click.source, None
    _describe(findings, source)
    if findings.report.at[source, "gold_votes"]:
        left, right = st.columns(2)
        with left:
            figure = source_confusion_matrix(source_confusion(data, source), data.classes)
            cell = next(iter(chart(figure, fresh("confusion", "sources-cell"), select=True)), None)
        with right:
            _classes(data, source)
    if cell:
        gold, column = cell["customdata"]
        vote = column if column < len(data.classes) else -1
        items = confusion_items(data, source, gold, vote)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Gold {literal(data.classes[gold])}, vote {literal(_vote_name(data, vote))}")
            st.button("Show others", on_click=_advance, args=("sources-cell",), icon=":material/close:")
    else:
        items = _chosen(source_items(data, source), click.kind)
    votes = source_votes(data, source)
    show_items(data, items, "source-items", lambda item: {"Vote": _vote_name(data, votes[item]), **_all(data, item)})


def _describe(findings: Findings, source: str) -> None:
    row = findings.report.loc[source]
    record = "It votes on no gold item, so its accuracy is unknown."
    if row["gold_votes"]:
        record = (
            f"Right on {row['gold_right']:,.0f} of {counted(int(row['gold_votes']), 'gold vote')}: "
            f"**{percent(row['accuracy'])}**, between {percent(row['accuracy_low'])} and "
            f"{percent(row['accuracy_high'])}."
        )
    flags = f" Flagged: {sentence(findings.phrases[source])}." if source in findings.phrases else ""
    st.markdown(f"{record} It votes on {percent(row['coverage'])} of the items.{flags}")


def _classes(data: Dataset, source: str) -> None:
    frame = class_report(data, source)[list(_CLASS_COLUMNS)].rename(columns=_CLASS_COLUMNS)
    table(frame, "source-classes", "By class", percent=("Precision", "Recall"), placeholder="", row_height=26)
    st.caption("Precision: of its votes for a class, the share that are right. Recall: of a class, the share it finds.")


def _pair(data: Dataset, click: PairClick) -> None:
    st.markdown(f"**A** is {literal(click.first)}. **B** is {literal(click.second)}.")
    items = _chosen(pair_items(data, click.first, click.second), click.kind)
    votes = {"A": source_votes(data, click.first), "B": source_votes(data, click.second)}

    def notes(item: int) -> dict[str, str]:
        return {name: _vote_name(data, cast[item]) for name, cast in votes.items()} | _all(data, item)

    show_items(data, items, "pair-items", notes)


def _chosen(groups: Mapping[str, np.ndarray], kind: str | None) -> np.ndarray:
    """One group of items: by default that of ``kind``, or else the first that has any."""
    first = max(groups, key=lambda name: (len(groups[name]) > 0, name == kind))
    choice = st.segmented_control(
        "Items",
        list(groups),
        default=first,
        required=True,
        format_func=lambda name: f"{name.capitalize()} ({len(groups[name]):,})",
        key=fresh("kind"),
        label_visibility="collapsed",
    )
    return groups[choice]


def _vote_name(data: Dataset, vote: int) -> str:
    return data.classes[vote] if vote >= 0 else "abstains"


def _all(data: Dataset, item: int) -> dict[str, str]:
    return {"All votes": vote_summary(data, item)}
