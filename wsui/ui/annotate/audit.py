"""Planning an audit, following the open one, and the record of those before."""

import numpy as np
import pandas as pd
import streamlit as st

from wsui.analysis.planning import labels_needed
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin
from wsui.data.tables import MEDIA_TYPES, table_bytes
from wsui.errors import InputError, counted
from wsui.experiments.estimate import GOLD, estimate
from wsui.experiments.standing import audit_standing, audited_result, modest_target
from wsui.methods.fitting import fit
from wsui.methods.result import Result
from wsui.methods.table import METHODS
from wsui.ui import state
from wsui.ui.chart import table
from wsui.ui.text import literal, percent, refusal
from wsui.workspace.annotator import Annotator

_GUESS = 0.1


def show_planning(annotator: Annotator) -> None:
    data = annotator.data
    with st.container(border=True):
        st.markdown("An audit freezes one method's labels and checks them on fresh random items.")
        with st.container(horizontal=True):
            method = st.selectbox("Labels to audit", list(METHODS), key="audit-method", width=220)
            try:
                result, expected = _fitted(data, method)
            except InputError as error:
                refusal(error)
                return
            goal = _goal(method, expected)
        _offer(annotator, result, *goal)
    if data.annotation.audits:
        _earlier(data)


def _fitted(data: Dataset, method: str) -> tuple[Result, float | None]:
    with state.progress("Fitting the labels") as report:
        result = state.cached(
            ("fit", method), lambda: fit(data, method, confidence=state.confidence(), progress=report)
        )
        found = state.cached(("audit estimate", method), lambda: estimate(result, GOLD, report))
    return result, None if found is None else 1 - found.accuracy


def _goal(method: str, expected: float | None) -> tuple[float, float]:
    """The expected error and the target."""
    origin = "Cross-validated on the gold." if expected is not None else "A guess, as there is too little gold."
    start, suffix = 100 * (_GUESS if expected is None else expected), f"{state.dataset_id()}-{method}"
    error = st.number_input(
        "Expected error (%)", 0.0, 100.0, round(start, 1), 1.0, "%.1f", f"audit-error-{suffix}", origin, width=180
    )
    aim = round(100 * modest_target(state.dataset(), start / 100, state.confidence()), 1)
    target = st.number_input("Target (%)", 0.1, 100.0, aim, 1.0, "%.1f", f"audit-target-{suffix}", width=180)
    return error / 100, target / 100


def _offer(annotator: Annotator, result: Result, error: float, target: float) -> None:
    data = annotator.data
    most = int(np.count_nonzero(data.origin != Origin.IMPORTED))
    if not (data.gold < 0).any():
        st.info("Every item has gold, so there is nothing to audit.")
        return
    needed = labels_needed(data, error, target, state.confidence())
    if needed is None or target <= error:
        st.markdown(f"No audit is likely to certify {percent(target)} for labels that are {percent(error)} wrong.")
    else:
        st.markdown(f"Certifying {percent(target)} is likely to take **{counted(needed, 'label')}**.")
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
    st.caption(
        f"Without it these labels are certified at {percent(result.bound.certified)}. An audit can't be taken back, "
        "and each one makes the next a little wider."
    )


def show_open(annotator: Annotator) -> bool:
    """The open audit's controls. Returns whether to go on past its planned size."""
    data = annotator.data
    audit = data.annotation.audits[-1]
    reached = len(audit.draws) >= audit.planned
    lead = "The audit has reached its planned size." if reached else f"Auditing the labels of {literal(audit.method)}."
    st.caption(f"{lead} Its answers enter no fit until you close it. What it has certified stays true.")
    with st.container(horizontal=True, vertical_alignment="center"):
        _download(annotator, len(data.annotation.audits), "Download the audited labels")
        if st.button("Close the audit", type="primary" if reached else "secondary"):
            annotator.close_audit()
            st.rerun()
        return reached and st.toggle("Keep going", key=f"audit-on-{len(data.annotation.audits)}")


def _download(annotator: Annotator, number: int, label: str) -> None:
    confidence = state.confidence()

    def content() -> bytes:
        data = annotator.data
        result = audited_result(data, data.annotation.audits[number - 1], confidence)
        return table_bytes(result.to_frame()[["id", "label", "from"]], "csv")

    name = f"{annotator.dataset_id}-audit-{number}.csv"
    st.download_button(label, content, name, MEDIA_TYPES["csv"], on_click="ignore", icon=":material/download:")


def _earlier(data: Dataset) -> None:
    rows = state.cached("audits", lambda: [_summary(data, audit) for audit in data.annotation.audits])
    frame = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="Audit"))
    table(frame, "audits", "Earlier audits", percent=("Error found", "Certified error"), placeholder="no data")
    with st.container(horizontal=True):
        for number in frame.index[-4:]:
            _download(Annotator(state.workspace(), state.dataset_id()), number, f"Labels of audit {number}")


def _summary(data: Dataset, audit: Audit) -> dict[str, object]:
    standing = audit_standing(data, audit, state.confidence())
    sizes = {"Labels": audit.method, "Drawn": len(audit.draws), "Planned": audit.planned}
    return {**sizes, "Error found": standing.error, "Certified error": standing.bound.certified}
