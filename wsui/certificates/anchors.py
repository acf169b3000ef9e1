"""Anchors: labelings that a certificate can test, because the gold that tests them had no part in making them.

Each has a weight that was also fixed beforehand, and the weights of all possible anchors add up to at most 1.
"""

from dataclasses import dataclass
from math import lgamma, log

import numpy as np

from wsui.analysis.voting import Subset, decide, majority, tie_order
from wsui.certificates.imitation import imitations
from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.methods.table import fit_model

SHARES = {"single": 0.14, "subset": 0.02, "all": 0.04, "constant": 0.02, "imitation": 0.36}
REFIT_SHARES = {"auto": 0.35} | dict.fromkeys(
    ("dawid-skene", "gold-only", "all", "amcl-cc", "amcl-lr", "minimax"), 0.01
)
PRUNING_SHARE = 0.01
_TEACHING_ITEMS = 5_000


@dataclass(frozen=True, eq=False)
class Anchor:
    """A labeling with its share of the failure probability, and the subset whose vote it is, if any."""

    labels: np.ndarray
    log_weight: float
    name: str
    subset: Subset | None = None


def subset_anchor(data: Dataset, subset: Subset) -> Anchor:
    """Any subset's vote is an anchor: its size has a share, split evenly over the choices of members and flips."""
    size, n_classes = len(subset.members), len(data.classes)
    flips = size * log(2) if n_classes == 2 else 0
    if size == 0:
        log_weight, name = log(SHARES["constant"]), "a constant guess"
    elif size == len(data.sources) and not subset.flipped:
        log_weight, name = log(SHARES["all"]) + _log_pruning(data), "the vote of all sources"
    elif size == 1:
        log_weight, name = log(SHARES["single"] / (len(data.sources) + data.left_out)) - flips, "a single source"
    else:
        log_weight = _log_share_of_choice(SHARES["subset"], len(data.sources), size, smallest=2)
        log_weight, name = log_weight - flips + _log_pruning(data), f"a vote of {size} sources"
    always_votes = data.votes.cast[list(subset.members)] == len(data)
    never_ties = always_votes.all() and (size == 1 or (n_classes == 2 and size % 2 == 1))
    return Anchor(majority(data, subset), log_weight - (0 if never_ties else log(n_classes)), name, subset=subset)


def _log_share_of_choice(share: float, total: int, size: int, smallest: int) -> float:
    """``share`` split over all sizes from ``smallest`` up, then evenly over the choices of that size."""
    rank = size - smallest + 1
    return log(share / (rank * (rank + 1))) - lgamma(total + 1) + lgamma(size + 1) + lgamma(total - size + 1)


def _log_pruning(data: Dataset) -> float:
    """What an anchor pays for resting on sources that were kept after a look at the gold."""
    total = len(data.sources) + data.left_out
    return _log_share_of_choice(PRUNING_SHARE, total, data.left_out, smallest=1) if data.left_out else 0.0


def fitting_share(name: str) -> float:
    """The part of the imported gold on which a learned anchor is fitted. The rest tests it."""
    return 0.2 if name == "imitation" else 0.35


def refit_anchor(early: Dataset, method: str) -> Anchor:
    """A method's labels from the early gold alone, with its default settings whatever the user's were."""
    labels = decide(fit_model(early, method).proba, tie_order(early))
    return Anchor(labels, log(REFIT_SHARES[method]) + _log_pruning(early), f"{method} {_fitted_on(early)}")


def imitation_anchor(early: Dataset) -> Anchor:
    """The subset whose vote comes closest to ``auto`` on the votes and the early gold."""
    lesson, teacher = early, fit_model(early, "auto", use_content=False).proba.copy()
    teacher[early.gold_items] = np.eye(len(early.classes))[early.gold[early.gold_items]]
    if len(early) > _TEACHING_ITEMS:
        items = np.random.default_rng(0).choice(len(early), _TEACHING_ITEMS, replace=False)
        lesson, teacher = early.take(items), teacher[items]
    subset = max(imitations(lesson, teacher), key=lambda step: round(step[1], 9))[0]
    name = f"a vote of {counted(len(subset.members), 'source')} {_fitted_on(early)}"
    return Anchor(majority(early, subset), log(SHARES["imitation"]) + _log_pruning(early), name, subset=subset)


def _fitted_on(early: Dataset) -> str:
    count = len(early.gold_items)
    return f"chosen with {counted(count, 'gold label')}" if count else "chosen without gold"
