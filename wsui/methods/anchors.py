"""Anchors: labelings that a certificate can test, because the gold that tests them had no part in making them.

Each has a weight that was also fixed beforehand, and the weights of all possible anchors add up to at most 1.
"""

from dataclasses import dataclass, replace
from math import lgamma, log
from typing import Any

import numpy as np

from wsui.analysis.imitation import imitations
from wsui.analysis.voting import Subset, decide, majority, tie_order
from wsui.data.dataset import CONTENT, Dataset
from wsui.errors import counted
from wsui.methods.table import fit_model

SHARES = {"single": 0.14, "subset": 0.03, "all": 0.04, "constant": 0.02, "imitation": 0.36}
REFIT_SHARES = {"auto": 0.35} | dict.fromkeys(
    ("dawid-skene", "gold-only", "all", "amcl-cc", "amcl-lr", "minimax"), 0.01
)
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
    size, n_sources, n_classes = len(subset.members), len(data.sources), len(data.classes)
    if size == n_sources and not subset.flipped:
        share, choices, name = SHARES["all"], 0.0, "the vote of all sources"
    else:
        choices = lgamma(n_sources + 1) - lgamma(size + 1) - lgamma(n_sources - size + 1)
        choices += size * log(2) if n_classes == 2 else 0
        if size > 1:
            share, name = SHARES["subset"] / (size * (size - 1)), f"a vote of {size} sources"
        else:
            share, name = (SHARES["single"], "a single source") if size else (SHARES["constant"], "a constant guess")
    never_ties = data.votes.complete and (size == 1 or (n_classes == 2 and size % 2 == 1))
    tie_rules = 1 if never_ties else n_classes
    return Anchor(majority(data, subset), log(share / tie_rules) - choices, name, subset=subset)


def fitting_share(name: str) -> float:
    """The part of the imported gold on which a learned anchor is fitted. The rest tests it."""
    return 0.2 if name == "imitation" else 0.35


def refit_anchor(early: Dataset, method: str) -> Anchor:
    """A method's labels from the early gold alone, with its default settings whatever the user's were."""
    labels = decide(fit_model(early, method).proba, tie_order(early))
    return Anchor(labels, log(REFIT_SHARES[method]), f"{method} {_fitted_on(early)}")


def imitation_anchor(early: Dataset) -> Anchor:
    """The subset whose vote comes closest to ``auto`` on the votes and the early gold."""
    lesson = early.memo("votes alone", lambda: _votes_alone(early)).with_gold(early.gold, early.origin)
    if len(lesson) > _TEACHING_ITEMS:
        items = np.random.default_rng(0).choice(len(lesson), _TEACHING_ITEMS, replace=False)
        lesson = lesson.take(np.union1d(items, lesson.gold_items))
    teacher = fit_model(lesson, "auto").proba.copy()
    teacher[lesson.gold_items] = np.eye(len(lesson.classes))[lesson.gold[lesson.gold_items]]
    subset = max(imitations(lesson, teacher), key=lambda step: round(step[1], 9))[0]
    name = f"a vote of {counted(len(subset.members), 'source')} {_fitted_on(early)}"
    return Anchor(majority(early, subset), log(SHARES["imitation"]), name, subset=subset)


def _votes_alone(data: Dataset) -> Dataset:
    bare: dict[str, Any] = dict.fromkeys(CONTENT)
    return replace(data, **bare)


def _fitted_on(early: Dataset) -> str:
    count = len(early.gold_items)
    return f"chosen with {counted(count, 'gold label')}" if count else "chosen without gold"
