"""Each kind of label on the device: the items that it covers, its loss, and what it says of an item's class."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from scipy.special import chdtrc
from torch import Tensor

from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.weak import transition_matrix
from wsui.errors import InputError
from wsui.learning import losses
from wsui.learning.batches import Batch
from wsui.learning.supervision import SUPERVISION, kinds_fitted, kinds_in
from wsui.methods.table import Method, fit_model, title

if TYPE_CHECKING:
    from wsui.learning.loop import Trainer

Loss = Callable[..., Tensor]
DOUBT = 0.01
"""Added to likelihoods when scoring, so that one wrong label cannot decide a comparison."""
CONTRADICTION = 1e-6
"""Keeps some class possible for an item whose labels rule out all of them."""
SHARPNESSES = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 8)


@dataclass(frozen=True, eq=False)
class Targets(ABC):
    """One kind of label. ``values`` has a row per item, which is all zero where the item has no such label.

    ``loss`` takes a batch's logits and its rows of ``values``. A method's own loss replaces the kind's usual one.
    """

    values: Tensor
    loss: Loss

    @classmethod
    @abstractmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        """The labels of this kind in the trainer's data."""

    @property
    def covered(self) -> Tensor:
        """A mask of the items that have such a label."""
        return self.values.any(1)

    @property
    def repeated(self) -> np.ndarray:
        """Positions of the items that an epoch sees again, once for each further time."""
        return np.empty(0, np.intp)

    def of_items(self, kept: Tensor) -> Self:
        """Only the labels of the items in the mask ``kept``."""
        return replace(self, values=self.values * kept[:, None])

    def batch_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        return self.loss(logits, self.values[batch.rows])

    def likelihood(self) -> Tensor | float:
        """Items x classes: how likely each class makes the item's own label, up to a factor."""
        return torch.where(self.covered[:, None], self.values + CONTRADICTION, 1)

    def enforce(self, proba: Tensor) -> Tensor:
        """Every item's probabilities, changed to agree with what these labels state exactly."""
        return proba

    def log_likelihood(self, proba: Tensor, items: np.ndarray) -> Tensor:
        """That of the labels of ``items``, whose probabilities are given."""
        return (self.values[items] * proba.log()).sum()


class GoldTargets(Targets):
    """The gold, one-hot."""

    @classmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        one_hot = trainer.data.gold[:, None] == np.arange(len(trainer.data.classes))
        return cls(trainer.tensor(one_hot), loss or losses.cross_entropy)

    def enforce(self, proba: Tensor) -> Tensor:
        return torch.where(self.covered[:, None], self.values, proba)


class VoteTargets(Targets):
    """A label model's probabilities for the items with a vote and no gold.

    They cover all the items without gold if they are given, or if the sources name only one class: the others are
    then known only by the sources' silence.
    """

    @classmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        data, label_model = trainer.data, trainer.settings.label_model
        taught = data.gold < 0
        if isinstance(label_model, str):
            proba = fit_model(data, label_model, trainer.seed, lambda _, words: trainer.progress(0, words)).proba
            if data.votes.totals.any(axis=0).sum() > 1:
                taught &= data.votes.per_item > 0
            trainer.notes.append(f"The votes were combined by the label model {title(label_model)}.")
        else:
            proba = _given_labels(data, label_model)
            trainer.given_arrays.append(proba)
        return cls(trainer.tensor(proba * taught[:, None]), loss or losses.cross_entropy)


@dataclass(frozen=True, eq=False)
class IndirectTargets(Targets):
    """Labels that arise from the item's class by chance. The loss ``forward`` reads their ``likelihoods``."""

    likelihoods: Tensor
    """How likely each class makes the item's labels, the largest being 1."""

    def of_items(self, kept: Tensor) -> Self:
        return replace(super().of_items(kept), likelihoods=torch.where(kept[:, None], self.likelihoods, 1))

    def batch_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        return self.loss(logits, (self.likelihoods if self.loss is losses.forward else self.values)[batch.rows])

    def likelihood(self) -> Tensor:
        return self.likelihoods + CONTRADICTION

    def log_likelihood(self, proba: Tensor, items: np.ndarray) -> Tensor:
        return (self.likelihood()[items] * proba).sum(1).log().sum()


