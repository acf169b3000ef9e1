"""Noisy labels: a robust loss, and forward correction with a transition matrix that is estimated from the content."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from torch import Tensor

from wsui.learning import losses
from wsui.learning.folds import out_of_fold_logits
from wsui.learning.loop import Trainer
from wsui.learning.targets import IndirectTargets, Loss, TrainingLabels, given_transition, likelihoods_under

ROBUSTNESS = 0.7
"""The q of ``gce``, as its authors set it. At 0 the loss is the cross-entropy, and at 1 the absolute error."""
SURE_SHARE = 0.3
"""Of the items that are predicted to be of a class, the surest are taken to be so."""
PRIOR_LABELS = 20
"""Each row of the transition matrix leans on even noise as on this many labels."""


def gce(logits: Tensor, counts: Tensor) -> Tensor:
    """(1 - p_y^q) / q, summed over the item's labels y: the generalised cross-entropy (Zhang and Sabuncu 2018).

    A label's pull is p_y^q times that of the cross-entropy, so one that the network disbelieves teaches little.
    """
    return (counts * (1 - (ROBUSTNESS * logits.log_softmax(1)).exp())).sum(1) / ROBUSTNESS


@dataclass(frozen=True, eq=False)
class NoisyTargets(IndirectTargets):
    """How often the item was labeled as each class. The usual loss is forward correction (Patrini et al. 2017)."""

    @classmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        data = trainer.data
        counts = data.votes.hard.counts * (data.gold < 0)[:, None]
        robust = cls(trainer.tensor(counts), loss or gce, trainer.tensor(np.ones_like(counts)))
        if loss is not None:
            return robust
        if (matrix := given_transition(trainer, "noisy labels")) is None:
            labels = TrainingLabels(noisy=robust)
            logits = out_of_fold_logits(trainer, labels, counts.argmax(axis=1), "Estimating the noise in the labels")
            matrix = estimate_transition(logits.log_softmax(1).cpu().numpy(), counts)
            trainer.estimates["transition"] = matrix.round(4).tolist()
            trainer.notes.append(_noise_note(matrix, data.classes))
        return replace(robust, loss=losses.forward, likelihoods=trainer.tensor(likelihoods_under(matrix, counts)))


def estimate_transition(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Classes x classes: how likely an item of the row's class is to get the column's label.

    A row is the mix of labels on the items that out-of-fold ``scores`` put most surely in its class. Where another
    label prevails even there, the content does not know that class, and its labels are left as they are.
    """
    n_classes, labeled = counts.shape[1], counts.any(axis=1)
    predicted, found = scores.argmax(axis=1), np.eye(n_classes)
    for number in range(n_classes):
        items = np.flatnonzero(labeled & (predicted == number))
        surest = items[np.argsort(-scores[items, number], kind="stable")[: int(np.ceil(SURE_SHARE * len(items)))]]
        if (mix := counts[surest].sum(axis=0))[number] > np.delete(mix, number).max():
            found[number] = mix
    right = np.trace(found) / found.sum()
    even = np.where(np.eye(n_classes), right, (1 - right) / (n_classes - 1))
    return (found + PRIOR_LABELS * even) / (found.sum(axis=1, keepdims=True) + PRIOR_LABELS)


def _noise_note(matrix: np.ndarray, classes: tuple[str, ...]) -> str:
    mistakes = matrix * (1 - np.eye(len(matrix)))
    note = f"Judged by the content, {mistakes.sum(axis=1).mean():.0%} of a class's labels are wrong on average."
    true, given = np.unravel_index(mistakes.argmax(), mistakes.shape)
    if mistakes.max() < 0.01:
        return note
    return f"{note} The likeliest mistake is {classes[true]} labeled as {classes[given]} ({mistakes.max():.0%})."
