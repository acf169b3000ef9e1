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
from wsui.methods.majority import require_sources
from wsui.methods.table import DEFAULT_METHOD, LABEL_MODELS, fit_model, title

IMITATION = "imitation"
SHARES = {"single": 0.1, "subset": 0.02, "all": 0.03, "constant": 0.01, IMITATION: 0.24}
_OTHER_REFITS = [name for name, method in LABEL_MODELS.items() if method.refit and name != DEFAULT_METHOD]
REFIT_SHARES = {DEFAULT_METHOD: 0.54} | dict.fromkeys(_OTHER_REFITS, 0.06 / len(_OTHER_REFITS))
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
        log_weight, name = log(SHARES["all"]), "the vote of all sources"
    elif size == 1:
        log_weight, name = log(SHARES["single"] / len(data.sources)) - flips, "a single source"
    else:
        log_choices = lgamma(len(data.sources) + 1) - lgamma(size + 1) - lgamma(len(data.sources) - size + 1)
        log_weight = log(SHARES["subset"] / (size * (size - 1))) - log_choices - flips
        name = f"a vote of {size} sources"
    always_votes = data.votes.cast[list(subset.members)] == len(data)
    never_ties = always_votes.all() and (size == 1 or (n_classes == 2 and size % 2 == 1))
    return Anchor(majority(data, subset), log_weight - (0 if never_ties else log(n_classes)), name, subset=subset)


def fitting_share(name: str) -> float:
    """The part of the imported gold on which a learned anchor is fitted. The rest tests it."""
    return 0.2 if name == IMITATION else 0.4


def refit_anchor(early: Dataset, method: str) -> Anchor:
    """A method's labels from the early gold alone, with its default settings whatever the user's were."""
    labels = decide(fit_model(early, method).proba, tie_order(early))
    return Anchor(labels, log(REFIT_SHARES[method]), f"{title(method)}, {_fitted_on(early)},")


def imitation_anchor(early: Dataset) -> Anchor:
    """The subset whose vote comes closest to ``auto`` on the votes and the early gold."""
    require_sources(early)
    lesson, items = early, np.arange(len(early))
    if len(early) > _TEACHING_ITEMS:
        lesson = early.take(items := np.random.default_rng(0).choice(len(early), _TEACHING_ITEMS, replace=False))
    teacher, gold = fit_model(early, DEFAULT_METHOD, use_content=False).proba[items], early.gold[items]
    teacher[gold >= 0] = np.eye(len(early.classes))[gold[gold >= 0]]
    subset = max(imitations(lesson, teacher), key=lambda step: round(step[1], 9))[0]
    name = f"a vote of {counted(len(subset.members), 'source')}, {_fitted_on(early)},"
    return Anchor(majority(early, subset), log(SHARES[IMITATION]), name, subset=subset)


def _fitted_on(early: Dataset) -> str:
    count = len(early.gold_items)
    return f"fitted on {counted(count, 'gold label')}" if count else "fitted without gold"
