"""The page's answer: the ticked subset's numbers, how they have moved, and what they rest on."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from wsui.errors import counted, listed
from wsui.experiments.subsets import Assessment
from wsui.io.writing import MEDIA_TYPES
from wsui.plots.subsets import MEASURES, bound_trail
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.subsets.selection import Selection
from wsui.ui.text import literal, percent, reason, sentence
from wsui.workspace.export import labels_bytes, record_bytes

MEANINGS = {
    "certified": "A guarantee. At the chosen confidence, the share of wrong labels among the items without gold is at "
    "most this. It assumes nothing about the sources, and holds however many subsets you try.",
    "estimated": "The best guess of the error. It is measured on the hidden truth where the dataset has one. Otherwise "
    "it is measured on the random gold, where a subset that was chosen on that gold looks too good.",
    "plug_in": "What the PGMV searches minimise: the highest error possible if the error rates "
    "measured on the gold were exact. They are not, so after a search the true error is usually higher.",
}
CARD_HEIGHT = 112


def show_numbers(current: Assessment, selection: Selection) -> None:
    """The answer in a sentence, and a card for each number that exists, with its change since the last step."""
    st.markdown(_answer(current))
    numbers = selection.trail[-1].numbers
    before = selection.trail[-2].numbers if len(selection.trail) > 1 else {}
    remarks = {"certified": "a guarantee", "estimated": _interval(current), "plug_in": "no guarantee"}
    for name, column in zip(MEANINGS, st.columns(len(MEANINGS), gap="xsmall"), strict=True):
        if pd.isna(numbers[name]) or (name == "certified" and numbers[name] >= 1):
            continue
        change = 100 * (numbers[name] - before.get(name, float("nan")))
        column.metric(
            f"{MEASURES[name]} :gray[· {remarks[name]}]",
            percent(numbers[name]),
            delta=f"{change:+.1f} points" if abs(change) >= 0.05 else None,
            delta_color="inverse",
            help=MEANINGS[name],
            border=True,
            height=CARD_HEIGHT,
        )


def show_trail(current: Assessment, selection: Selection) -> None:
    """How the bound has moved with each change, and then what the numbers rest on."""
    trail = pd.DataFrame([step.numbers for step in selection.trail], index=[step.change for step in selection.trail])
    if (trail["certified"] < 1).any() or trail["estimated"].notna().any():
        chart(bound_trail(trail), "subset-trail")
    if current.bound.withdrawn:
        st.warning(sentence(current.bound.withdrawn), icon=":material/warning:")
    if not current.bound.beats_guessing:
        st.warning(reason(current.bound), icon=":material/warning:")
        state.page_link("annotate", "Add gold on the Annotate page")
    said = [f"The vote of {sentence(listed(current.sources, most=7))}."]
    if current.flipped:
        names = sentence(listed(current.flipped, most=8))
        said.append(f"Wrong on most of the gold, and so counted as voting the other way: {names}.")
    st.caption(" ".join([*said, reason(current.bound) if current.bound.beats_guessing else ""]))
    with st.expander("How these numbers are computed", type="compact"):
        st.caption("\n\n".join(_derivations(current, selection)))


def _derivations(current: Assessment, selection: Selection) -> Iterator[str]:
    worst = current.worst_case
    if current.bound.derivation:
        yield f"**{MEASURES['certified']}.** {sentence(current.bound.derivation)}"
    opening = "" if worst.value is None else f"From the {worst.kind} program, if the measured error rates were exact."
    if worst.value is not None and worst.value < (current.gold_error or 0) - 0.005:
        opening += " They are not: the vote already does worse than this on the gold."
    yield f"**{MEASURES['plug_in']}.** {opening} {sentence(worst.remark)}"
    if selection.notes:
        yield f"**The search.** {sentence(' '.join(selection.notes))}"


def _interval(current: Assessment) -> str:
    return f"{1 - current.accuracy[2]:.1%} to {1 - current.accuracy[1]:.1%}" if current.accuracy else ""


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


def named(single: Assessment) -> str:
    """A single source in quotes, as Markdown that says whether it is flipped."""
    return f"“{literal(single.sources[0])}”" + " (flipped)" * bool(single.flipped)


def _answer(current: Assessment) -> str:
    bound, size = current.bound, len(current.sources)
    subject = f"the vote of these {size:,} sources" if size > 1 else f"the source {named(current)}"
    unlabeled = len(current.data) - len(current.data.gold_items)
    if not unlabeled:
        return "Every item has gold, so no label is left to be wrong. The numbers below describe the vote itself."
    if bound.certified >= 1:
        return f"**Nothing can be certified** for {subject}."
    return (
        f"With {100 * bound.confidence:g}% confidence, {subject} is wrong on **at most {bound.certified:.1%}** "
        f"of the {counted(unlabeled, 'item')} without gold."
    )
