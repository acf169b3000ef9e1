"""The losses, as functions of logits. Each gives one value per item unless it says otherwise.

``ruled_out`` is an items x classes mask of complementary labels. p is the softmax of the logits, and K the classes.
"""

import torch
from torch import Tensor

TINY = 1e-12


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """-sum_k t_k log p_k, against probabilities. A row of zeros costs nothing."""
    return -(targets * logits.log_softmax(1)).sum(1)


def divergence(logits: Tensor, others: Tensor) -> Tensor:
    """KL(p || q), from the logits of each."""
    log_p = logits.log_softmax(1)
    return (log_p.exp() * (log_p - others.log_softmax(1))).sum(1)


def proportion(logits: Tensor, shares: Tensor, slots: Tensor) -> Tensor:
    """KL(proportions || mean of p) of each item's bag, so that a bag counts by its size.

    ``shares`` has the proportions of each item's bag. ``slots`` numbers the bags from 0 to at most the items.
    """
    totals = logits.new_zeros(len(logits) + 1, logits.shape[1]).index_add(0, slots, logits.softmax(1))
    own = totals.index_select(0, slots)
    return (torch.xlogy(shares, shares) - shares * (own / own.sum(1, keepdim=True) + TINY).log()).sum(1)


def partial_risks(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """Items x classes: each class's part of ``ure``. Over all items, its mean estimates a risk, which is positive."""
    named = ruled_out.sum(1, keepdim=True)
    weights = 1 - (logits.shape[1] - 1) * ruled_out / named.clamp(min=1)
    return -weights * logits.log_softmax(1) * (named > 0)


def ure(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """(K - 1) log p_c - sum_k log p_k, averaged over the complementary labels c (Ishida et al. 2019)."""
    return partial_risks(logits, ruled_out).sum(1)


def ure_nn(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """One value for the batch: the classes' risks, each clipped at zero."""
    return partial_risks(logits, ruled_out).mean(0).clamp(min=0).sum()


def ure_ga(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """One value for the batch: the risk or, where some classes' risks are negative, how far below zero they are."""
    risks = partial_risks(logits, ruled_out).mean(0)
    return torch.where(risks.min() < 0, -risks.clamp(max=0).sum(), risks.sum())


def scl_nl(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """-log(1 - sum_c p_c) over the complementary labels c (Kim et al. 2019)."""
    return -logits.log_softmax(1).masked_fill(ruled_out, -torch.inf).logsumexp(1)


def scl_exp(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """exp(sum_c p_c) over the complementary labels c (Chou et al. 2020)."""
    return (logits.softmax(1) * ruled_out).sum(1).exp()


def forward(logits: Tensor, likelihood: Tensor) -> Tensor:
    """-log sum_k p_k L_k, where L_k is how likely the item's labels are if its class is k (Yu et al. 2018)."""
    return -(logits.log_softmax(1) + (likelihood + TINY).log()).logsumexp(1)


def adversarial(logits: Tensor, prices: Tensor, smoothing: float) -> Tensor:
    """max_y (-log p_y - price_y): the cross-entropy against an adversary who pays a price for each label.

    With ``smoothing`` s above 0 the maximum is the soft one, s log sum_y exp(. / s).
    """
    gains = -logits.log_softmax(1) - prices
    return smoothing * (gains / smoothing).logsumexp(1) if smoothing else gains.amax(1)


def match_proportions(proba: Tensor, bags: Tensor, proportions: Tensor, rounds: int = 30) -> Tensor:
    """The probabilities nearest to ``proba`` whose mean in each bag is its proportions, by Sinkhorn's scaling.

    Items of bag -1 are left as they are.
    """
    rows, inside, proba = bags.clamp(min=0), (bags >= 0)[:, None], proba + TINY
    for _ in range(rounds):
        totals = torch.zeros_like(proportions).index_add_(0, rows, proba * inside)
        proba = torch.where(inside, proba * (proportions / (totals + TINY)).index_select(0, rows), proba) + TINY**2
        proba = proba / proba.sum(1, keepdim=True)
    return proba
