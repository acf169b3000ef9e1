"""What surrounds every page: the sidebar's choice of dataset, gold budget and confidence, errors, and the footer."""

from pathlib import Path
from threading import Lock

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.demos import demo
from wsui.errors import InputError, counted
from wsui.ui import navigation, state
from wsui.ui.data import pending
from wsui.ui.text import refusal
from wsui.workspace import Workspace

BUDGETS = (0, 10, 25, 50, 75, 100, 150, 200, 300, 400, 600, 1000, 2000, 5000, 10_000, 20_000, 50_000)
CONFIDENCES = (0.8, 0.9, 0.95, 0.99, 0.999)
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 2.4rem 2.5rem 2rem; max-width: 1400px; }
[data-testid="stSidebarHeader"] { margin-bottom: 0; }
[data-testid="stNavSectionHeader"] { margin-top: .1rem; line-height: 1.5; opacity: .7; }
[data-testid="stSidebarNavLink"] { line-height: 1.7; margin-block: 0; }
.st-key-footer { border-top: 1px solid #80858f55; padding: .5rem 0; }
div:has(> .st-key-footer) { position: sticky; bottom: 0; z-index: 100; }
.stApp :has(.st-key-footer) { background-color: inherit; }
</style>"""
_first_visit = Lock()


def show(folder: Path) -> None:
    """Draw the navigation and the sidebar, then run the page in this folder that was asked for."""
    current = navigation.current_page(folder)
    name = current.title.lower()
    st.html(_STYLE)
    try:
        store = state.workspace()
        with st.sidebar:
            _dataset_picker(store)
            if (data := _open_dataset()) is not None:
                _gold_controls(store, data)
    except InputError as error:
        refusal(error)
        return
    if not (name == "subsets" and data is not None and data.sources):  # That page adds its ticks to the URL.
        state.write_url()
    body = st.container()
    if name != navigation.MANUAL:  # Before the page, since nothing can be drawn once a page has stopped.
        navigation.show_footer(name, None if name == "data" and pending.current() else data)
    with body:
        try:
            current.run()
        except InputError as error:
            refusal(error)


def _dataset_picker(store: Workspace) -> None:
    with _first_visit:
        entries = store.datasets()
        if not entries and "open_dataset" not in st.session_state:
            store.add(demo())
            entries = store.datasets()
    names: dict[str, str] = {}
    for entry in entries:
        if not entry.problem:
            twins = sum(other.name == entry.name for other in entries[: entries.index(entry)])
            names[entry.id] = f"{entry.name} ({twins + 1})" if twins else entry.name
    if (linked := st.query_params.get("data")) not in (None, st.session_state.get(state.LINKED)):
        state.open_dataset(linked)  # By a link, or by the browser's Back.
    st.session_state[state.LINKED] = linked
    chosen = st.session_state.get("open_dataset", next(reversed(names), None))
    if chosen is not None and chosen not in names:
        # No other dataset takes its place, or the click that caused this run would be saved into that one.
        st.warning("The dataset of this tab was deleted, is damaged, or is not in this workspace. Choose another.")
        chosen = None
    state.open_dataset(chosen)
    if not names:
        return
    st.session_state["dataset_picker"] = chosen
    st.selectbox(
        "Dataset",
        list(names),
        index=None if chosen is None else 0,
        format_func=names.__getitem__,
        key="dataset_picker",
        on_change=lambda: state.open_dataset(st.session_state["dataset_picker"]),
    )


def _open_dataset() -> Dataset | None:
    try:
        return state.dataset() if state.has_dataset() else None
    except InputError as error:
        refusal(error)
        return None


def _gold_controls(store: Workspace, data: Dataset) -> None:
    st.caption(
        f"{len(data):,} items · {counted(len(data.sources), 'source')}  \n"
        f"{len(data.classes):,} classes · {counted(len(data.gold_items), 'gold label')}"
    )
    _budget_slider(store, state.dataset_id(), data)
    st.select_slider(
        "Confidence",
        CONFIDENCES,
        value=0.95,
        format_func=lambda level: f"{100 * level:g}%",
        key="confidence",
        help="How sure each certified error and each interval is. At 95%, at most 1 in 20 is off by bad luck.",
    )


def _budget_slider(store: Workspace, identifier: str, data: Dataset) -> None:
    """The stored gold keeps its own stop on the slider, so a budget can always be taken back."""
    if data.truth is None:
        return
    stored, known = len(store.stored(identifier).gold_items), int((data.truth >= 0).sum())
    budget, seed = store.gold_budget(identifier) or (stored, 0)
    options = sorted({stored, budget, known // 2, *(size for size in BUDGETS if size < known)})
    if len(options) < 2:
        return

    def reveal() -> None:
        chosen = st.session_state["gold_budget"]
        try:
            store.set_gold_budget(identifier, None if chosen == stored else chosen, seed)
        except InputError as error:
            refusal(error)

    st.session_state["gold_budget"] = budget
    st.select_slider(
        "Gold budget",
        options,
        format_func="{:,}".format,
        key="gold_budget",
        on_change=reveal,
        help="This dataset has hidden truth. This many random items are revealed as gold; the rest only score. "
        f"At {stored:,}, the gold is the one that the dataset was kept with.",
    )
