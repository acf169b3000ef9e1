"""The Label tab: a choice of queue, the items to label, and the error beside them."""

import numpy as np
import streamlit as st

from wsui.certificates.evidence import testing_gold
from wsui.data.dataset import Dataset
from wsui.methods.targeting import targeting_advice
from wsui.ui import state
from wsui.ui.annotate import audit, error_panel
from wsui.ui.annotate.keyboard import show_screen
from wsui.ui.annotate.refits import TARGETS, Refitter, refitter_for
from wsui.ui.annotate.screen import GRID, ItemSupply, Screen, from_list
from wsui.ui.text import sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import AUDIT, RANDOM, TARGETED

QUEUES = {
    RANDOM: "Improves both the labels and the certificate.",
    TARGETED: "Improves the labels most, but certifies nothing.",
    AUDIT: "Checks frozen labels: the tightest certificate.",
}
COLUMNS = (1.4, 1)
_ENOUGH_RANDOM = 30


def show(annotator: Annotator) -> None:
    data = annotator.data
    recommended, reason = state.cached("recommended queue", lambda: _recommendation(data))
    choice = _choose(annotator, recommended)
    if choice == AUDIT and annotator.audit is None:
        audit.show_planning(annotator)
        return
    queue = annotator.resolve(choice)
    left, right = st.columns(COLUMNS, gap="medium")
    with left:
        place = st.container()
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            size, votes = grid_size(data), _votes_toggle(data)
            skipped = st.session_state.get(error_panel.SKIPPED) == queue and len(annotator.skipped(queue)) > 0
            if skipped:
                st.button("Back to the queue", on_click=st.session_state.pop, args=(error_panel.SKIPPED,))
            else:
                st.session_state.pop(error_panel.SKIPPED, None)
        past_plan = choice == AUDIT and audit.show_open(annotator)
        if choice != AUDIT:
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


def grid_size(data: Dataset) -> int:
    """How many items to show at once."""
    meaning = "Click images, or shift-click a run of them, and press a class's key to label them all."
    return GRID if data.has_images and st.toggle("Grid", key="annotate-grid", help=meaning) else 1


def _votes_toggle(data: Dataset) -> bool:
    meaning = "Hidden so that they don't sway you. An answer that you change after seeing them counts as an error."
    return bool(data.sources) and st.toggle("Show the votes", key="annotate-votes", help=meaning)


def _recommendation(data: Dataset) -> tuple[str, str]:
    if len(testing_gold(data)) < _ENOUGH_RANDOM:
        return RANDOM, f"An estimate takes random gold that is newer than the sources. Label {_ENOUGH_RANDOM} or more."
    targeted, reason = targeting_advice(data)
    return TARGETED if targeted else RANDOM, reason


def _choose(annotator: Annotator, recommended: str) -> str:
    """The choice outlasts new gold and other pages; only the first visit follows the recommendation."""
    key = f"annotate-queue-{annotator.dataset_id}"
    st.session_state.setdefault(key, AUDIT if annotator.audit else recommended)
    return st.radio(
        "Queue",
        list(QUEUES),
        format_func=str.capitalize,
        captions=list(QUEUES.values()),
        horizontal=True,
        key=key,
        label_visibility="collapsed",
        persist_state="session",
    )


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
