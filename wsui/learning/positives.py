"""Positives only: risks that need no negative labels, given the share of positives among the items.

With l(+) and l(-) an item's loss if it were positive or negative, the risk is
``prior * E_positives l(+) + [E_all l(-) - prior * E_positives l(-)]``. The bracket is the negatives' part.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from wsui.errors import InputError
from wsui.learning.batches import Batch
from wsui.learning.folds import out_of_fold_logits
from wsui.learning.loop import Trainer
from wsui.learning.targets import IndirectTargets, Loss, TrainingLabels
from wsui.methods.positives import class_prior, known_positives, lone_class

POSITIVES_IN_BATCH = 0.2
"""Few positives come round until they are this share of an epoch, so that every batch has some."""
MOST_ROUNDS = 30
HIGHEST_PRIOR = 0.95


def partial_risks(margins: Tensor, kinds: Tensor, prior: float, labeled_share: float) -> tuple[Tensor, Tensor]:
    """The positives' and the negatives' part of a batch's risk, under the sigmoid loss.

    ``margins`` are the log-odds of being positive. ``kinds`` has a column for unlabeled items and one for labeled
    ones, which are ``labeled_share`` of all the items, however many of them the batch has.
    """
    unlabeled, labeled = (margins.sigmoid()[:, None] * kinds).sum(0) / kinds.sum(0).clamp(min=1)
    return prior * (1 - labeled), (1 - labeled_share) * unlabeled - (prior - labeled_share) * labeled


def upu(margins: Tensor, kinds: Tensor, prior: float, labeled_share: float) -> Tensor:
    """One value for the batch: the unbiased estimate of the risk (du Plessis et al. 2015)."""
    positive, negative = partial_risks(margins, kinds, prior, labeled_share)
    return positive + negative


def nnpu(margins: Tensor, kinds: Tensor, prior: float, labeled_share: float) -> Tensor:
    """One value for the batch: that risk, with the negatives' part clipped at zero (Kiryo et al. 2017).

    Where that part is below zero the network has overfitted, and the gradient is the one that raises it again.
    """
    positive, negative = partial_risks(margins, kinds, prior, labeled_share)
    return torch.where(negative < 0, (positive + negative).detach() - negative, positive + negative)


@dataclass(frozen=True, eq=False, kw_only=True)
class PositiveTargets(IndirectTargets):
    """Two columns, for unlabeled and for labeled items. The labeled ones are taken as a random sample of positives."""

    positive: int
    """The class that is labeled."""
    prior: float
    labeled_share: float

    @classmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        positive, labeled = lone_class(trainer.data), known_positives(trainer.data)
        assert positive is not None
        name, share, prior = trainer.data.classes[positive], float(labeled.mean()), trainer.settings.prior
        if prior is None:
            prior = trainer.estimates["prior"] = cls._estimated_prior(trainer, labeled, positive)
        elif prior < share:
            raise InputError(f"prior is {prior:g}, but {share:.1%} of the items are already labeled {name}. Raise it.")
        how = "an estimated" if trainer.settings.prior is None else "the given"
        trainer.notes.append(
            f"Only {name} is labeled, so the other items were taken as a mix, with {how} {prior:.1%} of all the items "
            f"being {name}. This assumes that the labeled ones are typical of their class."
        )
        return cls._of(trainer, labeled, positive, float(prior), loss or nnpu)

    @classmethod
    def _of(cls, trainer: Trainer, labeled: np.ndarray, positive: int, prior: float, loss: Loss) -> Self:
        share, likelihoods = float(labeled.mean()), np.ones((len(labeled), 2))
        likelihoods[labeled, 1 - positive] = 0
        likelihoods[~labeled, positive] = 1 - share / prior
        kinds = trainer.tensor(np.c_[~labeled, labeled])
        return cls(kinds, loss, trainer.tensor(likelihoods), positive=positive, prior=prior, labeled_share=share)

    @classmethod
    def _estimated_prior(cls, trainer: Trainer, labeled: np.ndarray, positive: int) -> float:
        """From networks that tell the labeled items from the rest, which needs no prior."""
        share = float(labeled.mean())
        labels = TrainingLabels(positives=cls._of(trainer, labeled, positive, 1, _labeled_or_not))
        logits = out_of_fold_logits(trainer, labels, labeled, "Estimating the share of positives")
        prior = class_prior((logits[:, positive] - logits[:, 1 - positive]).cpu().numpy(), labeled)
        return max(min(prior, HIGHEST_PRIOR), share)

    @property
    def repeated(self) -> np.ndarray:
        labeled = np.flatnonzero(self.values[:, 1].cpu().numpy())
        wanted = POSITIVES_IN_BATCH * float(self.values.sum())
        return np.tile(labeled, min(int(wanted / (len(labeled) + 1)), MOST_ROUNDS))

    def batch_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        margins = logits[:, self.positive] - logits[:, 1 - self.positive]
        return self.loss(margins, self.values[batch.rows], self.prior, self.labeled_share)


def _labeled_or_not(margins: Tensor, kinds: Tensor, prior: float, labeled_share: float) -> Tensor:
    """The logistic loss, in which the labeled and the unlabeled items count alike in all."""
    costs = torch.nn.functional.softplus(torch.stack([margins, -margins], 1))
    return ((costs * kinds).sum(0) / kinds.sum(0).clamp(min=1)).mean()
