"""The four searches: their buttons, their paths and their picks."""

from functools import partial

import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.experiments.estimate import TRUTH, estimate, scored_items
from wsui.methods.fitting import fit
from wsui.methods.pgmv import search_obstacle
from wsui.methods.result import Result
from wsui.methods.table import METHODS
from wsui.plots.subsets import search_paths, search_picks
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.subsets.choice import Choice, assessed
from wsui.ui.subsets.tables import show_subsets
from wsui.ui.text import sentence

SEARCHES = ("pgmv", "pgmv-p", "pgmv-d", "pgmv-certified")
TAB = "Searches"


def obstacle(data: Dataset, method: str) -> str | None:
    """Why a search cannot run on this dataset, if that is so."""
    if not len(data.for_fit().gold_items):
        return "A search needs gold labels."
    if method == "pgmv-p" and (reason := search_obstacle(data)):
        return f"This search does not apply: {reason}. Use pgmv-d."
    return None


def show_buttons(data: Dataset, choice: Choice) -> None:
    """A click asks for a search, which ``run_pending`` then runs."""

    def ask(method: str) -> None:
        choice.pending, st.session_state["subset-tab"] = method, TAB

    for method in SEARCHES:
        reason = obstacle(data, method)
        st.button(
            method,
            key=f"search-{method}",
            icon=":material/search:",
            help=sentence(reason) if reason else METHODS[method].summary,
            disabled=reason is not None,
            on_click=ask,
            args=(method,),
        )


def run_pending(data: Dataset, choice: Choice) -> None:
    """Tick the pick of the search that was asked for. The page opens on that of pgmv-p, or else of pgmv-d."""
    method, choice.pending = choice.pending, None
    if choice.names is None:
        method = next((name for name in ("pgmv-p", "pgmv-d") if not obstacle(data, name)), None)
        if method is None:
            choice.tick(data.sources, "all")
    if method is not None:
        choice.tick(_searched(data, method).sources, method)
        choice.kind = "distribution" if method == "pgmv-d" and not search_obstacle(data) else None
        choice.searches = [name for name in SEARCHES if name in (method, *choice.searches)]


def show(data: Dataset, choice: Choice) -> None:
    """Compare the searches that have been run, at the present gold."""
    usable = [method for method in SEARCHES if not obstacle(data, method)]
    with st.container(gap=None):
        results = {method: _searched(data, method) for method in choice.searches if method in usable}
        if len(results) < len(usable):
            run_all = partial(setattr, choice, "searches", usable)
            st.button("Run all searches", on_click=run_all, help="Compares their picks, and leaves your ticks alone.")
    if not results:
        st.info("Run a search to see its path and compare its pick." if usable else "A search needs gold labels.")
        return
    picks = {name: assessed(data, one.sources, one.model.details.get("kind")) for name, one in results.items()}
    best = min(picks, key=lambda method: picks[method].bound.certified)
    st.markdown(
        f"The pick of **{best}** has the lowest certified error, {picks[best].bound.certified:.1%}. "
        "With little gold the best certificate often belongs to a small subset although a larger one is more accurate."
    )
    left, right = st.columns(2)
    with left:
        chart(search_paths(results), "search-paths")
    with right:
        chart(search_picks(results), "search-picks")
    show_subsets(picks, "search-table", "The picks compared", _cross_validated(data, results))
    for note in dict.fromkeys(note for result in results.values() for note in result.notes):
        st.caption(sentence(note))


def _searched(data: Dataset, method: str) -> Result:
    def search() -> Result:
        with state.progress(f"Searching with {method}") as report:
            return fit(data, method, confidence=state.confidence(), progress=report)

    return state.cached(("fit", method), search)


def _cross_validated(data: Dataset, results: dict[str, Result]) -> pd.DataFrame | None:
    """Without hidden truth, and on request: accuracies that the search on the gold does not flatter."""
    bases = scored_items(data)
    note = "Accuracy on the gold flatters a subset that was chosen on it. This repeats each search five times."
    if not bases or TRUTH in bases or not st.toggle("Cross-validate the accuracy", help=note):
        return None
    rows = {}
    for method, result in results.items():

        def held_out(result: Result = result) -> tuple[float, ...]:
            with state.progress(f"Cross-validating {result.method}") as report:
                found = estimate(result, progress=report)
            return (found.accuracy, *found.interval) if found else (float("nan"),) * 3

        rows[method] = state.cached(("cross-validated search", method), held_out)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["accuracy", "accuracy_low", "accuracy_high"])
