"""Two ways to learn more from bags than their proportions alone teach: LLP-VAT, and labels by optimal transport."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsui.learning import losses
from wsui.learning.batches import Batch
from wsui.learning.loop import Trainer
from wsui.learning.objectives import Network, Objective, SelfTraining, sharpened
from wsui.learning.steps import StageSettings
from wsui.learning.targets import TrainingLabels


def train_vat(trainer: Trainer, labels: TrainingLabels, stage: StageSettings) -> nn.Module:
    """Match the proportions, and resist small adversarial changes of the input."""
    return trainer.train(VirtualAdversarial(labels), stage)


def train_transport(trainer: Trainer, labels: TrainingLabels, stage: StageSettings) -> nn.Module:
    """Half the epochs on the proportions alone, so that the first assignment of labels is more than a guess."""
    trainer.planned_epochs, first = stage.epochs, stage.epochs // 2
    network = trainer.train(Objective(labels), replace(stage, name="proportions", epochs=first))
    logits = trainer.inputs.logits(network)
    assigned = SelfTraining(labels, lambda logits: labels.posterior(sharpened(logits.softmax(1))), logits)
    return trainer.train(assigned, replace(stage, name="assigned labels", epochs=stage.epochs - first), network)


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
