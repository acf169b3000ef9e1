"""A trained model's labels like any others: measured, certified, audited, and made a source."""

from contextlib import suppress

import numpy as np
import streamlit as st

from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources
from wsui.data.provenance import Origin
from wsui.errors import InputError
from wsui.experiments.estimate import GOLD, estimate
from wsui.experiments.leaderboard import Score, score_of
from wsui.experiments.standing import audited_result
from wsui.experiments.trained import audit_of, new_item_limit
from wsui.jobs import Job, list_jobs, runs
from wsui.methods.table import title
from wsui.sources.model_votes import ModelVotes
from wsui.ui import per_class, state
from wsui.ui.text import percent, sentence
from wsui.workspace.annotator import Annotator

CHOSEN = "apply-model"
"""The key of the Apply page's choice of model."""
AUDIT_SIZE = 100
ON_NEW_ITEMS = " on new items"
"""Ends the name of audited labels whose model was made on another dataset."""
_RUNS_RANKED = 5


def finished_runs() -> list[Job]:
    """Of the open dataset, newest first."""
    return [job for job in list_jobs(state.workspace(), state.dataset_id(), "train") if job.state == "done"]


def _result(data: Dataset, job: Job) -> Result:
    confidence = state.confidence()
    with state.progress("Certifying the model's labels"):
        return state.cached(("run result", job.id), lambda: runs.result_of(job, data, confidence))


def scores(basis: str) -> list[Score]:
    """The leaderboard's rows for the newest runs, as far as they have a label for every item."""
    rows = []
    for job in finished_runs()[:_RUNS_RANKED]:
        with suppress(InputError):
            rows.append(score_of(_result(state.dataset(), job), basis))
    return rows


def next_steps(data: Dataset, job: Job) -> None:
    """What is known of a finished run's labels with the gold so far, and what can be done with them."""
    try:
        result = _result(data, job)
    except InputError as error:
        st.caption(sentence(error))
        result = None
    if result is not None and (words := _known_of(result, runs.summary_of(job))):
        st.markdown(words)
    if result is not None and (found := estimate(result, GOLD)):
        with (fold := st.expander("Each class", key=f"classes-{job.id}", on_change="rerun")):
            if fold.open:
                per_class.show_shares(result, found, job.id)
                per_class.show_accuracy(result, found, f"class-accuracy-{job.id}")
    with st.container(horizontal=True):
        if st.button("Label new items", key=f"apply-{job.id}", icon=":material/rocket_launch:"):
            st.session_state[CHOSEN] = job.id
            st.switch_page(state.page("apply"))
        if result is not None:
            _offer_audit(result, job)
            _offer_source(result, job)


def _known_of(result: Result, summary: runs.RunSummary) -> str:
    found, bound, words = estimate(result, GOLD), result.bound, []
    if found and (summary.accuracy is None or (summary.basis == GOLD and len(found.items) != summary.scored)):
        interval = " to ".join(map(percent, found.interval))
        words.append(
            f"With the gold so far its accuracy is {percent(found.accuracy)} ({interval}), {found.description}."
        )
    if bound.beats_guessing:
        confidence = f"With {100 * bound.confidence:g}% confidence"
        words.append(f"{confidence}, at most {percent(bound.certified)} of its labels of these items are wrong.")
    return " ".join([*words, _limit_sentence(result)]).strip()


def _limit_sentence(result: Result) -> str:
    if (limit := new_item_limit(result)) is None or (audit := audit_of(result)) is None:
        return ""
    words = f"By audit {audit.number}, {sentence(title(audit.method).removesuffix(ON_NEW_ITEMS))} is wrong on at most "
    words += f"**{percent(limit)}** of new items that are drawn like these"
    if audit.method.endswith(ON_NEW_ITEMS):
        return f"{words}, with {100 * result.bound.confidence:g}% confidence."
    return f"{words}, if it does as well on items that it has not learned from. An audit of a new batch tests that."


def show_limit(data: Dataset) -> None:
    """What the latest finished audit of the open dataset says about further items."""
    confidence = state.confidence()
    found = (_limit_sentence(audited_result(data, audit, confidence)) for audit in data.annotation.audits[::-1])
    if words := state.cached("limit for new items", lambda: next(filter(None, found), "")):
        st.markdown(words)


def _offer_audit(result: Result, job: Job) -> None:
    if not (result.data.gold < 0).any():
        return
    most = int(np.count_nonzero(result.data.origin != Origin.IMPORTED))
    with st.popover("Audit its labels", icon=":material/fact_check:", key=f"audit-{job.id}"):
        st.write("Check them on fresh random items. A finished audit replaces the dataset's other certificates.")
        size = st.number_input("Items to audit", 1, most, min(AUDIT_SIZE, most), 10, key=f"audit-size-{job.id}")
        if st.button("Start the audit", key=f"start-audit-{job.id}", type="primary"):
            start_audit(result, size)


def start_audit(result: Result, size: int) -> None:
    """Freeze the labels in the open dataset, and go to where they are checked."""
    Annotator(state.workspace(), state.dataset_id()).start_audit(result, size)
    st.switch_page(state.page("annotate"), query_params={"data": state.dataset_id()})


def _offer_source(result: Result, job: Job) -> None:
    name, data = runs.short_title(job), result.data
    about = "Its labels join the other sources. The gold so far will not test the label models that use them."
    if st.button(
        "Use as a source",
        f"source-{job.id}",
        about,
        icon=":material/add:",
        disabled=name in data.sources + data.left_out,
    ):

        def with_source(now: Dataset) -> Dataset:
            if not (now.ids.equals(data.ids) and now.classes == data.classes):
                raise InputError("The dataset has changed meanwhile. Try again.")
            return add_sources(now, [ModelVotes(name, data.classes, lambda items, progress: result.model.proba)])

        state.workspace().update(state.dataset_id(), with_source)
        st.toast(sentence(f"{name} is now a source."))
        st.rerun()
