"""What fitting hands back: arrays and plain values in a frozen dataclass, which predicts, pickles, saves and loads.

A new label model subclasses ``FittedLabelModel`` with fields for its fitted state and a ``probabilities`` method.
The fields may hold arrays, sparse arrays, DataFrames, plain values, containers of these and further dataclasses.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from wsui.analysis.voting import Subset, decide, tie_order
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed
from wsui.methods.files import Arrays, to_record, write_arrays
from wsui.progress import Progress, silent

_NO_MODEL = "An audit keeps its labels, not the model that made them. Fit the method to label new items."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ABC):
    """A fitted label model or a trained network, with all that it needs to label new items."""

    classes: tuple[str, ...] = ()
    tie_order: tuple[int, ...] = ()
    """The class numbers in the order in which they win ties. Without it, the first class wins."""

    @abstractmethod
    def as_dataset(self, items: Any) -> Dataset:
        """New items, in whatever form the user gave them, as the Dataset that ``apply`` reads."""

    @abstractmethod
    def apply(self, data: Dataset, progress: Progress) -> np.ndarray:
        """Items x classes probabilities, for a Dataset that ``as_dataset`` made."""

    def predict_proba(self, items: Any, progress: Progress = silent) -> np.ndarray:
        """Give new items a probability for each class.

        Parameters
        ----------
        items : Dataset or array-like
            A Dataset's sources, classes and features are matched by name. A label model also takes votes, as
            ``Dataset.from_arrays`` does, and a network what it reads: images or their paths, features, or strings.
        progress : callable, optional
            Receives the share that is done, and a few words.

        Returns
        -------
        ndarray
            Items x classes.
        """
        return self.apply(self.as_dataset(items), progress)

    def predict(self, items: Any) -> np.ndarray:
        """A class number per item; see ``predict_proba``."""
        return self.decide(self.predict_proba(items))

    def to_frame(self, items: Any, progress: Progress = silent) -> pd.DataFrame:
        """A row per item: ``id``, the predicted ``label``, and a ``p_<class>`` column per class."""
        data = self.as_dataset(items)
        proba = self.apply(data, progress)
        return label_table(data.ids, self.classes, self.decide(proba), proba)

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
        """The last step of every fit: note the dataset's names and tie order, and the probabilities of its items."""
        return replace(
            self,
            sources=data.sources,
            classes=data.classes,
            tie_order=tuple(tie_order(data).tolist()),
            proba=self.probabilities(data) if proba is None else proba,
        )

    def as_dataset(self, items: Any) -> Dataset:
        """A Dataset, whose sources and classes are matched by name, or votes as ``from_arrays`` takes them."""
        if not isinstance(items, Dataset):
            named = isinstance(items, pd.DataFrame) and set(map(str, items.columns)) <= set(self.sources)
            items = Dataset.from_arrays(items, sources=None if named else self.sources, classes=self.classes)
        if self.sources and not set(items.sources) & set(self.sources):
            raise InputError(f"The new votes have none of the model's sources, {listed(self.sources)}.")
        return items.aligned(self.sources, self.classes)

    @property
    def details(self) -> dict[str, Any]:
        """The findings that only some methods have, by name, for printing."""
        found = {"loss": self.loss, "worst_case": self.worst_case, "kind": self.program}
        return {name: value for name, value in found.items() if value is not None}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FixedLabels(FittedLabelModel):
    """Labels whose model was not kept, such as those that an audit froze."""

    @classmethod
    def of(cls, data: Dataset, labels: np.ndarray, notes: Sequence[str] = ()) -> Self:
        """Each item has its label with probability 1."""
        return cls(notes=tuple(notes)).fitted_to(data.for_fit(), np.eye(len(data.classes), dtype=np.float32)[labels])

    def probabilities(self, data: Dataset) -> np.ndarray:
        raise InputError(_NO_MODEL)

    def save(self, path: str | Path) -> None:
        raise InputError(_NO_MODEL)


def label_table(ids: pd.Index, classes: Sequence[str], labels: np.ndarray, proba: np.ndarray) -> pd.DataFrame:
    """A row per item: ``id``, ``label`` and a ``p_<class>`` column per class."""
    shares = {f"p_{name}": proba[:, number] for number, name in enumerate(classes)}
    return pd.DataFrame({"id": ids, "label": pd.Index(classes).take(labels), **shares})
