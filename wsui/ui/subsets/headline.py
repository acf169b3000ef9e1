"""The page's answer: the ticked subset's numbers, what they rest on, and how they compare."""

import pandas as pd
import streamlit as st

from wsui.errors import counted, listed
from wsui.experiments.subsets import Assessment, rivals, side_by_side
from wsui.io.writing import MEDIA_TYPES
from wsui.plots.subsets import MEASURES, bound_trail, subset_comparison
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.subsets.selection import Selection, assessed
from wsui.ui.text import literal, percent, sentence
from wsui.workspace.export import labels_bytes, record_bytes

MEANINGS = {
    "certified": "A guarantee. At the chosen confidence, the share of wrong labels among the items without gold is at "
    "most this. It assumes nothing about the sources, and holds however many subsets you try.",
    "plug_in": "The highest error possible if the measured error rates were exact. They are not, so this is no "
    "guarantee, and after a search the true error is usually higher.",
    "gold_error": "The share of the gold items that this vote gets wrong. It flatters a subset chosen on that gold.",
    "true_error": "Measured on the hidden truth of the items without gold, which no search and no bound sees.",
    "independent_error": "The error if the sources were wrong independently of each other, at their measured rates. "
    "The further the real error lies above it, the more the sources share their mistakes.",
}


def show_numbers(current: Assessment, selection: Selection) -> None:
    """The answer in a sentence, and a card for each number with its change since the last step."""
    st.markdown(_answer(current))
    numbers = selection.trail[-1].numbers
    before = selection.trail[-2].numbers if len(selection.trail) > 1 else {}
    shown = [name for name in MEANINGS if name != "true_error" or current.true_error is not None]
    for name, column in zip(shown, st.columns(len(shown), gap="xsmall"), strict=True):
        change = 100 * (numbers[name] - before.get(name, float("nan")))
        column.metric(
            MEASURES[name].removeprefix("Error ").capitalize() if name == "true_error" else MEASURES[name],
            _value(current, name, numbers[name]),
            delta=f"{change:+.1f} points" if abs(change) >= 0.05 else None,
            delta_color="inverse",
            help=MEANINGS[name],
            border=True,
            height=112,
        )


def show_explanations(current: Assessment, selection: Selection) -> None:
    """What the two bounds rest on or why they say nothing, and which sources were flipped."""
    worst = current.worst_case
    st.caption(f"**Ticked.** {sentence(listed(current.sources, most=7))}. {sentence(' '.join(selection.notes))}")
    if current.bound.withdrawn:
        st.warning(sentence(current.bound.withdrawn), icon=":material/warning:")
    if not current.bound.beats_guessing:
        st.warning(sentence(current.bound.reason), icon=":material/warning:")
        state.page_link("annotate", "Add gold on the Annotate page")
    else:
        st.caption(
            f"**Certificate.** {sentence(current.bound.reason)}", help=sentence(current.bound.derivation) or None
        )
    program = f"From the {worst.kind} program, if the measured error rates were exact."
    opening = program if worst.value is not None else f"The {worst.kind} program is infeasible." * worst.infeasible
    if worst.value is not None and worst.value < (current.gold_error or 0) - 0.005:
        opening += " They are not: the vote already does worse than this on the gold."
    st.caption(f"**Plug-in worst case.** {opening} {sentence(worst.remark)}")
    if current.flipped:
        names = sentence(listed(current.flipped, most=8))
        st.caption(f"**Flipped.** Wrong on most of the gold, so counted as voting the other way: {names}.")


def show_charts(current: Assessment, selection: Selection) -> None:
    """The subset against the best single source and the vote of all, and the trail."""
    data = current.data
    if current.gold_error is None and current.true_error is None:
        return
    others = {name: assessed(data, subset) for name, subset in state.cached("rivals", lambda: rivals(data)).items()}
    floor = state.cached(("floor", current.subset, current.worst_case.kind), current.floor)
    table = side_by_side({"Ticked sources": current, **others})
    table["floor"] = pd.Series({"Ticked sources": floor}, dtype=float)
    chart(subset_comparison(table), "subset-comparison")
    st.caption(" ".join(_comparison_notes(current, others.get("Best single source"), floor)))
    if len(selection.trail) < 2:
        st.caption("Tick a source or move a slider, and the trail of the bounds appears here.")
        return
    trail = pd.DataFrame([step.numbers for step in selection.trail], index=[step.change for step in selection.trail])
    chart(bound_trail(trail), "subset-trail")


def download_button(current: Assessment | None) -> None:
    """The ticked subset's labels and certificate. A file is made only on a click."""
    st.download_button(
        "Download labels",
        (lambda: labels_bytes(current.result(), "csv")) if current else b"",
        "subset-labels.csv",
        MEDIA_TYPES["csv"],
        icon=":material/download:",
        on_click="ignore",
        disabled=current is None,
        help="A CSV file with the ticked sources' label for every item. Gold items keep their gold label.",
    )
    st.download_button(
        "Certificate",
        (lambda: record_bytes(current.result())) if current else b"",
        "subset-labels.record.json",
        "application/json",
        on_click="ignore",
        disabled=current is None,
        help="To keep beside the labels.",
    )


def _answer(current: Assessment) -> str:
    bound, size = current.bound, len(current.sources)
    subject = f"the vote of these {size:,} sources" if size > 1 else f"the source “{literal(current.sources[0])}”"
    unlabeled = len(current.data) - len(current.data.gold_items)
    if not unlabeled:
        return "Every item has gold, so no label is left to be wrong. The numbers below describe the vote itself."
    if bound.certified >= 1:
        answer = f"**Nothing can be certified** for {subject}."
    else:
        answer = (
            f"With {100 * bound.confidence:g}% confidence, {subject} is wrong on **at most {bound.certified:.1%}** "
            f"of the {counted(unlabeled, 'item')} without gold."
        )
    if current.accuracy is None:
        return answer
    estimate, low, high = current.accuracy
    basis = "on the gold, which flatters a chosen subset" if current.true_error is None else "on hidden truth"
    return f"{answer}  \nIts estimated accuracy is {estimate:.1%} ({low:.1%} to {high:.1%}) {basis}."


def _value(current: Assessment, name: str, number: float) -> str:
    if name == "certified" and number >= 1:
        return "not certified"
    if not len(current.data.gold_items):
        return percent(number, "no gold")
    return percent(number, "infeasible" if current.worst_case.infeasible else "no value")


def _comparison_notes(current: Assessment, single: Assessment | None, floor: float | None) -> list[str]:
    notes = []
    if single is not None:
        notes.append(f"The best single source on the gold is “{literal(single.sources[0])}”.")
        more_accurate = current.accuracy and single.accuracy and current.accuracy[0] > single.accuracy[0]
        if more_accurate and single.bound.certified < current.bound.certified:
            notes.append(
                "It has the better certificate although your subset looks more accurate. That is common with little "
                "gold, because a choice among many subsets takes more gold to vouch for."
            )
    if floor is not None:
        notes.append(
            f"The minimax floor, {floor:.1%}, is the lowest plug-in worst case that any way of combining the ticked "
            "sources can have."
        )
    return notes
