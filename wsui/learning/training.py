"""``wsui.train``: from a dataset and a method's name to a trained model."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from wsui.content.devices import describe, open_device, unused_gpus
from wsui.content.embeddings import BACKBONES
from wsui.content.encoders import Encoder
from wsui.content.fitting import network_content
from wsui.data.dataset import Dataset
from wsui.learning.defaults import stage_settings
from wsui.learning.inputs import Inputs
from wsui.learning.loop import COLUMNS, Metric, Row, Trainer
from wsui.learning.model import TrainedNetwork
from wsui.learning.objectives import Objective
from wsui.learning.options import input_kind, models_for
from wsui.learning.settings import TrainingSettings, takes_settings
from wsui.learning.steps import StageSettings
from wsui.learning.supervision import check
from wsui.learning.targets import TrainingLabels
from wsui.methods.table import DEFAULT_METHOD, TRAINING_METHODS
from wsui.progress import Progress, silent

SCORED_ITEMS = 5000
"""The most items on which each epoch's accuracy is measured."""


@takes_settings
def train(
    data: Dataset,
    method: str = DEFAULT_METHOD,
    *,
    progress: Progress = silent,
    report: Callable[[Row], None] | None = None,
    checkpoint: str | Path | None = None,
    **settings: Any,
) -> TrainedNetwork:
    """Train a classifier on the dataset's weak labels and gold.

    Settings that are left as None are chosen for the data. ``label_model`` may also be a result of ``wsui.fit``, or
    items x classes probabilities.

    Parameters
    ----------
    data : Dataset
        Items with images, features or text, and votes, noisy labels, positives, bag proportions, complementary
        labels or gold.
    method : str, default="auto"
        A training method, such as "end-model", "nnpu", "llp" or "scl-nl".
    progress : callable, optional
        Called with the share done and a few words.
    report : callable, optional
        Called with a row of the model's ``history`` after each epoch.
    checkpoint : path, optional
        The run is saved to this file as it goes, and resumes from it.
    **settings

    Returns
    -------
    TrainedNetwork
        Predicts for new items, and saves to one file.

    Examples
    --------
    >>> data = Dataset.from_arrays(None, features=[-2, -1, 1, 2], complementary=[1, 1, 0, 0])
    >>> train(data, "scl-nl", model="linear").predict([[-3], [3]]).tolist()
    [0, 1]
    """
    start, given = time.perf_counter(), TrainingSettings.of(settings)
    check(data, method, given)
    trainer, encoder = open_trainer(data, given, progress)
    trainer.report = report
    labels = TrainingLabels.read(trainer, TRAINING_METHODS[method])
    stage = stage_settings(method, trainer.inputs, labels, trainer.settings)
    record = _record(trainer, encoder, stage, "votes" in labels)
    if checkpoint is not None:
        trainer.keep_checkpoint(Path(checkpoint), record)
    network = TRAINING_METHODS[method].function(trainer, labels, stage)
    notes = trainer.notes
    if trainer.batch_limit < stage.batch_size:
        notes.append(f"The device ran out of memory, so the batches were cut to {trainer.batch_limit} items.")
    record |= trainer.estimates
    record |= {"device": describe(trainer.inputs.device), "seconds": time.perf_counter() - start, "notes": notes}
    progress(1, "Trained")
    model = TrainedNetwork.of(network, encoder, data.classes, record, pd.DataFrame(trainer.history, columns=COLUMNS))
    return model.trained_on(data, given.label_model)


def train_on_losses(trainer: Trainer, labels: TrainingLabels, stage: StageSettings) -> nn.Module:
    """The function of every method that only lowers the losses of its labels."""
    return trainer.train(Objective(labels), stage)


def _record(trainer: Trainer, encoder: Encoder, stage: StageSettings, reads_votes: bool) -> dict[str, Any]:
    """The data and the settings as they were used, in plain values. A checkpoint resumes only under the same."""
    settings, backbone = trainer.settings, trainer.settings.backbone
    kind = "embeddings" if encoder.backbone and not backbone else encoder.kind
    record: dict[str, Any] = {"method": stage.name, "model": trainer.model, "input": kind, "backbone": backbone}
    record |= {"weights": backbone and BACKBONES[backbone].weights, "side": encoder.side or None}
    for name, given in settings.keywords().items():
        value = getattr(stage, name, given)
        record[name] = value.item() if isinstance(value, np.generic) else value
    del record["device"], record["transition"]
    label_model = settings.label_model if isinstance(settings.label_model, str) else "given"
    return record | {"label_model": label_model if reads_votes else None, "fingerprint": trainer.data.fingerprint}


def open_trainer(data: Dataset, settings: TrainingSettings, progress: Progress) -> tuple[Trainer, Encoder]:
    """Put the items on the device. The hidden truth gets no further than the metric of accuracy."""
    backbone, device = settings.backbone, open_device(settings.device)
    model = settings.model or models_for(data, backbone)[0]
    reading = 0.0

    def while_reading(done: float, words: str) -> None:
        nonlocal reading
        reading = (0.8 if backbone else 0.1) * done
        progress(reading, words)

    def while_training(done: float, words: str) -> None:
        progress(reading + (1 - reading) * done, words)

    content = network_content(
        data.for_fit(), str(input_kind(data, model, backbone)), backbone, device.type, while_reading
    )
    encoder = content.encoder
    inputs, settings = Inputs(encoder, content.values, device), replace(settings, model=model)
    trainer = Trainer(data.for_fit(), inputs, settings, while_training, metrics=_accuracy_metric(data, inputs))
    trainer.notes += [*content.notes, *unused_gpus(settings.device, device)]
    if backbone is not None:
        trainer.notes.append(f"On the frozen, pretrained weights {BACKBONES[backbone].weights}, at {encoder.side} px.")
    return trainer, encoder


def _accuracy_metric(data: Dataset, inputs: Inputs) -> dict[str, Metric]:
    if data.truth is None or not len(hidden := np.flatnonzero((data.truth >= 0) & (data.gold < 0))):
        return {}
    items = np.random.default_rng(0).permutation(hidden)[:SCORED_ITEMS]
    truth = data.truth[items]

    def accuracy(network: nn.Module) -> float:
        return float((inputs.logits(network, items).argmax(1).cpu().numpy() == truth).mean())

    return {"accuracy": accuracy}
