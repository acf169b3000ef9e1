"""Labels for every item, with their certificate."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wsui.analysis.voting import tied
from wsui.certificates.certificate import Bound
from wsui.data.dataset import Dataset
from wsui.data.notebook import summary_html
from wsui.data.provenance import Origin
from wsui.errors import InputError
from wsui.io.new_items import is_vote_matrix
from wsui.methods.model import FittedLabelModel, label_table


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Labels for every item of a dataset, with their certificate. Gold items keep their gold label.

    Attributes
    ----------
    labels : ndarray
        A class number per item.
    proba : ndarray
        Items x classes probabilities.
    bound : Bound
        How wrong the labels of the items without gold can be.
    model : FittedLabelModel
        Labels new items, and holds what the fit found.
    method, settings, seed, data, seconds
        How the labels were made, from what, and how long it took.
    accepted : ndarray or None
        After a threshold or a target: a mask of the labels that can be taken. Gold always can.

    Examples
    --------
    >>> import wsui
    >>> result = wsui.fit(Dataset.from_arrays([[0, 0, 1], [1, 1, 1]], classes=["ham", "spam"]), "mv")
    >>> result.to_frame()["label"].tolist(), result.predict([[1, -1, 1]]).tolist()
    (['ham', 'spam'], [1])
    """

    method: str
    settings: Mapping[str, Any]
    seed: int
    data: Dataset
    model: FittedLabelModel
    proba: np.ndarray
    labels: np.ndarray
    bound: Bound
    seconds: float
    accepted: np.ndarray | None = None

    def __repr__(self) -> str:
        error = f"{self.bound.certified:.1%}"
        if outcome := self.bound.target:
            error = f"{outcome.certified:.1%} of {outcome.target.among} labels"
        return f"Result({self.method!r}, {len(self.labels):,} labels, certified error {error})"

    def accept(self, threshold: float) -> "Result":
        """The result in which the labels with at least this probability are ``accepted``."""
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold is a probability from 0 to 1, such as 0.9, not {threshold}.")
        return replace(self, accepted=self.proba[np.arange(len(self.labels)), self.labels] >= threshold - 1e-9)

    def _repr_html_(self) -> str:
        bound = self.bound
        promise = f"With {100 * bound.confidence:g}% confidence, at most {bound.certified:.1%} are wrong."
        sentences = (f"{promise if bound.certified < 1 else 'Not certified.'} {bound.reason}", *self.notes)
        return summary_html(f"{len(self.labels):,} labels by {self.method}", sentences, self.to_frame().head())

    @property
    def fingerprint(self) -> str:
        return self.data.fingerprint

    @property
    def weights(self) -> np.ndarray | None:
        return self.model.weights

    @property
    def notes(self) -> tuple[str, ...]:
        return self.model.notes

    @property
    def sources(self) -> tuple[str, ...]:
        """Names of the sources that the labels depend on."""
        if self.model.subset is not None:
            return tuple(self.data.sources[source] for source in self.model.subset.members)
        if self.weights is not None:
            return tuple(self.data.sources[source] for source in np.flatnonzero(self.weights))
        return self.data.sources

    @property
    def ties(self) -> np.ndarray:
        """Which items got their label from the tie rule."""
        return tied(self.proba)

    def to_frame(self) -> pd.DataFrame:
        """A row per item: ``id``, ``label``, a ``p_<class>`` column per class, and where the label came ``from``.

        After a threshold or a target, a last column says whether it is ``accepted``.
        """
        data = self.data
        places = ["model", *(f"gold ({origin.name.lower()})" for origin in list(Origin)[1:]), "tie rule"]
        table = label_table(data.given_ids, data.classes, self.labels, self.proba)
        table["from"] = pd.Index(places).take(np.where(self.ties, len(places) - 1, data.origin))
        return table if self.accepted is None else table.assign(accepted=self.accepted)

    def predict_proba(self, votes: Any, **options: Any) -> np.ndarray:
        """Probabilities for new items, which the certificate does not cover; see ``Model.predict_proba``.

        Where the fit read content, a bare matrix of votes is labeled without it, with a warning.
        """
        if is_vote_matrix(votes) and self.model.can_do_without_content:
            lacking = " and ".join(dict.fromkeys(encoder.kind for encoder in self.model.content_encoders))
            words = f"The new items lack their {lacking}, so their votes alone label them, and less accurately."
            warnings.warn(f"{words} Give a DataFrame or a Dataset with both.", stacklevel=2)
            return self.model.probabilities(self.model.with_votes(self.model.read(votes), **options))
        return self.model.predict_proba(votes, **options)

    def predict(self, votes: Any, **options: Any) -> np.ndarray:
        """Class numbers for new items; see ``predict_proba``."""
        return self.model.decide(self.predict_proba(votes, **options))

    def save(self, path: str | Path) -> None:
        """Write the label model to one file, which ``wsui.load_model`` opens."""
        self.model.save(path)
