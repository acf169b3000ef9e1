"""The main way to annotate: name a target, see its cost, and answer until it is certified."""

import numpy as np
import streamlit as st

from wsui.certificates.betting import target_outcome
from wsui.certificates.certificate import certify
from wsui.data.dataset import Dataset
from wsui.data.rounds import ACCEPTED, ALL, Target
from wsui.errors import InputError, counted
from wsui.experiments.target import (
    TARGETS,
    check_labelable,
    forecast_labels,
    labels_done_and_left,
    target_result,
)
from wsui.experiments.target.drawing import is_finished
from wsui.plots.annotate import cost_by_target
from wsui.ui import state
from wsui.ui.annotate import error_panel, options
from wsui.ui.annotate.keyboard import ERROR_PANEL, show_screen
from wsui.ui.annotate.refits import Refitter, refitter_for
from wsui.ui.annotate.screen import Screen, from_list
from wsui.ui.chart import chart
from wsui.ui.labels import download
from wsui.ui.text import percent, refusal
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import TO_TARGET

_AMONG = {
    ALL: ("All the items", "You label the doubtful items, and a sample of the others."),
    ACCEPTED: ("The accepted labels", "You label a sample. The doubtful labels stay unchecked, and are marked so."),
}
_ROUGH_BELOW = 50
"""With less gold, the forecast is little more than the model's opinion of itself."""
_STALE = 1.5


def show(annotator: Annotator) -> None:
    data, refitter = annotator.data, refitter_for(TO_TARGET)
    try:
        check_labelable(data)
        with state.progress("Fitting the label model") as report:
            refitter.fit_for_target(report, _STALE)
    except InputError as error:
        refusal(error)
        return
    if not data.annotation.rounds:
        _planning(annotator, refitter)
        return
    if is_finished(data):
        _done(data)
    else:
        _labeling(annotator, refitter)
    # A new key closes the fold once the target has been changed.
    key = f"target-change-{data.annotation.rounds[-1].target!r}"
    if (fold := st.expander("Change the target", key=key, on_change="rerun")).open:
        with fold:
            _planning(annotator, refitter)


def _planning(annotator: Annotator, refitter: Refitter) -> None:
    data, confidence = annotator.data, state.confidence()
    if len(data.gold_items) == len(data):
        st.info("Every item has gold, so nothing is left to label.")
        return
    present = data.annotation.rounds[-1].target if data.annotation.rounds else Target(0.05)
    answer, (left, right) = st.container(), st.columns((1, 1.4), gap="medium")
    with left:
        wrong = st.number_input("Wrong labels that you can accept (%)", 0.0, 99.0, 100 * present.max_error, 1.0, "%g")
        among = st.segmented_control("Among", list(_AMONG), default=present.among, required=True, format_func=_title)
        st.caption(_AMONG[among][1])
        target = Target(round(wrong / 100, 8), among, confidence)
        if st.button("Go on to this target" if data.annotation.rounds else "Start labeling", type="primary"):
            annotator.set_target(target.max_error, among, confidence, refitter.proba)
            st.rerun()
        if data.annotation.has_tested:
            st.caption("Your answers so far still count.")
        elif certify(data, np.zeros(len(data), int), confidence).certified < 1:
            st.caption("This replaces the certificate from your random gold. Those from audits stay.")
    errors = sorted({*TARGETS, target.max_error})
    with state.progress("Forecasting"):
        costs = state.cached(
            ("forecast", among, *errors),
            lambda: forecast_labels(data, errors, among=among, confidence=confidence, model=refitter.model),
        )
    row, further = costs.iloc[errors.index(target.max_error)], "more " * bool(len(data.gold_items))
    yours = f"you label about {counted(_rounded(row['labels']), further + 'item')}"
    ours = "wsui labels the rest" if among == ALL else f"about {_rounded(row['accepted']):,} labels are accepted"
    answer.markdown(f"##### To get {target}, {yours}, and {ours}.", anchors=False)
    if len(data.gold_items) < _ROUGH_BELOW:
        answer.caption("This is a first guess, and can be far off. It improves as you answer.")
    with right:
        chart(cost_by_target(costs, target.max_error), "cost-by-target")


