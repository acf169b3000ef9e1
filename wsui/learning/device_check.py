"""Checks that training works on a device, and times it against a plain loop. Results come one by one."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from wsui.content.devices import describe, has_bfloat16, open_device, unused_gpus
from wsui.data.dataset import Dataset
from wsui.data.weak import with_bags, with_complementary, with_noisy_labels, with_positives
from wsui.learning.model import load_model
from wsui.learning.networks import build_network
from wsui.learning.options import FLAT_MODELS, MODELS
from wsui.learning.training import train
from wsui.methods.table import GOLD_BASELINE, TRAINING_METHODS

Row = dict[str, Any]
CLASSES, LEAST_ACCURACY = 3, 0.8
"""Of the planted task, which is easy: a working device gets nearly all of it right."""
LARGEST_DIFFERENCE = 0.02
"""Between a probability on the device and on the CPU."""
BATCH, TIMED_EPOCHS, EPOCH_SECONDS, MOST_STEPS = 256, 2, 1.5, 120


def check_device(name: str = "auto") -> Iterator[Row]:
    """A row on the device, then one per model and per method that is checked, then one per model that is timed.

    A check or timing that raises gives a row with its ``error``, and the others go on.
    """
    device = open_device(name)
    facts = {"device": describe(device), "torch": torch.__version__, "bfloat16": has_bfloat16(device)}
    yield {"part": "device", **facts, "notes": unused_gpus(name, device)}
    data = _planted_images()
    for model in MODELS:
        yield _attempt("model", model, partial(_check_model, data.reveal(len(data)), model, device))
    for method in TRAINING_METHODS:
        yield _attempt("method", method, partial(_check_method, data, method, device))
    for model in MODELS:
        yield _attempt("speed", model, partial(time_model, model, device))


def _attempt(part: str, name: str, measure: Callable[[], Row]) -> Row:
    try:
        return {"part": part, "name": name, **measure()}
    except Exception as error:
        return {"part": part, "name": name, "passed": False, "error": f"{type(error).__name__}: {error}"}


def _planted_images(items: int = 256) -> Dataset:
    """Noisy images in which the class is the brightest colour, with five noisy sources."""
    rng = np.random.default_rng(0)
    truth = rng.integers(0, CLASSES, items)
    images = rng.integers(0, 128, (items, 8, 8, CLASSES)) + 127 * np.eye(CLASSES)[truth, None, None]
    votes = np.where(rng.random((items, 5)) < 0.7, truth[:, None], rng.integers(0, CLASSES, (items, 5)))
    return Dataset.from_arrays(votes, images=images.astype(np.uint8), truth=truth)


def _learned(labels: np.ndarray, data: Dataset) -> Row:
    accuracy = float((labels == data.truth).mean())
    return {"passed": accuracy >= LEAST_ACCURACY, "accuracy": accuracy}


def _check_method(data: Dataset, method: str, device: torch.device) -> Row:
    """Only a method that needs gold gets it, since the gold alone would hide a broken loss."""
    needs = TRAINING_METHODS[method].needs
    if "positives" in needs:
        assert data.truth is not None
        data = with_positives(Dataset.from_arrays(None, images=data.images, truth=np.minimum(data.truth, 1)), 80)
    elif "noisy" in needs:
        data = with_noisy_labels(data, 0.1)
    else:
        data = with_complementary(with_bags(data, 4)).reveal(60 if "gold" in needs else 0)
    return _learned(train(data, method, model="mlp", device=device.type, epochs=10).predict(data), data)


def _check_model(data: Dataset, model: str, device: torch.device) -> Row:
    """The model learns, and its saved file predicts the same on the CPU."""
    trained = train(data, GOLD_BASELINE, model=model, device=device.type, epochs=4)
    proba = trained.predict_proba(data)
    with tempfile.TemporaryDirectory() as folder:
        trained.save(path := Path(folder) / "model")
        difference = float(abs(load_model(path, "cpu").predict_proba(data) - proba).max())
    row = _learned(proba.argmax(axis=1), data)
    return row | {"passed": row["passed"] and difference <= LARGEST_DIFFERENCE, "difference": difference}


def time_model(model: str, device: torch.device) -> Row:
    """Examples a second of ``wsui.train`` and of a plain float32 DataLoader loop, on the same images and batches.

    The plain loop is given every benefit: images standardised beforehand, no augmentation, no loss read back, and on
    a GPU the better of loading in the main process and in four workers with pinned memory. Each figure is the best
    epoch after an untimed first one. An epoch has as many steps as the plain loop takes in ``EPOCH_SECONDS``.
    """
    shape = (28, 28) if model in FLAT_MODELS else (32, 32, 3)
    trial = _plain_speed(_random_images(1, shape), model, device, workers=0, epochs=1)
    data = _random_images(int(np.clip(EPOCH_SECONDS * trial / BATCH, 1, MOST_STEPS)), shape)
    plain = max(_plain_speed(data, model, device, workers) for workers in ((0,) if device.type == "cpu" else (0, 4)))
    trained = train(data, GOLD_BASELINE, model=model, device=device.type, epochs=1 + TIMED_EPOCHS, batch_size=BATCH)
    return {"plain": plain, "wsui": float(trained.history["examples_per_second"][1:].max())}


def _random_images(steps: int, shape: tuple[int, ...]) -> Dataset:
    rng, count = np.random.default_rng(0), steps * BATCH
    return Dataset.from_arrays(None, np.arange(count) % 10, images=rng.integers(0, 256, (count, *shape), np.uint8))


def _plain_speed(data: Dataset, model: str, device: torch.device, workers: int, epochs: int = TIMED_EPOCHS) -> float:
    x = torch.tensor(data.images)
    x = x.view(*x.shape[:3], -1).permute(0, 3, 1, 2).contiguous().float()
    items = TensorDataset((x - x.mean()) / x.std(), torch.tensor(data.gold).long())
    loader = DataLoader(items, BATCH, True, num_workers=workers, pin_memory=workers > 0, persistent_workers=workers > 0)
    network = build_network(model, tuple(x.shape[1:]), len(data.classes)).to(device)
    optimiser, speeds = torch.optim.AdamW(network.parameters()), []
    for _ in range(1 + epochs):
        start = time.perf_counter()
        for images, labels in loader:
            optimiser.zero_grad()
            loss = functional.cross_entropy(network(images.to(device)), labels.to(device))
            loss.backward()
            optimiser.step()
        loss.item()
        speeds.append(len(data) / (time.perf_counter() - start))
    return max(speeds[1:])
