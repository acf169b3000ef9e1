"""The table of label models.

A method is a function ``(data, *, seed, progress, confidence, <settings>) -> Fitted`` that
names only the keywords it needs. It sees no hidden truth, and raises ``InputError`` with a plain reason for data that
it does not apply to.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from wsui.data.dataset import Dataset
from wsui.errors import InputError, unknown
from wsui.methods.model import Fitted
from wsui.progress import Progress, silent


@dataclass(frozen=True)
class Method:
    """Where a label model lives, as ``module:function``, and what it does in a line."""

    home: str
    summary: str

    @property
    def function(self) -> Callable[..., Fitted]:
        return resolve_name(self.home)


METHODS = {
    "auto": Method("wsui.methods.auto:fit", "Blends several views of the votes and the content, weighted by the gold."),
    "mv": Method("wsui.methods.majority:fit_all", "The majority vote of all sources."),
    "mv-flip": Method(
        "wsui.methods.majority:fit_flipped", "The majority vote, with sources that are mostly wrong flipped."
    ),
    "best-source": Method("wsui.methods.majority:fit_best_source", "The single source that does best on the gold."),
    "constant": Method("wsui.methods.majority:fit_constant", "The most common gold class, for every item."),
    "gold-only": Method("wsui.methods.gold_only:fit", "Logistic regression on the gold items alone."),
    "dawid-skene": Method(
        "wsui.methods.dawid_skene:fit", "A confusion matrix per source, assuming independent errors."
    ),
    "all": Method(
        "wsui.methods.adversarial_labels:fit", "Adversarial label learning: a classifier against the worst labeling."
    ),
    "pgmv": Method("wsui.methods.pgmv:fit_triple", "The three sources with the lowest plug-in worst case."),
    "pgmv-p": Method("wsui.methods.pgmv:fit_pairwise", "A greedy search of subsets under the pairwise program."),
    "pgmv-d": Method(
        "wsui.methods.pgmv:fit_distribution", "A greedy search of subsets under the distribution program."
    ),
    "pgmv-certified": Method("wsui.certificates.pgmv_certified:fit", "The subset with the lowest certified error."),
    "amcl-cc": Method("wsui.methods.amcl_cc:fit", "The weighted vote with the lowest worst-case Brier loss."),
    "amcl-lr": Method("wsui.methods.amcl_lr:fit", "Logistic regression with the lowest worst-case cross-entropy."),
    "minimax": Method("wsui.methods.minimax:fit", "The rule with the lowest worst-case error of all."),
}
DEFAULT_METHOD = "auto"


def method_named(name: str) -> Method:
    """Look a method up, or refuse the name."""
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def fit_model(
    data: Dataset, method: str, seed: int = 0, progress: Progress = silent, confidence: float = 0.95, **settings: Any
) -> Fitted:
    """Fit a label model without certifying it, as folds and sweeps need."""
    function = method_named(method).function
    accepted = list(inspect.signature(function).parameters)[1:]
    common = {"seed": seed, "progress": progress, "confidence": confidence}
    own = [name for name in accepted if name not in common]
    for name in settings:
        if name not in own:
            raise unknown(f"setting of {method}", name, own) if own else InputError(f"{method} has no settings.")
    return function(data.for_fit(), **{name: value for name, value in common.items() if name in accepted}, **settings)