class ComplementaryTargets(IndirectTargets):
    """A mask of the classes that are ruled out. The usual loss reads them through a transition matrix."""

    @classmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        data = trainer.data
        assert data.complementary is not None
        ruled_out = trainer.tensor(data.complementary, torch.bool)
        if loss is not None:
            return cls(ruled_out, loss, (~ruled_out).float())
        if (matrix := given_transition(trainer, "complementary labels")) is None:
            matrix, note = _measured_transition(data)
            trainer.notes.append(note)
        return cls(ruled_out, losses.forward, trainer.tensor(likelihoods_under(matrix, data.complementary)))


@dataclass(frozen=True, eq=False)
class BagTargets(Targets):
    """``values`` are the bags' proportions, a row per bag. Its loss also takes the batch's ``slots``."""

    bags: Tensor
    """Each item's bag, or -1."""

    @classmethod
    def read(cls, trainer: Trainer, loss: Loss | None) -> Self:
        data = trainer.data
        return cls(trainer.tensor(data.proportions), loss or losses.proportion, trainer.tensor(data.bags, torch.int64))

    @property
    def covered(self) -> Tensor:
        return self.bags >= 0

    def of_items(self, kept: Tensor) -> Self:
        return replace(self, bags=torch.where(kept, self.bags, -1))

    def batch_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        bags = self.bags[batch.rows]
        return self.loss(logits, self.values[bags], batch.slots) * (bags >= 0)

    def likelihood(self) -> float:
        return 1

    def enforce(self, proba: Tensor) -> Tensor:
        return losses.match_proportions(proba, self.bags, self.values)

    def log_likelihood(self, proba: Tensor, items: np.ndarray) -> Tensor:
        """Each bag's count of each class is taken as normal, with the mean and variance that the items give it."""
        bags = self.bags[items]
        proba, bags = proba[bags >= 0], bags[bags >= 0]

        def summed(values: Tensor) -> Tensor:
            return torch.zeros_like(self.values).index_add_(0, bags, values)

        miss, variance = summed(proba - self.values[bags]), summed(proba * (1 - proba))
        rounding = 1 / (2 * np.pi)
        return -(miss**2 / (variance + rounding) + (1 + variance / rounding).log()).sum() / 2


class TrainingLabels(dict[str, Targets]):
    """All the labels that a run learns from, by their kind's name in ``SUPERVISION``."""

    @classmethod
    def read(cls, trainer: Trainer, method: Method) -> Self:
        """The gold, and the weak labels that the method fits, under its own loss if it has one."""
        labels = cls()
        for kind in kinds_fitted(method, kinds_in(trainer.data), trainer.settings):
            loss = method.loss_function if method.loss and kind == method.supervision else None
            labels[kind] = resolve_name(f"wsui.learning.{SUPERVISION[kind].targets}").read(trainer, loss)
        return labels

    @property
    def covered(self) -> np.ndarray:
        """Positions of the items with any label."""
        return np.flatnonzero(torch.stack([part.covered for part in self.values()]).any(0).cpu().numpy())

    @property
    def bags(self) -> np.ndarray | None:
        """Each item's bag, or -1. Batches and held-out parts keep a bag's items together."""
        return next((part.bags.cpu().numpy() for part in self.values() if isinstance(part, BagTargets)), None)

    @property
    def repeated(self) -> np.ndarray:
        return np.concatenate([part.repeated for part in self.values()])

    def without(self, *kinds: str) -> TrainingLabels:
        return TrainingLabels({name: part for name, part in self.items() if name not in kinds})

    def of_items(self, kept: Tensor) -> TrainingLabels:
        return TrainingLabels({name: part.of_items(kept) for name, part in self.items()})

    def posterior(self, proba: Tensor) -> Tensor:
        """Probabilities for every item, brought into line with its labels."""
        proba = proba + losses.TINY
        for part in self.values():
            proba = proba * part.likelihood()
        proba = proba / proba.sum(1, keepdim=True)
        for part in self.values():
            proba = part.enforce(proba)
        return proba

    def score(self, logits: Tensor, items: np.ndarray) -> float:
        """The mean log-likelihood of the labels of ``items``, whose logits are given. Higher is better.

        The logits are taken at their best temperature, so a network gains nothing by being timid or bold.
        """
        scores = []
        for sharpness in SHARPNESSES:
            proba = (1 - DOUBT) * (sharpness * logits).softmax(1) + DOUBT / logits.shape[1]
            scores.append(torch.stack([part.log_likelihood(proba, items) for part in self.values()]).sum())
        return float(torch.stack(scores).max() / len(items))


