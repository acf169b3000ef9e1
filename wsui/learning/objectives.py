"""What a stage of training minimises: a loss on the weak labels, the gold beside it, and perhaps more."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsui.learning import losses
from wsui.learning.batches import Batch, bag_batches, item_batches
from wsui.learning.targets import TrainingLabels

Network = Callable[[Tensor], Tensor]
Predict = Callable[[], Tensor]
"""Gives the network's present logits for every item."""

GOLD_WEIGHT = 3.0
"""What a gold label counts for, beside weak labels."""


class Objective(nn.Module):
    """The sum of one loss for each kind of label. Its parameters and buffers are part of a checkpoint."""

    def __init__(self, labels: TrainingLabels) -> None:
        super().__init__()
        self.labels, self.items, self.bags = labels, np.r_[labels.covered, labels.repeated], labels.bags

    def batches(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """The batches of one epoch."""
        return (
            item_batches(self.items, size, rng) if self.bags is None else bag_batches(self.items, self.bags, size, rng)
        )

    def start_epoch(self, predict: Predict, done: float) -> None:
        """Renew whatever depends on all the items. Tensors are changed in place, since steps may be replayed."""

    def measures(self, predict: Predict) -> dict[str, float]:
        """Further figures for an epoch's row."""
        return {}

    def forward(self, network: nn.Module, run: Network, x: Tensor, batch: Batch) -> Tensor:
        """The loss of a batch. ``run`` applies the network at the run's precision."""
        return self.label_loss(run(x), batch)

    def label_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        terms = [
            GOLD_WEIGHT * loss if kind == "gold" and len(self.labels) > 1 else loss
            for kind, part in self.labels.items()
            for loss in [part.batch_loss(logits, batch)]
        ]
        return batch.mean(sum(terms[1:], terms[0]))


def sharpened(proba: Tensor) -> Tensor:
    """The squares of the probabilities, with each class's share kept, lest the largest class swallow the others."""
    everything = proba.new_zeros(len(proba), dtype=torch.int64)
    squares = functional.normalize(proba.square(), p=1)
    return losses.match_proportions(squares, everything, proba.mean(0, keepdim=True), rounds=5)


class SelfTraining(Objective):
    """Adds the cross-entropy against pseudo-labels, which ``relabel`` makes from the logits before each epoch.

    The new pseudo-labels are averaged with the last ones. ``like`` is any items x classes tensor on the device.
    """

    targets: Tensor

    def __init__(
        self, labels: TrainingLabels, relabel: Callable[[Tensor], Tensor], like: Tensor, weight: float = 1
    ) -> None:
        super().__init__(labels)
        self.items, self.relabel, self.weight = np.r_[np.arange(len(like)), labels.repeated], relabel, weight
        if "gold" in labels and self.bags is None:
            # A few gold items would drown among the pseudo-labels, so they come round until they are a tenth.
            gold = np.flatnonzero(labels["gold"].covered.cpu().numpy())
            self.items = np.r_[self.items, np.tile(gold, min(len(like) // (10 * len(gold) + 1), 30))]
        self.register_buffer("targets", torch.zeros_like(like))

    def start_epoch(self, predict: Predict, done: float) -> None:
        self.targets.lerp_(self.relabel(predict()), 0.5 if done else 1)

    def forward(self, network: nn.Module, run: Network, x: Tensor, batch: Batch) -> Tensor:
        logits = run(x)
        pseudo = batch.mean(losses.cross_entropy(logits, self.targets[batch.rows]))
        return self.label_loss(logits, batch) + self.weight * pseudo
