"""The tab of labels that are probably wrong, to correct by keyboard; and the warning where Auto overrules the vote."""

import numpy as np
import streamlit as st

from wsui.certificates.result import Result
from wsui.errors import InputError, counted
from wsui.methods.auto import AutoModel
from wsui.methods.auto.notes import SETTLING_LABELS
from wsui.methods.issues import LEAST_GOLD, Doubts, doubts
from wsui.methods.table import DEFAULT_METHOD
from wsui.plots.issues import confused_classes
from wsui.ui import state
from wsui.ui.annotate import error_panel
from wsui.ui.annotate.keyboard import show_screen
from wsui.ui.annotate.options import COLUMNS
from wsui.ui.annotate.refits import refitter_for
from wsui.ui.annotate.screen import Screen, from_list
from wsui.ui.chart import chart, table
from wsui.ui.labels.selection import Candidate, Selection
from wsui.ui.text import percent, refusal
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import REVIEW, TARGETED

TAB = "Doubtful labels"
_ORDER, _WORST, _RANDOM, _GOLD = "doubtful-order", "Worst first", "In random order", "Gold"
_EFFECTS = {
    TARGETED: "Each answer is saved as gold that improves the labels, but certifies nothing.",
    REVIEW: "A random gold label that you change counts as an error in the certificate.",
}
_HEADINGS = {
    "given": "Given",
    "given_by": "Given by",
    "suggested": "Suggested",
    "p_wrong": "Chance that it is wrong",
    "p_suggested": "Chance of the suggestion",
}


def warn_of_dispute(result: Result) -> None:
    """Where the labels overrule the vote widely, offer the items that would show which is right."""
    if not isinstance(result.model, AutoModel) or not result.model.disputed:
        return
    given = "majority vote" if len(result.data.sources) > 1 else "given labels"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(
            f"These labels overrule the {given} on {result.model.disputed:.0%} of the items. Check about "
            f"{2 * SETTLING_LABELS} of those by hand, to see which is right.",
            icon=":material/balance:",
        )
        st.button("Check them", on_click=st.session_state.update, args=({"view": TAB, _ORDER: _RANDOM},))


def show(chosen: Selection) -> None:
    """Auto judges the labels, whichever label model is chosen."""
    try:
        with state.progress("Checking the labels") as report:
            result = chosen.fits.result(Candidate(DEFAULT_METHOD), report)
            found = state.cached(("doubts", result.data.fingerprint), lambda: doubts(result.data, result.model.proba))
    except InputError as error:
        refusal(error)
        return
    if not len(found.items) or not _has_judge(result):
        st.info(
            "Nothing here can check these labels. That takes a second source, some gold, or content that tells the "
            "classes apart, such as the embeddings of texts or images."
        )
        state.page_link("rules", "Add a source or embeddings on the Rules page")
        return
    st.markdown(_summary(found), help="A given label is an item's gold, or else the class with the most votes.")
    if not len(order := found.worst_first()):
        return
    _keyboard(found, order)
    issues = found.to_frame()
    chart(confused_classes(issues), "confused-classes")
    if result.data.texts is not None:
        issues["Text"] = result.data.texts[issues.index]
    chances = (_HEADINGS["p_wrong"], _HEADINGS["p_suggested"])
    table(issues.rename(columns=_HEADINGS), "doubtful", "All the doubtful labels", percent=chances, hide_index=True)
    st.caption("In Python, `wsui.label_issues(data)` gives this table.")


def _has_judge(result: Result) -> bool:
    data = result.data
    if data.votes.contested.any() or (isinstance(result.model, AutoModel) and result.model.noise):
        return True
    return len(data.gold_items) >= LEAST_GOLD and bool(data.sources or getattr(result.model, "projections", ()))


def _summary(found: Doubts) -> str:
    doubted = len(found.worst_first())
    estimate = (
        f"An estimated **{found.wrong.sum():,.0f} of the {counted(len(found.items), 'given label')}** are wrong "
        f"({percent(found.wrong.mean())})."
    )
    if not doubted:
        return f"{estimate} None is more likely wrong than right."
    are = "is" if doubted == 1 else "are"
    return f"{estimate} Below {are} the {counted(doubted, 'label')} more likely wrong than right."


def _keyboard(found: Doubts, order: np.ndarray) -> None:
    """Gold is reviewed, so that a random sample stays one. The other items get targeted gold."""
    data, items = found.data, found.items[order]
    of_votes, of_gold = items[data.gold[items] < 0], items[data.gold[items] >= 0]
    lists = {_WORST: of_votes, _RANDOM: np.random.default_rng(0).permutation(of_votes), _GOLD: of_gold}
    choices = [name for name, listed in lists.items() if len(listed)]
    if st.session_state.get(_ORDER) not in choices:
        st.session_state[_ORDER] = choices[0]
    meaning = "The worst are the quickest to correct. A random order shows fairly whether the suggestions are right."
    which = choices[0]
    if len(choices) > 1:
        which = st.segmented_control("Show", choices, required=True, key=_ORDER, help=meaning) or which
    queue = REVIEW if which == _GOLD else TARGETED

    def suggest(item: int) -> tuple[int, str]:
        place = np.searchsorted(found.items, item)
        given, label = data.classes[found.given[place]], int(found.suggested[place])
        return label, f"Given: {given}. Suggested: {data.classes[label]} ({min(found.proba[place, label], 0.99):.0%})."

    def make() -> Screen:
        annotator = Annotator(state.workspace(), state.dataset_id(), votes_seen=True)
        with annotator.held() as now:
            waiting = lists[which][~np.isin(lists[which], now.history.reviewed())]
        return Screen(annotator, queue, from_list(waiting), show_votes=len(data.sources) > 1, suggest=suggest)

    left, right = st.columns(COLUMNS, gap="medium")
    with left:
        screen = show_screen((TAB, which), make, refitter_for(queue))
        st.caption(f"Press Enter to accept the suggestion, or the key of the right class. {_EFFECTS[queue]}")
    with right:
        error_panel.show(screen.annotator, queue)
