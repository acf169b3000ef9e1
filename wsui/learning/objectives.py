"""What a stage of training minimises: a loss on the weak labels, the gold beside it, and perhaps more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsui.learning import losses
from wsui.learning.batches import Batch, bag_batches, item_batches
from wsui.learning.labels import Labels

Network = Callable[[Tensor], Tensor]
Predict = Callable[[], Tensor]
"""Gives the network's present logits for every item."""

GOLD_WEIGHT = 3.0
COMPLEMENTARY_LOSSES = {
    "ure": losses.ure,
    "ure-nn": losses.ure_nn,
    "ure-ga": losses.ure_ga,
    "scl-nl": losses.scl_nl,
    "scl-exp": losses.scl_exp,
}


class Objective(nn.Module):
    """The sum of one loss for each kind of label. Its parameters and buffers are part of a checkpoint.

    Complementary labels go through the named loss, or else through their likelihood.
    """

    def __init__(self, labels: Labels, complementary_loss: str | None = None) -> None:
        super().__init__()
        self.labels, self.items = labels, labels.items
        self.bags = None if labels.bags is None else labels.bags.cpu().numpy()
        self.complementary_loss = COMPLEMENTARY_LOSSES.get(complementary_loss or "")
        weak = (labels.soft, labels.ruled_out, labels.bags)
        self.gold_weight = 1.0 if all(part is None for part in weak) else GOLD_WEIGHT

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
        labels, rows, terms = self.labels, batch.rows, []
        if labels.gold is not None:
            terms.append(self.gold_weight * losses.cross_entropy(logits, labels.gold[rows]))
        if labels.soft is not None:
            terms.append(losses.cross_entropy(logits, labels.soft[rows]))
        if labels.ruled_out is not None and self.complementary_loss is not None:
            terms.append(self.complementary_loss(logits, labels.ruled_out[rows]))
        elif labels.likelihood is not None:
            terms.append(losses.forward(logits, labels.likelihood[rows]))
        if labels.bags is not None and labels.proportions is not None:
            bags = labels.bags[rows]
            terms.append(losses.proportion(logits, labels.proportions[bags], batch.slots) * (bags >= 0))
        return batch.mean(sum(terms[1:], terms[0]))


class VirtualAdversarial(Objective):
    """Adds the divergence under the change of the input that moves the prediction most (Tsai and Lin 2020).

    One power iteration finds the direction. Its probe is a fraction of the radius rather than the authors' 1e-6,
    which vanishes in bfloat16.
    """

    WEIGHT, RAMP, PROBE = 0.05, 0.4, 0.25
    RADIUS = 6 / np.sqrt(3 * 32 * 32)
    """The authors' radius on CIFAR, per unit of the input's length."""

    def forward(self, network: nn.Module, run: Network, x: Tensor, batch: Batch) -> Tensor:
        logits = run(x)
        radius = self.RADIUS * x.flatten(1).square().sum(1).mean().sqrt()
        with _frozen_statistics(network):
            probe = (self.PROBE * radius * _unit(torch.randn_like(x))).requires_grad_()
            (direction,) = torch.autograd.grad(losses.divergence(logits.detach(), run(x + probe)).sum(), probe)
            change = losses.divergence(logits.detach(), run(x + radius * _unit(direction)))
        ramp = (-5 * (1 - batch.done / self.RAMP).clamp(min=0).square()).exp()
        return self.label_loss(logits, batch) + self.WEIGHT * ramp * batch.mean(change)


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors.flatten(1), eps=1e-20).view_as(vectors)


@contextmanager
def _frozen_statistics(network: nn.Module) -> Iterator[None]:
    momenta = {layer: layer.momentum for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)}
    try:
        for layer in momenta:
            layer.momentum = 0
        yield
    finally:
        for layer, momentum in momenta.items():
            layer.momentum = momentum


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

    def __init__(self, labels: Labels, relabel: Callable[[Tensor], Tensor], like: Tensor, weight: float = 1) -> None:
        super().__init__(labels)
        self.items, self.relabel, self.weight = np.arange(len(like)), relabel, weight
        if labels.gold is not None and labels.bags is None:
            # A few gold items would drown among the pseudo-labels, so they come round until they are a tenth.
            gold = np.flatnonzero(labels.gold.any(1).cpu().numpy())
            self.items = np.r_[self.items, np.tile(gold, min(len(like) // (10 * len(gold) + 1), 30))]
        self.register_buffer("targets", torch.zeros_like(like))

    def start_epoch(self, predict: Predict, done: float) -> None:
        self.targets.lerp_(self.relabel(predict()), 0.5 if done else 1)

    def forward(self, network: nn.Module, run: Network, x: Tensor, batch: Batch) -> Tensor:
        logits = run(x)
        pseudo = batch.mean(losses.cross_entropy(logits, self.targets[batch.rows]))
        return self.label_loss(logits, batch) + self.weight * pseudo
