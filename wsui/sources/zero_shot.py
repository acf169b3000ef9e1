"""A source from the classes' names or descriptions alone, by embeddings or by an entailment model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from wsui.analysis.rows import probabilities
from wsui.content.nearest import SAMPLE, attracted, neighbour_graph, spread, unit, whitening
from wsui.content.text_embeddings import (
    ENTAILMENT_MODELS,
    default_text_model,
    entailment_scores,
    text_model_name,
    text_vectors,
)
from wsui.data.dataset import Dataset
from wsui.data.source import ZERO_SHOT
from wsui.errors import InputError, listed
from wsui.progress import Progress, part, silent
from wsui.sources.definition import Definition
from wsui.sources.descriptions import checked_descriptions
from wsui.sources.kinds import definition_of

TEMPLATES = ("{}", "This text is about {}.", "This is an example of {}.", "Topic: {}", "A text that expresses {}.")
"""A name's embedding is the mean over these, as no one wording suits topics, intents and feelings alike."""
HYPOTHESIS = "This example is {}."
ROUNDS = 3
NAME_WEIGHT, CENTRE_WEIGHT = 1.0, 4.0
"""In log-odds per standard deviation, while the centres move."""
SHARPNESS = 0.4
"""Scales the final log-odds, so that the votes are about as sure as they are right."""


@dataclass(frozen=True)
class ZeroShot(Definition):
    """Gives each text a probability for each class, from the classes' names or descriptions. It reads no label.

    By embeddings, each class has a centre, which starts at its description and moves towards the texts that it
    attracts. Older gold weighs this source, but does not test it: you may have picked the descriptions by that gold.

    Parameters
    ----------
    descriptions
        A few words for each class, such as ``{"spam": "asks people to subscribe"}``. By default the dataset's own. A
        class without any is known by its name.
    entailment
        Ask an entailment model about each text and class instead: True for "bart-mnli", or a model's folder or its
        "owner/name" on huggingface.co. It reads feelings and stances better, and is hundreds of times slower.
    model
        The embedding model, as ``embed`` takes it. By default that of the dataset's embeddings.
    name
        The name of the source.

    Examples
    --------
    >>> import wsui
    >>> data = Dataset.from_arrays(None, classes=["food", "sport"], texts=["A late goal won it", "Boil the pasta"])
    >>> wsui.add_sources(wsui.embed(data), [ZeroShot()]).votes.dense().tolist()  # doctest: +SKIP
    [[1], [0]]
    """

    kind = ZERO_SHOT
    descriptions: Mapping[str, str] | None = None
    _: KW_ONLY
    entailment: bool | str | Path = False
    model: str | Path | None = None
    name: str = "zero-shot"
    slopes: Sequence[Sequence[float]] = field(default=(), repr=False)
    """Once fitted, per class: its log-odds are these times an embedding, plus the last of them."""
    vectors: Sequence[Sequence[float]] = field(default=(), repr=False)
    """Once fitted, per class: the embedding of its name or description."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("Give the zero-shot source a name.")
        if not isinstance(self.entailment, bool | str | Path) or not isinstance(self.model, str | Path | None):
            raise InputError("A model is given by its name or its folder.")
        if not all(np.isfinite(np.asarray(part, float)).all() for part in (self.slopes, self.vectors)):
            raise InputError("The zero-shot source is damaged. Add it again.")

    @property
    def summary(self) -> str:
        by = f"entailment ({self.entailment})" if self.entailment else f"embeddings ({self.model})"
        return f"Zero-shot from the class {'descriptions' if self.descriptions else 'names'}, by {by}"

    @property
    def pretrained(self) -> str:
        return str(self.entailment or self.model)

    def prepared(self, data: Dataset, progress: Progress = silent) -> Self:
        texts, described = _texts(data), checked_descriptions(self.descriptions, data)
        if nameless := [name for name in data.classes if not re.search(r"[^\W\d_]", described.get(name, name))]:
            raise InputError(f"Zero-shot needs words for each class. Describe or rename {listed(nameless)}.")
        if len(data.classes) < 2:
            raise InputError("Zero-shot chooses between classes, so it needs two or more.")
        if self.entailment:
            chosen = next(iter(ENTAILMENT_MODELS)) if self.entailment is True else self.entailment
            return replace(self, descriptions=described, entailment=text_model_name(chosen, tuple(ENTAILMENT_MODELS)))
        held = data.embeddings.model if data.embeddings is not None and data.embeddings.kind == "texts" else None
        model = text_model_name(self.model or held or default_text_model(texts))
        vectors = _vectors(data, model, part(progress, 0, 0.9))
        progress(0.9, "Comparing the texts with the classes")
        names = np.array([_class_vector(name, described.get(name), model) for name in data.classes])
        slopes = _fitted_slopes(vectors[:: 1 + (len(data) - 1) // SAMPLE], names)
        fitted = {"slopes": slopes.astype(float).round(4).tolist(), "vectors": names.astype(float).round(4).tolist()}
        return replace(self, descriptions=described, model=model, **fitted)

    def vote(self, data: Dataset, progress: Progress = silent) -> np.ndarray:
        texts, described = _texts(data), checked_descriptions(self.descriptions, data)
        if self.entailment:
            claims = [HYPOTHESIS.format(described.get(name, _in_words(name)).rstrip(".")) for name in data.classes]
            logits = entailment_scores(texts.tolist(), claims, str(self.entailment), progress)
        else:
            vectors, slopes = _vectors(data, str(self.model), progress), np.array(self.slopes, np.float32)
            if slopes.shape != (len(data.classes), vectors.shape[1] + 1):
                raise InputError(f"The model {self.model} has changed since {listed([self.name])} was made.")
            logits = vectors @ slopes[:, :-1].T + slopes[:, -1]
        return probabilities(logits) * np.array([bool(text.strip()) for text in texts])[:, None]

    def to_values(self) -> dict[str, Any]:
        return Definition.to_values(replace(self, model=self.model and str(self.model)))


def class_vectors(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Which sources are zero-shot by the items' own embeddings; and from them, a vector per class, centred.

    A merged class has the mean of its parts' vectors, and one that was added later has zeros.
    """
    held, sources = data.embeddings, [source for source in data.all_sources if source.in_use]
    assert held is not None
    found, sums = np.zeros(len(sources), bool), np.zeros((len(data.classes), held.vectors.shape[1]))
    for place, source in enumerate(sources):
        if source.definition is None or source.may_memorise:
            continue
        made, now = definition_of(source), pd.Index(data.classes).get_indexer([*source.definition["classes"].values()])
        if isinstance(made, ZeroShot) and made.model == held.model and np.shape(made.vectors) == sums[now].shape:
            found[place] = True
            np.add.at(sums, now, made.vectors - np.mean(made.vectors, axis=0))
    return found, unit(sums)


