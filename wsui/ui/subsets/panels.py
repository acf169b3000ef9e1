"""The slower panels: what one more change would do, and where the adversary wins."""

import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.experiments.subsets import Assessment, effects
from wsui.plots.subsets import MOST_COLUMNS, MOST_PATTERNS, adversary_patterns, source_effects
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.subsets.selection import Selection
from wsui.ui.subsets.tables import show_numbers
from wsui.ui.text import literal, sentence


def show_effects(current: Assessment, selection: Selection) -> None:
    """Every subset that is one tick away."""
    with st.container(), state.progress("Trying each source") as report:
        found = state.cached(
            ("effects", current.subset, selection.kind), lambda: effects(current, selection.kind, report)
        )
    if found.empty:
        st.info("This is the only source, so there is none to add or drop.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        _best_change(current.data, found, selection)
    chart(source_effects(found), "source-effects")
    numbers = found.set_axis(pd.Index(found["action"].str.title() + " " + found.index, name="Change"))
    show_numbers(current.data, numbers, "effects-table", "The subset after each change", after={})
    untried = len(current.data.sources) - len(found) - (len(current.sources) == 1)
    st.caption(
        "A plug-in worst case has no value where the program is infeasible. A vote of an even size can tie, so adding "
        "two sources often helps where adding one does not."
        + (f" {counted(untried, 'source')} with less promise went untried." if untried else "")
    )


def _best_change(data: Dataset, found: pd.DataFrame, selection: Selection) -> None:
    source, best = str(found.index[0]), found.iloc[0]
    if best["certified_change"] > -0.0005:
        st.markdown("No single change lowers the certified error.")
        return
    adding = best["action"] == "add"
    doing = "Adding" if adding else "Dropping"
    st.markdown(f"{doing} “{literal(source)}” lowers the certified error most, to **{best['certified']:.1%}**.")
    label = f"{best['action'].title()} it"
    st.button(label, key=f"{label}-{source}", on_click=selection.toggle, args=(data, source, adding), size="small")


def show_adversary(current: Assessment) -> None:
    """The labeling behind the plug-in worst case."""
    worst = current.worst_case
    if worst.errors is None:
        st.info(f"There is no adversary to show. {sentence(worst.remark)}")
        return
    wrong = worst.errors.wrong
    if not len(wrong):
        st.info("If the measured error rates were exact, no labeling could make this vote wrong on any item.")
        return
    st.markdown(
        "The adversary chooses the true labels that are worst for this vote, keeping to the measured error rates. "
        f"It makes **{worst.value:.1%}** of the items wrong, on {counted(len(wrong), 'vote pattern')}."
    )
    chart(adversary_patterns(current), "adversary-patterns")
    notes = [
        "A row is one way for the sources to be right and wrong on an item. The distribution program shows real votes."
        if worst.kind == "pairwise"
        else "A row is a pattern of votes, after any flips. A dash abstains."
    ]
    if len(wrong) > MOST_PATTERNS:
        notes.append(f"The other {len(wrong) - MOST_PATTERNS:,} patterns add {wrong[MOST_PATTERNS:].sum():.1%}.")
    if len(current.sources) > MOST_COLUMNS:
        notes.append(f"Only the first {MOST_COLUMNS} sources are drawn.")
    st.caption(" ".join([*notes, "Other labelings may be just as bad."]))
