"""Which sources are ticked, kept for each dataset and mirrored in the URL, and the trail of changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from wsui.analysis.voting import Subset
from wsui.data.dataset import Dataset
from wsui.errors import listed
from wsui.experiments.subsets import Assessment, assess
from wsui.ui import state
from wsui.ui.text import sentence

LONGEST_TRAIL = 20


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A point of the trail: what changed, the subset and the settings after it, and the numbers as they were."""

    change: str
    ids: frozenset[str]
    gold: int
    confidence: float
    kind: str | None
    numbers: pd.Series


@dataclass
class Selection:
    """One visitor's work on one dataset."""

    ids: frozenset[str] | None = None
    """Of the ticked sources, so that a rename changes nothing. None until the page has opened on a subset."""
    change: str = ""
    """What was last done, as the label of the trail's next point."""
    notes: tuple[str, ...] = ()
    """The notes of the search that picked this subset."""
    kind: str | None = None
    """The worst-case program, where the user insists on one."""
    trail: list[Snapshot] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    pending: str | None = None
    """A search that was asked for and has not run."""

    def tick(self, ids: Iterable[str], change: str, notes: tuple[str, ...] = ()) -> None:
        self.ids, self.change, self.notes = frozenset(ids), change, notes

    def toggle(self, data: Dataset, name: str, ticked: bool) -> None:
        own, before = ids_of(data, [name]), self.ids or frozenset()
        self.tick(before.union(own) if ticked else before.difference(own), f"{'+' if ticked else '−'} {name}")

    @property
    def can_undo(self) -> bool:
        return any(step.ids != self.ids for step in self.trail)

    def undo(self) -> None:
        """Go back to the subset before this one."""
        if self.can_undo:
            while self.trail[-1].ids == self.ids:
                self.trail.pop()
            self.tick(self.trail[-1].ids, "undo")
            self.kind = self.trail[-1].kind

    def record(self, current: Assessment) -> None:
        """Extend the trail if the subset, a setting or a number has changed."""
        ids, bound = frozenset(ids_of(current.data, current.sources)), current.bound
        estimated = 1 - current.accuracy[0] if current.accuracy else None
        numbers = pd.Series(
            {"certified": bound.certified, "estimated": estimated, "plug_in": bound.plug_in}, dtype=float
        )
        gold, confidence = len(current.data.gold_items), current.bound.confidence
        last = self.trail[-1] if self.trail else None
        if last is None or last.ids != ids:
            change = self.change or "start"
        elif last.gold != gold:
            change = f"{gold:,} gold"
        elif last.confidence != confidence:
            change = f"{100 * confidence:g}% confidence"
        elif last.kind != self.kind:
            change = current.worst_case.kind
        elif not last.numbers.equals(numbers):
            change = "dataset edited"
        else:
            return
        self.trail = [*self.trail, Snapshot(change, ids, gold, confidence, self.kind, numbers)][-LONGEST_TRAIL:]


def ids_of(data: Dataset, names: Iterable[str]) -> list[str]:
    """The lasting ids of the named sources, in the dataset's order."""
    wanted = set(names)
    return [id_ for name, id_ in zip(data.sources, data.source_ids, strict=True) if name in wanted]


def names_of(data: Dataset, ids: Iterable[str] | None) -> list[str]:
    """The present names of those sources that are in use, in the dataset's order."""
    wanted = set(ids or ())
    return [name for name, id_ in zip(data.sources, data.source_ids, strict=True) if id_ in wanted]


def current_selection(data: Dataset) -> Selection:
    """The visitor's selection for the open dataset. A URL that this page did not write replaces its subset."""
    selection = st.session_state.setdefault("subset_selections", {}).setdefault(state.dataset_id(), Selection())
    url = _url()
    if not selection.change and url != st.session_state.get("subset_url") and (url["source"] or url["ticked"]):
        by_name = dict(zip((*data.source_ids, *data.sources), data.source_ids * 2, strict=True))  # Or an earlier name.
        wanted = data.sources if url["ticked"] == ["all"] else url["source"]
        if absent := sorted(set(wanted) - set(by_name)):
            st.warning(sentence(f"The link names sources that this dataset does not have: {listed(absent)}."))
        if not absent or len(absent) < len(set(wanted)):
            selection.tick((by_name[name] for name in wanted if name in by_name), "link")
            selection.kind = "distribution" if url["program"] == ["distribution"] else None
    if selection.ids:
        selection.ids &= set(data.source_ids)
    return selection


def write_url(data: Dataset, selection: Selection) -> None:
    """Write the selection into the URL."""
    names = names_of(data, selection.ids)
    whole = {0: ["none"], len(data.sources): ["all"]}.get(len(names), [])
    url = {"source": [] if whole else names, "ticked": whole, "program": [selection.kind] if selection.kind else []}
    state.write_url(**url)
    st.session_state["subset_url"], selection.change = url, ""


def assessed(data: Dataset, sources: Sequence[str] | Subset, kind: str | None = None) -> Assessment:
    """A subset's assessment at the sidebar's settings, computed once."""
    key = sources if isinstance(sources, Subset) else tuple(sorted(sources))
    return state.cached(("subset", key, kind), lambda: assess(data, key, kind, state.confidence()))


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in ("source", "ticked", "program")}
