"""What every page starts from: the workspace, the open dataset, and results that need not be computed twice."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NoReturn, TypeVar

import streamlit as st
from cachetools import LRUCache

from wsui.data.dataset import Dataset
from wsui.progress import Progress
from wsui.ui.text import sentence
from wsui.workspace import Workspace

T = TypeVar("T")

LINKED = "linked dataset"
"""In the session: the dataset that the URL last named."""
_CACHE_SIZE = 40_000_000
_LEAST_SIZE = _CACHE_SIZE // 300
_QUIET_SECONDS = 0.25

# A result's size is taken to be its dataset's items times classes, so large datasets keep few and memory stays flat.
_results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_CACHE_SIZE, getsizeof=lambda entry: entry[1])
_datasets: LRUCache[Hashable, Dataset] = LRUCache(3)
_lock = Lock()


def workspace() -> Workspace:
    return Workspace()


def has_dataset() -> bool:
    return st.session_state.get("open_dataset") is not None


def dataset_id() -> str:
    """The id of the open dataset. Without one, the page ends here and says what to do."""
    if not has_dataset():
        st.info("No dataset is open. Open a demo or load your own files first.", icon=":material/database:")
        page_link("data")
        st.stop()
    return st.session_state["open_dataset"]


def open_dataset(identifier: str | None) -> None:
    """Make a stored dataset the open one. The sidebar shows it from the next rerun."""
    st.session_state["open_dataset"] = identifier


def write_url(**own: list[str]) -> None:
    """Put the open dataset and a page's own parameters into the URL, as one step of the browser's history."""
    now = {name: st.query_params.get_all(name) for name in st.query_params}
    wanted = now | ({"data": [dataset_id()]} if has_dataset() else {}) | own
    if (wanted := {name: values for name, values in wanted.items() if values}) != now:
        st.query_params.from_dict(wanted)
    st.session_state[LINKED] = st.query_params.get("data")


def dataset() -> Dataset:
    """The open dataset, with its gold as it stands on disk now."""
    key = version()
    with _lock:
        data = _datasets.get(key)
    if data is None:
        data = workspace().load(dataset_id())
        with _lock:
            _datasets[key] = data
    return data


def confidence() -> float:
    return st.session_state.get("confidence", 0.95)


def cached(key: Hashable, compute: Callable[[], T]) -> T:
    """Compute once for the open dataset, its current gold and the confidence. The result is shared: don't change it."""
    full_key = (version(), confidence(), key)
    with _lock:
        entry = _results.get(full_key)
    if entry is None:
        data = dataset()
        entry = (compute(), min(max(len(data) * len(data.classes), _LEAST_SIZE), _CACHE_SIZE // 8))
        with _lock:
            _results[full_key] = entry
    return entry[0]


def version() -> Hashable:
    """Changes with the open dataset, its content and its gold."""
    store = workspace()
    return store.root, dataset_id(), store.revision(dataset_id())


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """A spinner, and a callback that draws a bar. Neither shows for quick work. ``label`` is Markdown."""
    slot, last = st.empty(), time.monotonic()

    def report(done: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            slot.progress(min(max(done, 0.0), 1.0), sentence(message))

    try:
        with st.spinner(label):
            yield report
    finally:
        slot.empty()


def page(name: str) -> Any:
    """A page by its name, such as "annotate", for ``st.switch_page``."""
    return st.session_state["pages"][name]


def stop_for_lack_of_votes(advice: str) -> NoReturn:
    """End a page that needs votes, with links to where they are added."""
    st.info(advice)
    page_link("rules")
    page_link("data")
    st.stop()


def page_link(name: str, label: str | None = None) -> None:
    """A link to another page."""
    st.page_link(page(name), label=label or f"Go to {name.title()}")
