"""A batch of new items with a model's labels: how they differ from the old, and the dataset that they make."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wsui.certificates.certificate import Bound
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources
from wsui.data.spelling import match_classes
from wsui.errors import InputError
from wsui.experiments.shift import compare_items
from wsui.methods.model import FittedLabelModel, FixedLabels, Model, Voters
from wsui.progress import Progress, part, silent
from wsui.sources.model_votes import ModelVotes
from wsui.sources.new_items import ASK

NOT_COVERED = "These items are new: the certificate of the fit covers only the items that it was fitted on."


@dataclass(frozen=True, eq=False)
class Batch:
    """``items`` have all that the model read. There is no ``comparison`` where it cannot label the old items."""

    items: Dataset
    proba: np.ndarray
    comparison: pd.DataFrame | None

    def result(self, model: Model, method: str, confidence: float = 0.95) -> Result:
        """The model's labels of the items, which nothing certifies."""
        labels = FixedLabels(classes=model.classes, tie_order=model.tie_order, proba=self.proba)
        bound = Bound(1.0, None, confidence, NOT_COVERED)
        return Result(method, {}, 0, self.items, labels, self.proba, model.decide(self.proba), bound, 0)

    def dataset(self, model: Model, given: Dataset, source: str) -> Dataset:
        """The items with their votes, the model's labels as one more ``source``, and the gold that they were given."""
        data = self.items
        if isinstance(model, FittedLabelModel):
            data = data.aligned(
                [name for name in model.sources if name in (*model.needed, *given.sources)], data.classes
            )
            sources = tuple(replace(one, definition=model.definitions.get(one.name)) for one in data.all_sources)
            data = replace(data, all_sources=sources)
        data = add_sources(data, [ModelVotes(source, model.classes, lambda data, progress: self.proba)])
        numbers = np.append(match_classes(given.classes, data.classes).clip(-1), np.int32(-1))
        truth = None if given.truth is None else numbers[given.truth]
        return replace(data.with_gold(numbers[given.gold]), truth=truth, name=given.name, notes=given.notes)


def label_batch(
    model: Model, given: Dataset, old: Dataset, progress: Progress = silent, *, sources: Voters = (), missing: str = ASK
) -> Batch:
    """Label new items, and compare them with the ``old``."""
    items = model.as_dataset(given, part(progress, 0, 0.4), sources=sources, missing=missing)
    if not isinstance(model, FittedLabelModel):
        same_classes = set(items.classes) == set(model.classes)
        items = items.aligned(items.sources, model.classes) if same_classes else _without_votes(items, model)
    proba = model.apply(items, part(progress, 0.4, 0.7))
    try:
        comparison = compare_items(model, old, items, part(progress, 0.7, 1))
    except InputError:
        comparison = None
    return Batch(items, proba, comparison)


def _without_votes(items: Dataset, model: Model) -> Dataset:
    return items.take_sources([]).aligned([], model.classes)
