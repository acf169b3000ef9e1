"""``wsui.train``: from a dataset and a method's name to a trained model."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from wsui.data.dataset import Dataset
from wsui.learning.defaults import default_settings
from wsui.learning.devices import describe, open_device
from wsui.learning.encoders import Encoder, fit_encoder
from wsui.learning.inputs import Inputs
from wsui.learning.labels import Labels
from wsui.learning.loop import COLUMNS, Gauge, Row, Run
from wsui.learning.model import Model
from wsui.learning.options import BACKBONES, check, models_for
from wsui.learning.recipes import follow_recipe, given_probabilities, labels_for
from wsui.learning.steps import Settings
from wsui.progress import Progress, silent

SCORED_ITEMS = 5000
"""The most items on which each epoch's accuracy is measured."""


def train(
    data: Dataset,
    method: str = "auto",
    *,
    model: str | None = None,
    backbone: str | None = None,
    device: str = "auto",
    seed: int = 0,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    mirror: bool = False,
    label_model: Any = "auto",
    transition: Any = None,
    progress: Progress = silent,
    report: Callable[[Row], None] | None = None,
    checkpoint: str | Path | None = None,
) -> Model:
    """Train a classifier on the dataset's weak labels and gold. Settings left as None are chosen for the data.

    ``mirror`` also trains on images flipped left to right. ``label_model`` combines the votes: a method of
    ``wsui.fit``, its result, or probabilities. ``transition`` has, for each class, the probability of each
    complementary label. ``report`` receives a row of ``Model.history`` after each epoch. The run is saved to the file
    ``checkpoint`` as it goes, and resumes from it.
    """
    start = time.perf_counter()
    given: dict[str, Any] = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    check(data, method, model=model, backbone=backbone, device=device, seed=seed, label_model=label_model, **given)
    seen = data.for_fit()
    run, encoder = open_run(data, model, backbone, device, seed, progress)
    labels = labels_for(run, seen, method, label_model, transition)
    settings = settings_for(run, labels, mirror, **given)
    record: dict[str, Any] = {
        "method": method,
        "model": run.model,
        "input": encoder.kind,
        "backbone": backbone,
        "weights": backbone and BACKBONES[backbone].weights,
        "side": encoder.side or None,
        "seed": int(seed),
        "epochs": int(settings.epochs),
        "batch_size": int(settings.batch_size),
        "learning_rate": float(settings.learning_rate),
        "mirror": bool(mirror),
        "label_model": None if labels.soft is None else label_model if isinstance(label_model, str) else "given",
        "fingerprint": seen.fingerprint,
    }
    run.report = report
    if checkpoint is not None:
        arrays = [] if isinstance(label_model, str) else [given_probabilities(seen, label_model)]
        run.keep_checkpoint(Path(checkpoint), _signature(record, *arrays, transition))
    network = follow_recipe(run, seen, method, labels, settings)
    if run.batch_limit < settings.batch_size:
        run.notes.append(f"The device ran out of memory, so the batches were cut to {run.batch_limit} items.")
    record |= {"device": describe(run.inputs.device), "seconds": time.perf_counter() - start, "notes": run.notes}
    progress(1, "Trained")
    return Model(network.eval(), encoder, data.classes, record, pd.DataFrame(run.history, columns=COLUMNS))


def open_run(
    data: Dataset, model: str | None, backbone: str | None, device: str, seed: int, progress: Progress
) -> tuple[Run, Encoder]:
    """Put the items on the device. The hidden truth gets no further than the gauge of the accuracy."""
    model, opened = model or models_for(data, backbone)[0], open_device(device)
    reading = 0.0

    def while_reading(done: float, words: str) -> None:
        nonlocal reading
        reading = (0.8 if backbone else 0.1) * done
        progress(reading, words)

    def while_training(done: float, words: str) -> None:
        progress(reading + (1 - reading) * done, words)

    encoder, values, notes = fit_encoder(data.for_fit(), model, backbone, opened.type, while_reading)
    inputs = Inputs(encoder, values, opened)
    gauges = _accuracy_gauge(data, inputs)
    run = Run(inputs, model, len(data.classes), int(seed), while_training, gauges=gauges, notes=list(notes))
    if backbone is not None:
        run.notes.append(f"On the frozen, pretrained weights {BACKBONES[backbone].weights}, at {encoder.side} px.")
    return run, encoder


def settings_for(run: Run, labels: Labels, mirror: bool = False, **given: Any) -> Settings:
    """The defaults for these labels, under the settings that were given."""
    largest_bag = 1 if labels.bags is None else int(labels.bags[labels.bags >= 0].cpu().bincount().max())
    settings = default_settings(run.inputs, run.model, len(labels.items), largest_bag, mirror)
    return replace(settings, **{name: value for name, value in given.items() if value is not None})


def _accuracy_gauge(data: Dataset, inputs: Inputs) -> dict[str, Gauge]:
    if data.truth is None or not len(hidden := np.flatnonzero((data.truth >= 0) & (data.gold < 0))):
        return {}
    items = np.random.default_rng(0).permutation(hidden)[:SCORED_ITEMS]
    truth = data.truth[items]

    def accuracy(network: nn.Module) -> float:
        return float((inputs.logits(network, items).argmax(1).cpu().numpy() == truth).mean())

    return {"accuracy": accuracy}


def _signature(record: dict[str, Any], *arrays: Any) -> str:
    contents = b"".join(np.asarray(array, float).tobytes() for array in arrays if array is not None)
    return hashlib.sha256(ascii(record).encode() + contents).hexdigest()