def given_transition(trainer: Trainer, labels: str) -> np.ndarray | None:
    """The setting ``transition``, checked and noted, if there is one. ``labels`` names what it is for."""
    if trainer.settings.transition is None:
        return None
    size = len(trainer.data.classes)
    refusal = f"transition must be {size} x {size} probabilities, each row adding up to 1."
    matrix = _probabilities(trainer.settings.transition, (size, size), refusal)
    trainer.given_arrays.append(matrix)
    trainer.notes.append(f"The {labels} are read through the given transition matrix.")
    return matrix


def likelihoods_under(transition: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Items x classes: how likely each class makes the labels that ``counts`` counts, the largest being 1."""
    logs = counts.astype(np.float32) @ np.log(transition.T + 1e-30).astype(np.float32)
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _given_labels(data: Dataset, label_model: Any) -> np.ndarray:
    """The probabilities of a ``Result``, or an array of them, checked against the dataset."""
    shape = (len(data), len(data.classes))
    refusal = (
        f"label_model must be a method's name, or a Result or probabilities for these {shape[0]:,} items and "
        f"{shape[1]:,} classes."
    )
    if not isinstance(label_model, Result):
        return _probabilities(label_model, shape, refusal)
    if not (label_model.data.ids.equals(data.ids) and label_model.data.classes == data.classes):
        raise InputError(refusal)
    return label_model.model.proba


def _probabilities(given: Any, shape: tuple[int, int], refusal: str) -> np.ndarray:
    try:
        rows = np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise InputError(refusal) from error
    if rows.shape != shape or (rows < 0).any() or not np.allclose(rows.sum(axis=1), 1, atol=0.02):
        raise InputError(refusal)
    return rows


def _measured_transition(data: Dataset) -> tuple[np.ndarray, str]:
    """Uniform, unless the gold shows noise or, by a chi-squared test at 1%, bias."""
    assert data.complementary is not None
    n_classes = len(data.classes)
    counts = np.zeros((n_classes, n_classes))
    np.add.at(counts, data.gold[data.gold_items], data.complementary[data.gold_items])
    noise = min(np.trace(counts) / (counts.sum() + 1), 0.9)
    even = transition_matrix(n_classes, "noisy", noise)
    named = counts * (1 - np.eye(n_classes))
    expected = named.sum(axis=1, keepdims=True) * transition_matrix(n_classes)
    statistic = ((named - expected) ** 2 / np.maximum(expected, 1e-9)).sum()
    if n_classes > 2 and counts.any() and chdtrc(named.any(axis=1).sum() * (n_classes - 2), statistic) < 0.01:
        matrix = counts + n_classes * even
        return matrix / matrix.sum(axis=1, keepdims=True), "The complementary labels' bias was measured on the gold."
    noisy = f", with {noise:.1%} noise as measured on the gold" if noise else ""
    return even, f"The complementary labels are taken as uniform{noisy}."