def _title(among: str) -> str:
    return _AMONG[among][0]


def _rounded(count: float) -> int:
    """To two digits, as a forecast is no better.

    >>> _rounded(7), _rounded(1234)
    (7, 1200)
    """
    return int(float(f"{count:.2g}"))


def _labeling(annotator: Annotator, refitter: Refitter) -> None:
    target = annotator.data.annotation.rounds[-1].target
    left, right = st.columns(options.COLUMNS, gap="medium")
    with left:
        place = st.container()
        size, votes, skipped = options.show(annotator, TO_TARGET)

        def make() -> Screen:
            own = Annotator(annotator.workspace, annotator.dataset_id, votes_seen=votes)

            def from_rounds(count: int, done: set[int]) -> np.ndarray:
                return own.upcoming(TO_TARGET, count, proba=refitter.proba)

            return Screen(own, TO_TARGET, from_list(own.skipped(TO_TARGET)) if skipped else from_rounds, size, votes)

        with place:
            settings = (target, size, votes, skipped)
            screen = show_screen(settings, make, refitter, above=lambda: _progress(annotator.data))
    if not screen.shown and is_finished(annotator.data):
        st.rerun()
    with right:
        _standing(screen.annotator)


def _progress(data: Dataset) -> None:
    done, left = labels_done_and_left(data)
    text = f"**Target: {data.annotation.rounds[-1].target}.** {done:,} labeled, about {_rounded(left):,} to go."
    st.progress(done / max(done + left, 1), text)


@st.fragment(key=ERROR_PANEL)
def _standing(annotator: Annotator) -> None:
    with annotator.held() as now:
        data, aside = now.data, now.history.queues[TO_TARGET]
        skipped, lent = len(now.unanswered(aside.skipped)), sum(len(items) for _, items in now.sheets().values())
    if not data.annotation.rounds:
        st.rerun()
    outcome = target_outcome(data)
    with st.container(border=True):
        st.markdown("**If you stop now**")
        useful = outcome.size and outcome.certified < 1 - 1 / len(data.classes)
        st.markdown(str(outcome) if useful else "Nothing is certified yet. The first answers mostly teach the model.")
        st.caption("Every answer is saved. You can go on later, or send the next items out under Import and export.")
        _downloads(data, primary=False)
    error_panel.unanswered(TO_TARGET, skipped, lent, (skipped + lent) * (outcome.target.among == ALL))


def _done(data: Dataset) -> None:
    outcome, by_hand = target_outcome(data), len(data.gold_items)
    accepted = len(data) - by_hand if outcome.target.among == ALL else outcome.size
    st.markdown(f"##### Done. {outcome}", anchors=False)
    st.progress(1.0, f"{outcome.answered:,} labeled, none to go.")
    if not outcome.size:
        st.info("No set of labels is likely to meet this target. Loosen it, or set it on all the items.")
    counts = {"Labeled by hand": by_hand, "Accepted from the model": accepted}
    counts |= {"Not accepted": left} if (left := len(data) - by_hand - accepted) else {}
    with st.container(horizontal=True, gap="large"):
        for name, count in counts.items():
            share = f"{percent(count / len(data))} of the items"
            st.metric(name, f"{count:,}", share, delta_color="off", delta_arrow="off", width="content")
    _downloads(data, primary=True)


def _downloads(data: Dataset, primary: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        files, formats = st.container(horizontal=True, width="content"), st.container(horizontal=True)
        with formats:
            kind = download.choose_format(data, "labels") if primary else "csv"
        with files:
            download.buttons(lambda: target_result(data), data.name, "labels", kind, primary)
