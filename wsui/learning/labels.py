"""Every label that a fit may see, on the device: what they say of each item, and how well predictions explain them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from wsui.data.dataset import Dataset
from wsui.data.weak import transition_matrix
from wsui.errors import InputError
from wsui.learning import losses

DOUBT = 0.01
"""Added to likelihoods when scoring, so that one wrong label cannot decide a comparison."""
CONTRADICTION = 1e-6
"""Keeps some class possible for an item whose labels rule out all of them."""
SHARPNESSES = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 8)


@dataclass(frozen=True, eq=False)
class Labels:
    """Items x classes tensors, and the bags. A kind of label that the run does not use is None."""

    gold: Tensor | None = None
    """One-hot, and all zero for an item without gold."""
    soft: Tensor | None = None
    """A label model's probabilities, and all zero for an item that they say nothing of."""
    ruled_out: Tensor | None = None
    likelihood: Tensor | None = None
    """How likely each class makes the item's complementary labels, the largest being 1."""
    bags: Tensor | None = None
    proportions: Tensor | None = None

    @classmethod
    def of(cls, device: torch.device, **arrays: np.ndarray | None) -> Labels:
        """Move arrays to the device."""
        types = {"ruled_out": torch.bool, "bags": torch.int64}
        present = {name: array for name, array in arrays.items() if array is not None}
        return cls(
            **{
                name: torch.tensor(a, dtype=types.get(name, torch.float32), device=device)
                for name, a in present.items()
            }
        )

    @property
    def device(self) -> torch.device:
        return next(part.device for part in vars(self).values() if part is not None)

    @property
    def items(self) -> np.ndarray:
        """Positions of the items with any label."""
        marks = [part.any(1) for part in (self.gold, self.soft, self.ruled_out) if part is not None]
        if self.bags is not None:
            marks.append(self.bags >= 0)
        return np.flatnonzero(torch.stack(marks).any(0).cpu().numpy())

    def of_items(self, kept: Tensor) -> Labels:
        """Only the labels of the items in the mask ``kept``."""
        parts = {
            name: part * kept[:, None]
            for name in ("gold", "soft", "ruled_out")
            if (part := getattr(self, name)) is not None
        }
        if self.likelihood is not None:
            parts["likelihood"] = torch.where(kept[:, None], self.likelihood, 1)
        if self.bags is not None:
            parts["bags"] = torch.where(kept, self.bags, -1)
        return replace(self, **parts)

    def posterior(self, proba: Tensor) -> Tensor:
        """Probabilities for every item, brought into line with its labels."""
        proba = proba + losses.TINY
        if self.likelihood is not None:
            proba = proba * (self.likelihood + CONTRADICTION)
        for known in (self.soft, self.gold):
            if known is not None:
                proba = proba * torch.where(known.any(1, keepdim=True), known + CONTRADICTION, 1)
        proba = proba / proba.sum(1, keepdim=True)
        if self.bags is not None and self.proportions is not None:
            proba = losses.match_proportions(proba, self.bags, self.proportions)
        return proba if self.gold is None else torch.where(self.gold.any(1, keepdim=True), self.gold, proba)

    def score(self, logits: Tensor, items: np.ndarray) -> float:
        """The mean log-likelihood of the labels of ``items``, whose logits are given. Higher is better.

        The logits are taken at their best temperature, so a network gains nothing by being timid or bold.
        """
        return float(
            torch.stack(
                [self._log_likelihood((sharpness * logits).softmax(1), items) for sharpness in SHARPNESSES]
            ).max()
        )

    def _log_likelihood(self, proba: Tensor, items: np.ndarray) -> Tensor:
        proba = (1 - DOUBT) * proba + DOUBT / proba.shape[1]
        total = sum((known[items] * proba.log()).sum() for known in (self.gold, self.soft) if known is not None)
        if self.likelihood is not None:
            total = total + (self.likelihood[items] * proba).sum(1).log().sum()
        if self.bags is not None and self.proportions is not None:
            total = total + _counts_log_likelihood(proba, self.bags[items], self.proportions)
        return torch.as_tensor(total / len(items))


def _counts_log_likelihood(proba: Tensor, bags: Tensor, proportions: Tensor) -> Tensor:
    """Each bag's count of each class is taken as normal, with the mean and variance that the items give it."""
    proba, bags = proba[bags >= 0], bags[bags >= 0]

    def summed(values: Tensor) -> Tensor:
        return torch.zeros_like(proportions).index_add_(0, bags, values)

    miss, variance = summed(proba - proportions[bags]), summed(proba * (1 - proba))
    rounding = 1 / (2 * np.pi)
    return -(miss**2 / (variance + rounding) + (1 + variance / rounding).log()).sum() / 2


def one_hot_gold(data: Dataset) -> np.ndarray | None:
    """The gold as ``Labels`` holds it."""
    return data.gold[:, None] == np.arange(len(data.classes)) if len(data.gold_items) else None


def complementary_likelihood(data: Dataset, transition: object = None) -> tuple[np.ndarray, str]:
    """Items x classes likelihoods of the complementary labels, and a sentence on the transition matrix behind them."""
    assert data.complementary is not None
    matrix, note = _measured_transition(data) if transition is None else _given_transition(data, transition)
    logs = data.complementary.astype(np.float32) @ np.log(matrix.T + 1e-30).astype(np.float32)
    return np.exp(logs - logs.max(axis=1, keepdims=True)), note


def _given_transition(data: Dataset, transition: object) -> tuple[np.ndarray, str]:
    n_classes = len(data.classes)
    refusal = InputError(f"transition must be {n_classes} x {n_classes} probabilities, each row adding up to 1.")
    try:
        matrix = np.asarray(transition, float)
    except (TypeError, ValueError) as error:
        raise refusal from error
    if matrix.shape != (n_classes, n_classes) or (matrix < 0).any() or not np.allclose(matrix.sum(1), 1, atol=0.02):
        raise refusal
    return matrix, "The complementary labels are read through the given transition matrix."


def _measured_transition(data: Dataset) -> tuple[np.ndarray, str]:
    """Uniform, unless the gold shows noise or, by a chi-squared test at 1%, bias."""
    from scipy.special import chdtrc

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
