"""Figures kept in a workspace, each under the dataset that it shows, with the user's edits."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from wsui.errors import InputError
from wsui.plots.export import StyledFigure
from wsui.plots.spec import Edits, edited, spec_of
from wsui.plots.styles import styled
from wsui.plots.theme import Figure, Spec
from wsui.workspace import Workspace
from wsui.workspace.files import StorageError, now, reading

KIND = "figures"


@dataclass(frozen=True)
class KeptFigure:
    """A figure as it was drawn when kept. ``place`` sorts the figures of all datasets into one order."""

    dataset_id: str
    name: str
    spec: Spec = field(repr=False)
    note: str
    place: str
    style: str = "slide"
    edits: Edits = field(default_factory=Edits)

    @property
    def edited(self) -> StyledFigure:
        return StyledFigure(edited(self.spec, self.edits), self.style, self.note)


def keep(workspace: Workspace, dataset_id: str, figure: Figure, note: str = "") -> KeptFigure:
    """Keep a figure. Keeping the same one again changes nothing."""
    spec = spec_of(figure)
    name = hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()[:16]
    kept = KeptFigure(dataset_id, name, spec, note, now())
    with workspace.lock(dataset_id):
        if workspace.records(dataset_id, KIND).get(name) is None:
            _store(workspace, kept)
    return kept


def update(workspace: Workspace, kept: KeptFigure, change: Callable[[KeptFigure], KeptFigure]) -> None:
    """Apply a change to the figure as it is stored now, so that what another tab has changed meanwhile stays."""
    with workspace.lock(kept.dataset_id):
        if (record := workspace.records(kept.dataset_id, KIND).get(kept.name)) is None:
            raise InputError("That figure was removed in another tab, so your change to it was not saved.")
        _store(workspace, change(_read(kept.dataset_id, kept.name, record)))


def swap(workspace: Workspace, one: KeptFigure, other: KeptFigure) -> None:
    """Exchange two figures' places."""
    update(workspace, one, lambda stored: replace(stored, place=other.place))
    update(workspace, other, lambda stored: replace(stored, place=one.place))


def discard(workspace: Workspace, kept: KeptFigure) -> None:
    """Remove a kept figure."""
    with workspace.lock(kept.dataset_id):
        workspace.records(kept.dataset_id, KIND).delete(kept.name)


def kept_figures(workspace: Workspace) -> tuple[list[KeptFigure], list[str]]:
    """The figures of all datasets in their order, and a sentence for each that is damaged."""
    figures, problems = [], []
    for entry in workspace.datasets():
        records = workspace.records(entry.id, KIND)
        problems += records.problems()
        for name, record in records.all().items():
            try:
                figures.append(_read(entry.id, name, record))
            except StorageError as error:
                problems.append(str(error))
    return sorted(figures, key=lambda kept: kept.place), problems


def _store(workspace: Workspace, kept: KeptFigure) -> None:
    record = {"spec": kept.spec, "note": kept.note, "place": kept.place, "style": kept.style}
    workspace.records(kept.dataset_id, KIND).save(kept.name, {**record, "edits": asdict(kept.edits)})


def _read(dataset_id: str, name: str, record: Spec) -> KeptFigure:
    with reading(f"The kept figure {name}"):
        spec, style = record["spec"], record["style"]
        spec["layout"].pop("images", None)  # A colleague's figure must not fetch addresses or files.
        if {trace.get("type", "scatter") for trace in spec["data"]} - {"scatter", "bar", "heatmap"}:
            raise ValueError("it is of an unknown kind")
        kept = KeptFigure(
            dataset_id, name, spec, str(record["note"]), str(record["place"]), style, Edits(**record["edits"])
        )
        styled(kept.edited.spec, style)  # What cannot be laid out is reported here, and spares the others.
        return kept
