"""The Label tab: labeling to a target or, folded away, a queue with the error beside its items."""

import numpy as np
import streamlit as st

from wsui.certificates.evidence import testing_gold
from wsui.data.dataset import Dataset
from wsui.methods.targeting import targeting_advice
from wsui.ui import state
from wsui.ui.annotate import audit, error_panel, options, target
from wsui.ui.annotate.keyboard import show_screen
from wsui.ui.annotate.refits import TARGETS, Refitter, refitter_for
from wsui.ui.annotate.screen import ItemSupply, Screen, from_list
from wsui.ui.text import sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.entry import SETTINGS
from wsui.workspace.history import AUDIT, RANDOM, TARGETED, TO_TARGET

QUEUES = {
    TO_TARGET: "wsui picks, until your error is certified.",
    RANDOM: "Improves labels and certificate.",
    TARGETED: "Improves labels, certifies nothing.",
    AUDIT: "Checks the labels as they are.",
}
_CHOICE = "annotate queue"
_ENOUGH_RANDOM = 30


def show(annotator: Annotator) -> None:
    work = st.container()
    choice = _choose(annotator)
    with work:
        if choice == TO_TARGET:
            target.show(annotator)
        elif choice == AUDIT and annotator.audit is None:
            audit.show_planning(annotator)
        else:
            _show_queue(annotator, choice)


def _show_queue(annotator: Annotator, choice: str) -> None:
    queue = annotator.resolve(choice)
    left, right = st.columns(options.COLUMNS, gap="medium")
    with left:
        place = st.container()
        size, votes, skipped = options.show(annotator, queue)
        past_plan = choice == AUDIT and audit.show_open(annotator)
        if choice != AUDIT:
            recommended, reason = state.cached("recommended queue", lambda: _recommendation(annotator.data))
            st.caption(f"Recommended queue: **{recommended}**. {sentence(reason)}")
        refitter = refitter_for(queue)

        def make() -> Screen:
            own = Annotator(annotator.workspace, annotator.dataset_id, votes_seen=votes)
            supply = from_list(own.skipped(queue)) if skipped else _supply(own, queue, past_plan, refitter)
            return Screen(own, queue, supply, size, votes)

        with place:
            screen = show_screen((queue, size, votes, skipped, past_plan), make, refitter)
    with right:
        error_panel.show(screen.annotator, queue)


def _recommendation(data: Dataset) -> tuple[str, str]:
    if len(testing_gold(data)) < _ENOUGH_RANDOM:
        return RANDOM, f"An estimate takes random gold that is newer than the sources. Label {_ENOUGH_RANDOM} or more."
    targeted, reason = targeting_advice(data)
    return TARGETED if targeted else RANDOM, reason


def _choose(annotator: Annotator) -> str:
    """The choice is kept with the dataset, to outlast a reload. An audit that was started since comes first."""
    settings = annotator.workspace.records(annotator.dataset_id, SETTINGS)
    audits = len(annotator.data.annotation.audits)
    kept, key = settings.get(_CHOICE) or {}, f"annotate-queue-{annotator.dataset_id}-{audits}"
    first = AUDIT if annotator.audit and kept.get("audits") != audits else kept.get("queue")
    first = first if first in QUEUES else TO_TARGET
    with st.expander("Choose the items another way", expanded=st.session_state.setdefault(key, first) != TO_TARGET):
        return st.radio(
            "Queue",
            list(QUEUES),
            format_func=queue_title,
            captions=list(QUEUES.values()),
            horizontal=True,
            key=key,
            on_change=lambda: settings.save(_CHOICE, {"queue": st.session_state[key], "audits": audits}),
            label_visibility="collapsed",
        )


def queue_title(queue: str) -> str:
    return "To a target" if queue == TO_TARGET else queue.capitalize()


def _supply(annotator: Annotator, queue: str, past_plan: bool, refitter: Refitter) -> ItemSupply:
    def in_order(count: int, done: set[int]) -> np.ndarray:
        return annotator.upcoming(queue, count, past_plan)

    def from_last_refit(count: int, done: set[int]) -> np.ndarray:
        with annotator.held() as now:
            items = now.waiting(queue, refitter.targets)
        if not done or len(items) < count:
            items = refitter.targets = annotator.upcoming(queue, TARGETS)
        return items[:count]

    return from_last_refit if queue == TARGETED else in_order
