"""Planning an audit, following the open one, and the record of those before."""

import numpy as np
import pandas as pd
import streamlit as st

from wsui.certificates.fitting import fit
from wsui.certificates.planning import labels_needed
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin
from wsui.errors import InputError, counted
from wsui.experiments.advice import ASSUMED_ERROR
from wsui.experiments.estimate import GOLD, estimate
from wsui.experiments.standing import audit_standing, modest_target
from wsui.experiments.subsets import assess
from wsui.methods.table import LABEL_MODELS, title
from wsui.ui import state
from wsui.ui.chart import table
from wsui.ui.labels import download
from wsui.ui.subsets.saved import saved_subsets
from wsui.ui.text import percent, refusal, sentence
from wsui.workspace.annotator import Annotator


def show_planning(annotator: Annotator) -> None:
    data = annotator.data
    subsets = {f"subset: {name}": sources for name, sources in saved_subsets(data).items()}
    with st.container(border=True):
        st.markdown(
            "An audit freezes the labels of a label model or a saved subset, and checks them on fresh random items."
        )
        row = st.container(horizontal=True)
        choice = row.selectbox(
            "Labels to audit", [*LABEL_MODELS, *subsets], format_func=title, key="audit-method", width=240
        )
        try:
            result, expected = _fitted(data, choice) if choice in LABEL_MODELS else _voted(data, subsets[choice])
        except InputError as error:
            refusal(error)
        else:
            with row:
                goal = _goal(choice, expected)
            _offer(annotator, result, *goal)
    if data.annotation.audits:
        _earlier(data)


def _fitted(data: Dataset, method: str) -> tuple[Result, float | None]:
    """The labels, and their error as far as the gold shows it."""
    confidence = state.confidence()
    with state.progress("Fitting the labels") as report:
        result = state.cached(("fit", method), lambda: fit(data, method, confidence=confidence, progress=report))
        found = state.cached(("audit estimate", method), lambda: estimate(result, GOLD, report))
    return result, None if found is None else 1 - found.accuracy


def _voted(data: Dataset, names: list[str]) -> tuple[Result, float | None]:
    with state.progress("Measuring the subset"):
        found = state.cached(("audit subset", *names), lambda: assess(data, names, confidence=state.confidence()))
        return found.result(), found.gold_error


def _goal(method: str, expected: float | None) -> tuple[float, float]:
    """The expected error and the target."""
    origin = "As measured on the gold." if expected is not None else "A guess, as there is too little gold."
    start, suffix = 100 * (ASSUMED_ERROR if expected is None else expected), f"{state.dataset_id()}-{method}"
    error = st.number_input(
        "Expected error (%)", 0.0, 100.0, round(start, 1), 1.0, "%.1f", f"audit-error-{suffix}", origin, width=180
    )
    aim = round(100 * modest_target(state.dataset(), start / 100, state.confidence()), 1)
    target = st.number_input("Error to certify (%)", 0.1, 100.0, aim, 1.0, "%.1f", f"audit-target-{suffix}", width=180)
    return error / 100, target / 100


def _offer(annotator: Annotator, result: Result, error: float, target: float) -> None:
    data = annotator.data
    most = int(np.count_nonzero(data.origin != Origin.IMPORTED))
    if not (data.gold < 0).any():
        st.info("Every item has gold, so there is nothing to audit.")
        return
    needed = labels_needed(data, error, target, state.confidence())
    if needed is None or target <= error:
        st.markdown(f"No audit is likely to certify an error of {percent(target)} where {percent(error)} is expected.")
    else:
        st.markdown(f"Certifying an error of {percent(target)} is likely to take **{counted(needed, 'label')}**.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        planned = st.number_input(
            "Items to audit",
            1,
            most,
            min(max(needed or 100, 1), most),
            10,
            help="You can stop earlier or go on, and the certificate holds. It is tightest at this size.",
            width=220,
        )
        if st.button("Start the audit", type="primary"):
            annotator.start_audit(result, planned)
            st.rerun()
    bound = result.bound
    now = f"the certified error is {percent(bound.certified)}" if bound.beats_guessing else "nothing is certified"
    st.caption(f"Without it {now}. A finished audit replaces that, even if it certifies less. It can't be taken back.")


def show_open(annotator: Annotator) -> bool:
    """The open audit's controls. Returns whether to go on past its planned size."""
    data = annotator.data
    audit = data.annotation.audits[-1]
    reached = len(audit.draws) >= audit.planned
    whose = sentence(title(audit.method))
    lead = "The audit has reached its planned size." if reached else f"Auditing the labels of {whose}."
    st.caption(f"{lead} Its answers enter no fit until you close it. What it has certified stays true.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Close the audit", type="primary" if reached else "secondary"):
            annotator.close_audit()
            st.rerun()
        past_plan = reached and st.toggle("Keep going", key=f"audit-on-{audit.number}")
    if reached:
        _download(audit.number)
    return past_plan


def _download(number: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        download.offer(download.audited(number), "audited labels")


def _earlier(data: Dataset) -> None:
    rows = state.cached("audits", lambda: [_summary(data, audit) for audit in data.annotation.audits])
    frame = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="Audit"))
    table(frame, "audits", "Earlier audits", percent=("Error found", "Certified error"), placeholder="no data")
    number = st.selectbox("Labels of audit", frame.index[::-1], width=150) if len(rows) > 1 else 1
    _download(number)


def _summary(data: Dataset, audit: Audit) -> dict[str, object]:
    found = audit_standing(data, audit, state.confidence())
    sizes = {"Labels": title(audit.method), "Drawn": len(audit.draws), "Planned": audit.planned}
    return {**sizes, "Error found": found.error, "Certified error": found.bound.certified}
