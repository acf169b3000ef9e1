"""Beside the item: the count, and the estimated and certified error as they move."""

import time

import numpy as np
import streamlit as st

from wsui.analysis.planning import labels_needed
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.experiments.standing import Standing
from wsui.plots.annotate import certificate_trail
from wsui.ui import state
from wsui.ui.annotate.keyboard import LAST_ACTION
from wsui.ui.chart import chart
from wsui.ui.text import percent, refusal, sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import AUDIT, RANDOM, REVIEW, TARGETED
from wsui.workspace.store import Revision
from wsui.workspace.watch import Watch, watch_of

SKIPPED = "annotate-skipped"
_IDLE_SECONDS = 3


def watch_for(queue: str) -> Watch:
    """A review moves the same labels as the random queue does, so they share a watch."""
    return watch_of(
        state.workspace().root, state.dataset_id(), RANDOM if queue == REVIEW else queue, state.confidence()
    )


def show(annotator: Annotator, queue: str) -> None:
    watch = watch_for(queue)
    watch.refresh(patience=0.3)
    _live(annotator, queue, watch, annotator.workspace.revision(annotator.dataset_id))


@st.fragment(run_every=0.8)
def _live(annotator: Annotator, queue: str, watch: Watch, drawn_at: Revision) -> None:
    """Once the user pauses, the whole page reruns, so that the sidebar has the new gold too."""
    try:
        idle = time.monotonic() - st.session_state.get(LAST_ACTION, 0) > _IDLE_SECONDS
        if idle and annotator.workspace.revision(annotator.dataset_id) != drawn_at:
            st.rerun()
        _figures(annotator, queue, watch)
    except InputError as error:
        refusal(error)


def _figures(annotator: Annotator, queue: str, watch: Watch) -> None:
    current, data = watch.refresh(), annotator.data
    standing = watch.reading.standing if watch.reading else None
    with st.container(border=True, gap="xsmall"):
        _metrics(annotator, queue, standing)
        if watch.reading and watch.reading.problem:
            st.caption(sentence(f"No labels could be fitted. {watch.reading.problem}"))
        elif standing:
            st.caption(sentence(standing.bound.reason) + ("" if current else " *Refitting…*"))
        else:
            st.caption("*Fitting the label model…*")
    with st.container():
        if queue != REVIEW:
            _unanswered(annotator, queue)
        if queue == RANDOM and standing:
            _outlook(data, standing)
    if len(watch.trail) > 1:
        chart(certificate_trail(watch.trail), "annotate-trail")


def _metrics(annotator: Annotator, queue: str, standing: Standing | None) -> None:
    data, audited = annotator.data, queue.startswith(AUDIT)
    whose = "the audited labels" if audited else "the default label model, auto,"
    count, estimated, certified = st.columns(3, gap="xsmall")
    if audited:
        audit = annotator.audit_named(queue)
        done = np.count_nonzero(data.gold[audit.draws] >= 0)
        count.metric("Audited", f"{done:,}/{audit.planned:,}", help="The audit's answered draws, of those planned.")
    else:
        count.metric("Gold", f"{len(data.gold_items):,}", help="All gold labels, imported and answered.")
    spread = ""
    if standing and standing.interval:
        spread = f" Its interval is {percent(standing.interval[0])} to {percent(standing.interval[1])}."
    estimated.metric(
        "Estimated",
        percent(standing.error, "none") if standing else "…",
        help=f"The likely error of {whose} with no guarantee. {standing.basis if standing else ''}{spread}",
    )
    certified.metric(
        "Certified",
        "…" if standing is None else "none" if standing.bound.certified >= 1 else f"≤{standing.bound.certified:.1%}",
        help=f"With {100 * state.confidence():g}% confidence, the error of {whose} on the items without gold is at "
        "most this. It stays true whenever you stop, whatever you skip, and however you mix the queues.",
    )


def _unanswered(annotator: Annotator, queue: str) -> None:
    skipped, lent = len(annotator.skipped(queue)), len(annotator.lent().get(queue, ()))
    if skipped and st.session_state.get(SKIPPED) != queue:
        cost = "" if queue == TARGETED else " Each counts as an error until it is answered."
        st.caption(f"{counted(skipped, 'item')} skipped.{cost}")
        if st.button("Answer the skipped", icon=":material/replay:"):
            st.session_state[SKIPPED] = queue
            st.rerun()
    if lent:
        cost = "" if queue == TARGETED else " If you go on here, they count as errors until it comes back."
        st.caption(f"{counted(lent, 'item')} out on a sheet.{cost}")


def _outlook(data: Dataset, standing: Standing) -> None:
    """What it would take to halve the gap between the estimate and the certificate."""
    if standing.error is None or standing.bound.certified - standing.error < 0.02:
        return
    target = round((standing.error + standing.bound.certified) / 2, 2)
    needs = [labels_needed(data, standing.error, target, standing.bound.confidence, way) for way in (RANDOM, AUDIT)]
    random, audit = ("nearly all items" if need is None else f"about {counted(need, 'label')}" for need in needs)
    st.caption(f"Certifying {target:.0%} is likely to take {random} more here, or {audit} in an audit.")
