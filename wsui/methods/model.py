"""What fitting hands back: arrays and plain values in a frozen dataclass, which predicts, pickles, saves and loads.

A new label model subclasses ``FittedLabelModel`` with fields for its fitted state and a ``probabilities`` method.
The fields may hold arrays, sparse arrays, DataFrames, plain values, containers of these and further dataclasses.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from wsui.analysis.voting import Subset, decide, tie_order
from wsui.content.encoders import Encoder, has_content
from wsui.data.dataset import Dataset
from wsui.data.source import Source
from wsui.data.voters import Voter
from wsui.errors import InputError
from wsui.io.new_items import ExpectedItems
from wsui.methods.files import Arrays, to_record, write_arrays
from wsui.progress import Progress, part, silent
from wsui.sources.kinds import definition_of
from wsui.sources.model_votes import ModelVotes
from wsui.sources.new_items import ASK, sending_to, with_votes

Voters = Iterable[Voter | Callable]

_HOW_TO_GIVE = {
    "texts": "Add a column 'text', or set roles to give another column the role 'text'.",
    "features": "Add their columns.",
    "images": "Give a folder of images, or a table with their paths.",
}
_NO_MODEL = "This result keeps its labels, not the model that made them. Use that model to label new items."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ABC):
    """A fitted label model or a trained network, with all that it needs to label new items."""

    classes: tuple[str, ...] = ()
    tie_order: tuple[int, ...] = ()
    """The class numbers in the order in which they win ties. Without it, the first class wins."""
    expected: ExpectedItems = field(default_factory=ExpectedItems)
    """How the items that it was fitted on were written."""

    @cached_property
    def content_encoders(self) -> tuple[Encoder, ...]:
        """The encoders among the model's parts."""
        return tuple(_encoders_in(self))

    @property
    def pretrained(self) -> list[str]:
        """The pretrained networks that it runs. A file holds only their names."""
        return [encoder.backbone for encoder in self.content_encoders if encoder.backbone]

    @abstractmethod
    def apply(self, data: Dataset, progress: Progress) -> np.ndarray:
        """Items x classes probabilities, for a Dataset that ``as_dataset`` made."""

    def read(self, items: Any) -> Dataset:
        """New items, in whatever form the user gave them, as a Dataset."""
        return self.expected.read(items, self.classes, self.content_encoders[0].kind if self.content_encoders else None)

    def as_dataset(
        self, items: Any, progress: Progress = silent, *, sources: Voters = (), missing: str = ASK
    ) -> Dataset:
        """New items with all that ``apply`` reads. What is missing is asked for."""
        self.check_content(data := self.read(items))
        return data

    def check_content(self, data: Dataset) -> None:
        """Refuse items that lack content which the model reads."""
        for kind in (encoder.kind for encoder in self.content_encoders):
            if not has_content(data, kind):
                raise InputError(f"This model reads {kind}, which the new items lack. {_HOW_TO_GIVE[kind]}")

    def predict_proba(
        self, items: Any, progress: Progress = silent, *, sources: Voters = (), missing: str = ASK
    ) -> np.ndarray:
        """Give new items a probability for each class.

        Parameters
        ----------
        items : DataFrame, path, Dataset or array-like
            Columns, sources, classes and features are matched by name, and stored rules cast their own votes. A
            path is anything that ``wsui.load`` reads. An array is what the model reads: votes, features or images.
            A list of strings is texts, or the paths of images.
        progress : callable, optional
            Receives the share that is done, and a few words.
        sources : list, optional
            What a file cannot hold or may not run unasked: the model's functions and LLM sources, by the same names.
        missing : {"ask", "abstain"}
            Whether a source whose votes are missing is refused, or abstains.

        Returns
        -------
        ndarray
            Items x classes.
        """
        data = self.as_dataset(items, part(progress, 0, 0.5), sources=sources, missing=missing)
        return self.apply(data, part(progress, 0.5, 1))

    def predict(self, items: Any, *, sources: Voters = (), missing: str = ASK) -> np.ndarray:
        """A class number per item; see ``predict_proba``."""
        return self.decide(self.predict_proba(items, sources=sources, missing=missing))

    def to_frame(
        self, items: Any, progress: Progress = silent, *, sources: Voters = (), missing: str = ASK
    ) -> pd.DataFrame:
        """A row per item: its own ``id``, the predicted ``label``, and a ``p_<class>`` column per class."""
        data = self.read(items)
        proba = self.predict_proba(data, progress, sources=sources, missing=missing)
        ids = items.index if isinstance(items, pd.DataFrame | pd.Series) and not data.has_ids else data.given_ids
        return label_table(ids.to_flat_index(), self.classes, self.decide(proba), proba)

    def llm_sources(self, base_url: str) -> list[Voter]:
        """The model's LLM sources, set to send the items to this endpoint, to pass as ``sources``."""
        return []

    def as_source(self, name: str = "model") -> Voter:
        """For ``wsui.add_sources``: a source that votes the model's labels."""
        return ModelVotes(name, self.classes, self.predict_proba)

    def save(self, path: str | Path) -> None:
        """Write one safetensors file, which ``wsui.load_model`` opens. A pretrained backbone is saved by name only."""
        arrays: Arrays = {}
        write_arrays(path, "model", arrays, to_record(self, arrays))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out what was built from the fields, such as a network on its device."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def decide(self, proba: np.ndarray) -> np.ndarray:
        """The likeliest class of each row, with ties settled as in the fit."""
        return decide(proba, np.array(self.tie_order or range(len(self.classes))))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedLabelModel(Model):
    """A model that labels items from their votes and perhaps their content, with what its fit found."""

    sources: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    """The sources that its labels depend on."""
    definitions: dict[str, Any] = field(default_factory=dict)
    """By name, the ``Source.definition`` of those that have one."""
    proba: np.ndarray = field(default_factory=lambda: np.empty((0, 0)), metadata={"saved": False})
    """Its own opinion of the items that it was fitted on, before the gold is written in. A file leaves it out."""
    subset: Subset | None = None
    """Set only where the labels are exactly this subset's majority vote."""
    weights: np.ndarray | None = None
    """Per source, how much it counts. A source with weight 0 is unused."""
    plug_in: float | None = None
    program: str | None = None
    """Which of PGMV's programs gave ``plug_in``: "pairwise" or "distribution"."""
    loss: str | None = None
    """The name of the loss that an adversarial method minimised."""
    worst_case: float | None = None
    """The highest value of that loss over the labelings that the adversary may choose."""
    trace: pd.DataFrame | None = None
    """The course of the search or the optimisation, a row per step."""
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.sources):,} sources, {len(self.classes):,} classes)"

    @abstractmethod
    def probabilities(self, data: Dataset) -> np.ndarray:
        """Items x classes, for a Dataset with the model's sources and classes, in the same order."""

    def apply(self, data: Dataset, progress: Progress) -> np.ndarray:
        return self.probabilities(data)

    def fitted_to(self, data: Dataset, proba: np.ndarray | None = None) -> Self:
        """The last step of every fit: note what new items must be like, the tie order, and its items' probabilities."""
        sources = [source for source in data.all_sources if source.in_use]
        weights = np.ones(len(sources)) if self.weights is None else self.weights
        used = [
            source
            for source, weight, cast in zip(sources, weights, data.votes.cast, strict=True)
            if weight and (cast or source.definition)
        ]
        return replace(
            self,
            sources=data.sources,
            needed=tuple(source.name for source in used),
            definitions={source.name: source.definition for source in used if source.definition},
            expected=ExpectedItems.like(data),
            classes=data.classes,
            tie_order=tuple(tie_order(data).tolist()),
            proba=self.probabilities(data) if proba is None else proba,
        )

    def as_dataset(
        self, items: Any, progress: Progress = silent, *, sources: Voters = (), missing: str = ASK
    ) -> Dataset:
        return self.with_votes(super().as_dataset(items), progress, sources=sources, missing=missing)

    @property
    def can_do_without_content(self) -> bool:
        """Whether it reads content, and ``probabilities`` also takes items that have only votes."""
        return getattr(self, "gold_votes", None) is not None

    def with_votes(
        self, data: Dataset, progress: Progress = silent, *, sources: Voters = (), missing: str = ASK
    ) -> Dataset:
        """The items with exactly the model's sources and classes."""
        return with_votes(
            data, self.own_sources, self.classes, self.needed, voters=sources, missing=missing, progress=progress
        )

    def llm_sources(self, base_url: str) -> list[Voter]:
        return sending_to(base_url, self.own_sources)

    @property
    def pretrained(self) -> list[str]:
        defined = (definition_of(source).pretrained for source in self.own_sources if source.definition)
        return [*super().pretrained, *filter(None, defined)]

    @cached_property
    def own_sources(self) -> list[Source]:
        """Its ``sources``, with their definitions."""
        return [Source(name, name, definition=self.definitions.get(name)) for name in self.sources]

    @property
    def details(self) -> dict[str, Any]:
        """The findings that only some methods have, by name, for printing."""
        found = {"loss": self.loss, "worst_case": self.worst_case, "kind": self.program}
        return {name: value for name, value in found.items() if value is not None}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FixedLabels(FittedLabelModel):
    """Labels whose model was not kept, such as those that an audit froze, or a trained network's."""

    unseen_gold: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    """Positions of the gold on which their accuracy may be measured."""

    @classmethod
    def of(cls, data: Dataset, labels: np.ndarray, notes: Sequence[str] = ()) -> Self:
        """Each item has its label with probability 1."""
        return cls(notes=tuple(notes)).fitted_to(data.for_fit(), np.eye(len(data.classes), dtype=np.float32)[labels])

    def probabilities(self, data: Dataset) -> np.ndarray:
        raise InputError(_NO_MODEL)

    def save(self, path: str | Path) -> None:
        raise InputError(_NO_MODEL)


def _encoders_in(value: Any) -> Iterator[Encoder]:
    if isinstance(value, Encoder):
        yield value
    elif is_dataclass(value):
        yield from _encoders_in([getattr(value, one.name) for one in fields(value)])
    elif isinstance(value, tuple | list):
        yield from (found for one in value for found in _encoders_in(one))


def label_table(ids: pd.Index, classes: Sequence[str], labels: np.ndarray, proba: np.ndarray) -> pd.DataFrame:
    """A row per item: ``id``, ``label`` and a ``p_<class>`` column per class."""
    shares = {f"p_{name}": proba[:, number] for number, name in enumerate(classes)}
    return pd.DataFrame({"id": ids, "label": pd.Index(classes).take(labels), **shares})
