"""The top of the Sources page: its answer, four figures, and the flags."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from wsui.analysis.flags import FLAGS, MOST_COMPARED, NO_EVIDENCE, flag_phrases, source_flags
from wsui.analysis.metrics import accuracy
from wsui.analysis.sources import committee_potential, source_report
from wsui.analysis.voting import decide, tie_order
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.errors import counted
from wsui.ui import state
from wsui.ui.gold import bias_warning
from wsui.ui.text import literal, percent

_MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class Findings:
    """All that the page says of the sources, computed once for each state of the gold."""

    report: pd.DataFrame
    flags: pd.DataFrame
    phrases: pd.Series
    potential: float
    vote_accuracy: float | None
    covered: float
    contested: float

    @classmethod
    def of(cls, data: Dataset, confidence: float) -> "Findings":
        flags, known = source_flags(data, confidence), data.gold_items
        vote = decide(data.for_fit().votes.take(known).counts, tie_order(data))
        return cls(
            source_report(data, confidence),
            flags,
            flag_phrases(flags),
            committee_potential(data),
            accuracy(vote, data.gold[known]) if len(known) else None,
            float((data.votes.per_item > 0).mean()),
            float(data.votes.contested.mean()),
        )

    @property
    def suspect(self) -> set[str]:
        """The sources flagged for what they do, rather than for how little is known of them."""
        return set(self.flags["source"][self.flags["flag"] != NO_EVIDENCE])


def show(data: Dataset, findings: Findings) -> None:
    st.markdown(f"{_best(data, findings)} {_harm(findings)}{_repeats(findings)}")
    bias_warning(data)
    if findings.report["gold_votes"].sum() == 0:
        state.page_link("annotate", "Label some items to measure the sources")
    elif targeted := np.count_nonzero(data.origin == Origin.TARGETED):
        st.caption(
            f"{targeted:,} of the {counted(len(data.gold_items), 'gold label')} are targeted, not random. Those tend "
            "to be hard items, so the accuracies here run low and their intervals are only a guide."
        )
    _figures(findings)
    _flags(data, findings.flags)


def _best(data: Dataset, findings: Findings) -> str:
    report = findings.report
    if report["gold_votes"].sum() == 0:
        cause = "No source votes on a gold item" if len(data.gold_items) else "There is no gold yet"
        return f"{cause}, so accuracy is unknown."
    fair = report["accuracy_low"].mask(data.seen_gold > 0)
    if fair.isna().all():
        return "The sources may have been made with this gold, so they may look more accurate than they are."
    name = fair.idxmax()
    right, cast = report.loc[name, ["gold_right", "gold_votes"]].astype(int)
    which = "The only source" if len(report) == 1 else f"Of {len(report):,} sources, the most reliable on the gold"
    return f"{which} is **{literal(name)}**, right on {right:,} of {counted(cast, 'vote')} ({right / cast:.0%})."


def _harm(findings: Findings) -> str:
    count = int((findings.flags["flag"] == "harmful").sum())
    return f"{counted(count, 'source')} harm{'s' * (count == 1)} the majority vote. " if count else ""


def _repeats(findings: Findings) -> str:
    count = int((findings.flags["other"] != "").sum())
    if not count:
        return "No source repeats another." if len(findings.report) > 1 else ""
    return f"{counted(count, 'source')} merely repeat{'s' * (count == 1)} another."


def _figures(findings: Findings) -> None:
    potential = "" if np.isnan(findings.potential) else f"{findings.potential:.1f}"
    figures = {
        "Majority vote on gold": (percent(findings.vote_accuracy, ""), "Its accuracy over all the gold items."),
        "Items with a vote": (percent(findings.covered), "At least one source does not abstain."),
        "Items in conflict": (percent(findings.contested), "Two sources vote for different classes."),
        "Committee potential": (
            potential,
            "How much a weighted vote could gain **if** the sources erred independently; its error then falls "
            "exponentially with this figure. Under about 5 a task is hard. Sources that err together deliver far less.",
        ),
    }
    known = {label: figure for label, figure in figures.items() if figure[0]}
    for column, (label, (value, meaning)) in zip(st.columns(len(figures)), known.items(), strict=False):
        column.metric(label, value, help=meaning)


def _flags(data: Dataset, flags: pd.DataFrame) -> None:
    if not len(data.gold_items):
        flags = flags[flags["flag"] != NO_EVIDENCE]
    lines = []
    for flag, rows in flags.groupby("flag", sort=False):
        pairs = rows[["source", "other"]].head(_MOST_LISTED).to_numpy()
        names = [literal(source) + (f" (see {literal(other)})" if other else "") for source, other in pairs]
        more = f" and {len(rows) - len(names):,} more" if len(rows) > len(names) else ""
        colour = "gray" if flag == NO_EVIDENCE else "orange"
        which = counted(len(rows), "source") if more and flag == NO_EVIDENCE else "; ".join(names) + more
        lines.append((f":{colour}-badge[{flag}] {which}", FLAGS[flag]))
    if lines:
        with st.container(border=True, gap="xsmall"):
            for line, meaning in lines:
                st.markdown(line, help=meaning)
    if len(data.sources) > MOST_COMPARED:
        st.caption(f"Only the {MOST_COMPARED:,} sources with the most votes were searched for copies.")
