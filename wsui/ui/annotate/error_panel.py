"""Beside the item: the count, and the estimated and certified error as they move."""

import numpy as np
import streamlit as st

from wsui.certificates.planning import labels_needed
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit
from wsui.errors import InputError, counted
from wsui.experiments.standing import CurrentError, modest_target
from wsui.plots.annotate import certificate_trail
from wsui.ui import state
from wsui.ui.annotate.keyboard import ERROR_PANEL
from wsui.ui.annotate.refits import Refitter, refitter_for
from wsui.ui.chart import chart
from wsui.ui.text import percent, reason, refusal, sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import AUDIT, RANDOM, REVIEW, TARGETED

SKIPPED = "annotate-skipped"
_OUTLOOK = "annotate-outlook"
_SETTLED = 0.02


@st.fragment(key=ERROR_PANEL)
def show(annotator: Annotator, queue: str) -> None:
    try:
        _panel(annotator, queue, refitter_for(queue))
    except InputError as error:
        refusal(error)


def _panel(annotator: Annotator, queue: str, refitter: Refitter) -> None:
    current = refitter.refresh()
    with annotator.held() as now:
        data, audit = now.data, now.audit(queue) if queue.startswith(AUDIT) else None
        aside = now.history.queues[queue]
        skipped, lent = len(now.unanswered(aside.skipped)), len(now.unanswered(aside.lent))
    latest = refitter.latest
    with st.container(border=True, gap="xsmall"):
        _metrics(data, audit, latest)
        if refitter.problem:
            st.caption(sentence(f"No labels could be fitted. {refitter.problem}"))
        elif latest:
            derivation = sentence(latest.bound.derivation) or None
            st.caption(reason(latest.bound) + ("" if current else " *Refitting…*"), help=derivation)
        else:
            st.caption("*Fitting the label model…*")
    with st.container():
        if latest and latest.bound.withdrawn:
            st.warning(sentence(latest.bound.withdrawn), icon=":material/warning:")
        if queue != REVIEW:
            draws = audit.draws if audit else data.annotation.draws
            unanswered(queue, skipped, lent, 0 if queue == TARGETED else int(np.count_nonzero(data.gold[draws] < 0)))
        if queue in (RANDOM, TARGETED) and latest:
            if st.session_state.get(_OUTLOOK, (None,))[0] is not latest:
                st.session_state[_OUTLOOK] = latest, f"{_label_outlook(latest)}{_certificate_outlook(data, latest)}"
            if outlook := st.session_state[_OUTLOOK][1]:
                moved = f"Fitted on half the gold, {percent(latest.moved)} of the labels would differ."
                st.markdown(f"**Is more gold worth it?** {outlook}", help=None if latest.moved is None else moved)
    if len(refitter.errors) > 1 and any(each.error is not None or each.bound.certified < 1 for each in refitter.errors):
        chart(certificate_trail(refitter.errors), "annotate-trail")


def _metrics(data: Dataset, audit: Audit | None, latest: CurrentError | None) -> None:
    whose = "the audited labels" if audit else "the default label model"
    count, estimated, certified = st.columns((0.95, 1.2, 1.15), gap=None)
    if audit:
        done = np.count_nonzero(data.gold[audit.draws] >= 0)
        count.metric(
            "Audited", f"{done:,}/{audit.planned:,}", help="The items that you have checked, of those planned."
        )
    else:
        count.metric("Gold", f"{len(data.gold_items):,}", help="All gold labels, imported and answered.")
    if latest and latest.error is not None:
        spread = f" Its interval is {' to '.join(map(percent, latest.interval))}." if latest.interval else ""
        about = f"The likely error of {whose}, with no guarantee. {latest.basis}{spread}"
        estimated.metric("Estimated error", percent(latest.error), help=about)
    if latest and latest.bound.beats_guessing:
        certified.metric(
            "Certified error",
            f"≤{latest.bound.certified:.1%}",
            help=f"With {100 * state.confidence():g}% confidence, the error of {whose} on the items without gold is at "
            "most this. It stays true whenever you stop, whatever you skip, and however you mix the queues.",
        )


def unanswered(queue: str, skipped: int, lent: int, owed: int) -> None:
    """What a queue still lacks, and the way back to the skipped items."""
    sentences = [
        (skipped, f"{counted(skipped, 'item')} skipped."),
        (lent, f"{counted(lent, 'item')} out on a sheet."),
        (owed, f"The certificate counts {counted(owed, 'unanswered draw')} as wrong."),
    ]
    if skipped or lent or owed:
        st.caption(" ".join(words for count, words in sentences if count))
    if skipped and st.session_state.get(SKIPPED) != queue and st.button("Answer the skipped", icon=":material/replay:"):
        st.session_state[SKIPPED] = queue
        st.rerun()


def _label_outlook(latest: CurrentError) -> str:
    """Whether the labels still depend much on the gold."""
    if latest.moved is None:
        return ""
    return (
        "More gold is unlikely to improve the labels much. "
        if latest.moved < _SETTLED
        else "More gold may still improve the labels. "
    )


def _certificate_outlook(data: Dataset, latest: CurrentError) -> str:
    """What a clearly better certificate would take."""
    error, bound = latest.error, latest.bound
    if data.annotation.has_tested:
        return "Only your target or an audit tightens the certificate now."
    if error is None or bound.certified - error < 0.02:
        return ""
    target = min(modest_target(data, error, bound.confidence), round((error + 2 * bound.certified) / 3, 2))
    needs = [labels_needed(data, error, target, bound.confidence, way) for way in (RANDOM, AUDIT)]
    random, audit = ("nearly every item" if need is None else f"about {counted(need, 'label')}" for need in needs)
    if bound.audit and bound.audit.finished:
        return f"Only an audit tightens the certificate now: an error of {target:.0%} is likely to take {audit}."
    return f"Certifying an error of {target:.0%} is likely to take {random} at random, or {audit} in an audit."
