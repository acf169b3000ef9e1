"""Which sources are ticked, kept for each dataset and mirrored in the URL, and the trail of changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from wsui.analysis.voting import Subset
from wsui.data.dataset import Dataset
from wsui.errors import listed
from wsui.experiments.subsets import Assessment, assess, side_by_side
from wsui.ui import state
from wsui.ui.text import sentence

LONGEST_TRAIL = 20


@dataclass(frozen=True)
class Step:
    """A point of the trail: what changed, the subset and the settings after it, and the numbers as they were."""

    change: str
    names: frozenset[str]
    settings: tuple[str, float, str | None]
    numbers: dict[str, float]


@dataclass
class Choice:
    """One visitor's work on one dataset. ``names`` is None until the page has opened on a subset."""

    names: frozenset[str] | None = None
    change: str = ""
    """What was last done, until the trail has taken it up."""
    notes: tuple[str, ...] = ()
    """What the search that picked this subset had to say."""
    kind: str | None = None
    trail: list[Step] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    pending: str | None = None
    """A search that was asked for and has not run."""

    def tick(self, names: Iterable[str], change: str, notes: tuple[str, ...] = ()) -> None:
        self.names, self.change, self.notes = frozenset(names), change, notes

    def toggle(self, name: str, ticked: bool) -> None:
        others = (self.names or frozenset()) - {name}
        self.tick(others | {name} if ticked else others, f"+ {name}" if ticked else f"− {name}")

    @property
    def can_undo(self) -> bool:
        return any(step.names != self.names for step in self.trail)

    def undo(self) -> None:
        """Go back to the subset before this one."""
        if self.can_undo:
            while self.trail[-1].names == self.names:
                self.trail.pop()
            self.tick(self.trail[-1].names, "undo")
            self.kind = self.trail[-1].settings[2]

    def record(self, current: Assessment) -> None:
        """Extend the trail if the subset, the gold, the confidence or the program has changed."""
        names, settings = frozenset(current.sources), (current.data.fingerprint, current.bound.confidence, self.kind)
        last = self.trail[-1] if self.trail else None
        if last is None or last.names != names:
            change = self.change or "start"
        elif last.settings[0] != settings[0]:
            change = f"{len(current.data.gold_items):,} gold"
        elif last.settings[1] != settings[1]:
            change = f"{100 * settings[1]:g}% confidence"
        elif last.settings[2] != settings[2]:
            change = current.worst_case.kind
        else:
            return
        numbers = side_by_side({change: current}).iloc[0].to_dict()
        self.trail = [*self.trail, Step(change, names, settings, numbers)][-LONGEST_TRAIL:]


def current_choice(data: Dataset) -> Choice:
    """The visitor's choice for the open dataset. A URL that this page did not write replaces its subset."""
    choice = st.session_state.setdefault("subset_choices", {}).setdefault(state.dataset_id(), Choice())
    url = _url()
    if not choice.change and url != st.session_state.get("subset_url") and (url["source"] or url["ticked"]):
        wanted = data.sources if url["ticked"] == ["all"] else url["source"]
        if strangers := sorted(set(wanted) - set(data.sources)):
            st.warning(sentence(f"The link names sources that this dataset does not have: {listed(strangers)}."))
        if not strangers or len(strangers) < len(set(wanted)):
            choice.tick(wanted, "link")
            choice.kind = "distribution" if url["program"] == ["distribution"] else None
    if choice.names:
        choice.names &= set(data.sources)
    return choice


def publish(data: Dataset, choice: Choice) -> None:
    """Write the choice into the URL."""
    names = [name for name in data.sources if name in (choice.names or ())]
    whole = {0: ["none"], len(data.sources): ["all"]}.get(len(names), [])
    url = {"source": [] if whole else names, "ticked": whole, "program": [choice.kind] if choice.kind else []}
    if url != _url():
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in url}
        st.query_params.from_dict(others | {name: values for name, values in url.items() if values})
    st.session_state["subset_url"], choice.change = url, ""


def assessed(data: Dataset, sources: Sequence[str] | frozenset[str] | Subset, kind: str | None = None) -> Assessment:
    """A subset's assessment at the sidebar's settings, computed once."""
    key = sources if isinstance(sources, Subset) else tuple(sorted(sources))
    return state.cached(("subset", key, kind), lambda: assess(data, key, kind, state.confidence()))


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in ("source", "ticked", "program")}
