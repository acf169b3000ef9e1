"""The settings of a run where the user gives none. They depend on the sizes of things, never on the labels' values."""

import math
from dataclasses import replace

import numpy as np

from wsui.learning.augment import Augmentation
from wsui.learning.inputs import Inputs
from wsui.learning.options import FLAT_MODELS
from wsui.learning.settings import TrainingSettings
from wsui.learning.steps import StageSettings
from wsui.learning.targets import TrainingLabels

FIRST_SHARE, LATER_SHARE = 0.4, 0.7
"""Of the run's epochs, where it has several stages: what a first fit takes, and each later stage."""
LARGEST_BATCH = 1024
SMALLEST_SHIFTED_SIDE = 16
"""In a smaller image, a shift of one pixel already changes what it shows."""


def stage_settings(name: str, inputs: Inputs, labels: TrainingLabels, given: TrainingSettings) -> StageSettings:
    """The user's settings, with defaults for these labels in place of those that were left open."""
    model, n_items, bags = given.model, len(labels.covered), labels.bags
    largest_bag = 1 if bags is None else int(np.bincount(bags[bags >= 0]).max())
    flat, on_cpu = model in FLAT_MODELS, inputs.device.type == "cpu"
    size = 256 if n_items >= 20_000 else 128 if n_items >= 4000 else 64 if n_items >= 400 else 16
    # Batch normalisation removes what a batch has in common, and with one bag in the batch that is the whole signal.
    size = max(size, min(largest_bag * (1 if flat else 4), LARGEST_BATCH))
    steps = math.ceil(n_items / size)
    if flat or model == "cnn":
        epochs = int(np.clip(600 // steps, 20 if flat or not on_cpu else 8, 60))
    else:
        epochs = int(np.clip(120 // steps, 5, 30)) if on_cpu else 100
    if model == "linear":
        rate = 0.05 / (1 if inputs.are_terms else math.sqrt(math.prod(inputs.shape)))
    else:
        rate = 1e-3 if flat else 3e-3
    shifts = not flat and inputs.are_pixels and min(inputs.shape[1:]) >= SMALLEST_SHIFTED_SIDE
    return StageSettings(
        name,
        int(given.epochs or epochs),
        int(given.batch_size or size),
        float(given.learning_rate or rate),
        weight_decay=0.5 if model == "mlp" else 0.05,
        augmentation=Augmentation(shift=1 / 8 if shifts else 0, mirror=given.mirror and inputs.are_pixels),
        mixed=model != "linear",
    )


def strong_augmentation(inputs: Inputs, model: str, plain: Augmentation) -> Augmentation:
    """The changes under which self-training asks for the same label."""
    if inputs.are_terms:
        return replace(plain, drop=0.3)
    if not inputs.are_pixels or min(inputs.shape[1:]) < SMALLEST_SHIFTED_SIDE:
        # The more values an item has, the more of the noise averages out.
        return replace(plain, noise=min(math.sqrt(math.prod(inputs.shape)) / 12, 1))
    if model == "linear":
        return replace(plain, drop=0.1)
    if model == "mlp":
        return replace(plain, shift=1 / 14, turn=12, zoom=0.1)
    return replace(plain, turn=12, zoom=0.1, erase=0.4)
