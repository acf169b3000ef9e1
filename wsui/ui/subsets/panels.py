"""The slower panels: how the subset compares, what one more change would do, and where the adversary wins."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.experiments.subsets import Assessment, effects, rivals, side_by_side
from wsui.plots.subsets import MOST_COLUMNS, MOST_PATTERNS, adversary_patterns, source_effects, subset_comparison
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.subsets.headline import named
from wsui.ui.subsets.selection import Selection, assessed
from wsui.ui.subsets.tables import show_numbers
from wsui.ui.text import literal, sentence


def show_comparison(current: Assessment) -> None:
    """The subset against the best single source and the vote of all."""
    data = current.data
    if current.gold_error is None and current.true_error is None:
        st.info("Comparing subsets takes gold labels.")
        return
    with st.spinner("Comparing"):
        others = {name: assessed(data, one) for name, one in state.cached("rivals", lambda: rivals(data)).items()}
        floor = state.cached(("floor", current.subset, current.worst_case.kind), current.floor)
    table = side_by_side({"Ticked sources": current, **others})
    table["floor"] = pd.Series({"Ticked sources": floor}, dtype=float)
    chart(subset_comparison(table), "subset-comparison")
    st.caption(" ".join(_comparison_notes(current, others.get("Best single source"), floor)))


def _comparison_notes(current: Assessment, single: Assessment | None, floor: float | None) -> Iterator[str]:
    if single is not None:
        yield f"The best single source on the gold is {named(single)}."
        more_accurate = current.accuracy and single.accuracy and current.accuracy[0] > single.accuracy[0]
        if more_accurate and single.bound.certified < current.bound.certified:
            yield (
                "It has the better certificate although your subset looks more accurate. That is common with little "
                "gold: among so many subsets, one can look good by luck."
            )
    yield "“If independent” is the error that the vote would have if the sources shared no mistakes."
    if floor is not None:
        yield (
            f"The minimax floor, {floor:.1%}, is the lowest plug-in worst case that any way of combining the ticked "
            "sources can have."
        )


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
        "A vote of an even size can tie, so adding two sources often helps where adding one does not."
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