def _texts(data: Dataset) -> np.ndarray:
    if data.texts is None:
        raise InputError("Zero-shot reads texts, and these items have none.")
    return data.texts


def _vectors(data: Dataset, model: str, progress: Progress) -> np.ndarray:
    if data.embeddings is not None and data.embeddings.model == model:
        return data.embeddings.vectors
    return text_vectors(_texts(data).tolist(), model, progress=progress)


def _in_words(name: str) -> str:
    """A class name as a person would write it.

    >>> _in_words("card_arrival"), _in_words("CardArrival")
    ('card arrival', 'Card Arrival')
    """
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)


def _class_vector(name: str, description: str | None, model: str) -> np.ndarray:
    phrases = [description] if description else [template.format(_in_words(name)) for template in TEMPLATES]
    return unit(text_vectors(phrases, model).mean(axis=0))


def _fitted_slopes(vectors: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Classes x (dimensions + 1). Few rounds, as further ones drift to topics that need not be the classes.

    The fewer the items, the less their mean and their clusters count beside the names.
    """
    n_items, n_classes = len(vectors), len(names)
    mean = vectors.mean(axis=0) * n_items / (n_items + 20)
    centred = vectors - mean
    by_name = _standardised(unit(names - names.mean(axis=0)).T, centred)
    white = whitening(unit(centred))
    points = unit(unit(unit(centred) + neighbour_graph(unit(centred)) @ unit(centred)) @ white)
    trust, from_names = CENTRE_WEIGHT * (n_items / (n_items + 3 * n_classes + 20)) ** 2, centred @ by_name
    logits = 3 * from_names
    for _ in range(ROUNDS):
        centres, from_others = attracted(points, probabilities(logits).astype(np.float32))
        logits = NAME_WEIGHT * from_names + trust * from_others
    slopes = SHARPNESS * (NAME_WEIGHT * by_name + trust * _standardised(white @ centres, centred))
    return np.column_stack([slopes.T, -mean @ slopes])


def _standardised(slopes: np.ndarray, points: np.ndarray) -> np.ndarray:
    return slopes / spread(points @ slopes)
