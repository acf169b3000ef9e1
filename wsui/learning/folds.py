"""Predictions by networks that have not seen the item, from which the noise or the class prior is estimated."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from wsui.learning.defaults import FIRST_SHARE, stage_settings
from wsui.learning.loop import Trainer
from wsui.learning.objectives import Objective
from wsui.learning.targets import TrainingLabels


def out_of_fold_logits(trainer: Trainer, labels: TrainingLabels, groups: np.ndarray, words: str) -> Tensor:
    """Every item's logits from a short fit to the other half of the items. Each of the ``groups`` is halved evenly.

    These fits leave nothing in the run's history or checkpoint. ``words`` describe them in its progress.
    """
    aside = replace(trainer, progress=lambda *_: trainer.progress(0, words), report=None, metrics={}, history=[])
    with trainer.seeded(2**30) as rng:
        half = np.lexsort((rng.random(len(groups)), groups)).argsort() % 2 == 0
    stage = stage_settings("estimate", trainer.inputs, labels, trainer.settings)
    stage = replace(stage, epochs=math.ceil(FIRST_SHARE * stage.epochs))
    logits = torch.zeros(len(groups), len(trainer.data.classes), device=trainer.inputs.device)
    for seen in (half, ~half):
        part = labels.of_items(trainer.tensor(seen, torch.bool))
        if len(part.covered) and len(unseen := np.flatnonzero(~seen)):
            logits[unseen] = trainer.inputs.logits(aside.train(Objective(part), stage), unseen)
    return logits
