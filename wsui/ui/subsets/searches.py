"""The searches for a subset: their buttons, their paths and their picks."""

from functools import partial

import pandas as pd
import streamlit as st

from wsui.certificates.fitting import fit
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.experiments.estimate import TRUTH, estimate, scored_items
from wsui.experiments.subsets import Assessment
from wsui.methods.pgmv import search_obstacle
from wsui.methods.table import LABEL_MODELS, title
from wsui.plots.subsets import search_paths, search_picks
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.subsets.selection import Selection, assessed, ids_of
from wsui.ui.subsets.tables import show_subsets
from wsui.ui.text import sentence

SEARCHES = {name: method for name, method in LABEL_MODELS.items() if method.aim}
TAB = "Searches"
NEEDS = "A search needs gold labels, and two classes or more."


def obstacle(data: Dataset, method: str) -> str | None:
    """Why a search cannot run on this dataset, if that is so."""
    if not len(data.for_fit().gold_items) or len(data.classes) < 2:
        return NEEDS
    if SEARCHES[method].program == "pairwise" and (reason := search_obstacle(data)):
        return f"This search does not apply: {reason}."
    return None


def show_buttons(data: Dataset, selection: Selection) -> None:
    """A click asks for a search, which ``run_pending`` then runs."""

    def ask(method: str) -> None:
        selection.pending, st.session_state["subset-tab"] = method, TAB

    for method in SEARCHES:
        reason = obstacle(data, method)
        st.button(
            title(method),
            key=f"search-{method}",
            icon=":material/search:",
            help=sentence(reason) if reason else SEARCHES[method].summary,
            disabled=reason is not None,
            on_click=ask,
            args=(method,),
        )


def opening_search(data: Dataset, selection: Selection) -> str | None:
    """On a first visit, tick all the sources and give the search for the lowest certified error, to run next."""
    if selection.ids is not None:
        return None
    selection.tick(data.source_ids, "All sources")
    name = next(name for name, search in SEARCHES.items() if search.aim == "certified")
    return None if obstacle(data, name) else name


def run_pending(data: Dataset, selection: Selection) -> None:
    """Run the search that was asked for, if any."""
    method, selection.pending = selection.pending, None
    if method is not None:
        run(data, selection, method)


def run(data: Dataset, selection: Selection, method: str) -> None:
    """Tick the pick of a search."""
    result = _searched(data, method)
    selection.tick(ids_of(data, result.sources), title(method), result.notes)
    insists = SEARCHES[method].program == "distribution" and not search_obstacle(data)
    selection.kind = "distribution" if insists else None
    selection.searches = [name for name in SEARCHES if name in (method, *selection.searches)]


def show(data: Dataset, selection: Selection) -> None:
    """Compare the searches that have been run, at the present gold."""
    usable = [method for method in SEARCHES if not obstacle(data, method)]
    with st.container(gap=None):
        results = {method: _searched(data, method) for method in selection.searches if method in usable}
        if len(results) < len(usable):
            run_all = partial(setattr, selection, "searches", usable)
            st.button("Run all searches", on_click=run_all, help="Compares their picks, and leaves your ticks alone.")
    if not results:
        st.info("Run a search to see its path and compare its pick." if usable else NEEDS)
        return
    picks = {title(name): assessed(data, one.sources, one.model.program) for name, one in results.items()}
    st.markdown(_verdict(picks))
    left, right = st.columns(2)
    with left:
        chart(search_paths(results), "search-paths")
    with right:
        chart(search_picks(results), "search-picks")
    show_subsets(picks, "search-table", "The picks compared", _cross_validated(data, results))
    for note in dict.fromkeys(note for result in results.values() for note in result.notes):
        st.caption(sentence(note))


def _verdict(picks: dict[str, Assessment]) -> str:
    safest = min(picks, key=lambda method: picks[method].bound.certified)
    certified = f"{picks[safest].bound.certified:.1%}"
    if len(picks) == 1:
        size = counted(len(picks[safest].sources), "source")
        return f"**{safest}** picked {size}, with a certified error of {certified}."
    accuracy = {method: pick.accuracy[0] if pick.accuracy else 0 for method, pick in picks.items()}
    best = max(accuracy, key=accuracy.__getitem__)
    verdict = f"The pick of **{safest}** has the lowest certified error, {certified}."
    if accuracy[best] > accuracy[safest]:
        verdict += f" That of **{best}** looks more accurate, but there is too little gold to certify that."
    return verdict


def _searched(data: Dataset, method: str) -> Result:
    def search() -> Result:
        with state.progress(f"Searching with {title(method)}") as report:
            return fit(data, method, confidence=state.confidence(), progress=report)

    return state.cached(("fit", method), search)


def _cross_validated(data: Dataset, results: dict[str, Result]) -> pd.DataFrame | None:
    """Without hidden truth, and on request: accuracies that the search on the gold does not flatter."""
    bases = scored_items(data)
    note = "A subset looks too good on the gold that chose it. This repeats each search five times."
    if not bases or TRUTH in bases or not st.toggle("Cross-validate the accuracy", help=note):
        return None
    rows = {}
    for method, result in results.items():

        def held_out(result: Result = result) -> tuple[float, ...]:
            with state.progress(f"Cross-validating {title(result.method)}") as report:
                found = estimate(result, progress=report)
            return (found.accuracy, *found.interval) if found else (float("nan"),) * 3

        rows[title(method)] = state.cached(("cross-validated search", method), held_out)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["accuracy", "accuracy_low", "accuracy_high"])
