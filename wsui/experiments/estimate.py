"""How accurate a label model is: measured on hidden truth, or cross-validated on the gold that is a random sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsui.analysis.intervals import exact_interval
from wsui.analysis.metrics import accuracy, macro_f1
from wsui.certificates.fitting import own_labels
from wsui.certificates.representative import sample_bias
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.errors import unknown
from wsui.methods.model import Fitted
from wsui.methods.table import fit_model
from wsui.progress import Progress, part, silent

TRUTH, GOLD, BIASED = "hidden truth", "gold", "biased gold"
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Estimate:
    """A method's labels for items whose class is known and was kept from it. An estimate is no guarantee."""

    basis: str
    """``TRUTH``, ``GOLD`` or ``BIASED``."""
    items: np.ndarray
    truth: np.ndarray
    labels: np.ndarray
    probability: np.ndarray
    """What the method gave to each of its labels."""
    n_classes: int
    confidence: float

    @cached_property
    def right(self) -> np.ndarray:
        return self.labels == self.truth

    @cached_property
    def accuracy(self) -> float:
        return accuracy(self.labels, self.truth)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = exact_interval(self.right.sum(), len(self.items), self.confidence)
        return float(low), float(high)

    @cached_property
    def f1(self) -> float:
        return macro_f1(self.labels, self.truth, self.n_classes)

    @property
    def description(self) -> str:
        """How it was made, to follow the word "accuracy"."""
        if self.basis == TRUTH:
            return f"measured on the hidden truth of {len(self.items):,} items without gold"
        if self.basis == BIASED:
            return f"cross-validated on {len(self.items):,} imported gold labels that are no random sample"
        return f"cross-validated on {len(self.items):,} random gold labels"


def random_gold(data: Dataset) -> np.ndarray:
    """Positions of the gold that a fit may see and that is a random sample.

    That leaves out targeted gold, and imported gold whose votes plainly differ from those of the other items.
    """
    origins = [Origin.RANDOM, Origin.AUDIT] if sample_bias(data) else [Origin.RANDOM, Origin.AUDIT, Origin.IMPORTED]
    return np.flatnonzero(np.isin(data.for_fit().origin, origins))


def scored_items(data: Dataset) -> dict[str, np.ndarray]:
    """The bases on which accuracy can be estimated here, best first, each with its items."""
    hidden = np.empty(0, np.intp) if data.truth is None else np.flatnonzero((data.truth >= 0) & (data.gold < 0))
    return {basis: items for basis, items in ((TRUTH, hidden), (GOLD, random_gold(data))) if len(items) >= FOLDS}


def every_basis(data: Dataset) -> dict[str, np.ndarray]:
    """The ``scored_items``, then any imported gold that is no random sample. That one is used only when asked for."""
    imported = np.flatnonzero(data.origin == Origin.IMPORTED)
    return scored_items(data) | ({BIASED: imported} if len(imported) >= FOLDS and sample_bias(data) else {})


def chosen_basis(data: Dataset, basis: str | None) -> str:
    """The basis that was asked for, or else the first that the data allows."""
    if basis not in (None, TRUTH, GOLD, BIASED):
        raise unknown("basis", basis, (TRUTH, GOLD, BIASED))
    return basis or next(iter(scored_items(data)), GOLD)


def estimate(result: Result, basis: str | None = None, progress: Progress = silent) -> Estimate | None:
    """Estimate a result's accuracy on the items without gold; None where too few classes are known to try.

    ``basis`` is "hidden truth" or "gold"; by default the first that the data allows. On the gold the method is
    fitted again five times, each time without the fifth that it is then scored on. "biased gold" does the same on
    imported gold that is no random sample, which compares methods but need not hold for the other items.
    """
    data, bases, basis = result.data, every_basis(result.data), chosen_basis(result.data, basis)
    if basis not in bases:
        return None
    items = bases[basis]
    if basis == TRUTH and data.truth is not None:
        truth, (labels, probability) = data.truth[items], _opinion(data, result.model, items)
    else:
        truth = data.gold[items]
        labels, probability = _held_out(result, items, progress)
    return Estimate(basis, items, truth, labels, probability, len(data.classes), result.bound.confidence)


def _held_out(result: Result, items: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each item's label and its probability, from a fit without its fold. Folds keep the class shares."""
    data = result.data.for_fit()
    shuffled = np.random.default_rng(result.seed).permutation(len(items))
    dealt = shuffled[np.argsort(data.gold[items[shuffled]], kind="stable")]
    labels, probability = np.empty(len(items), np.int32), np.empty(len(items))
    for fold in range(FOLDS):
        held = dealt[fold::FOLDS]
        rest = data.keep_gold(np.setdiff1d(data.gold_items, items[held]))
        report = part(lambda done, _: progress(done, "Cross-validating"), fold / FOLDS, (fold + 1) / FOLDS)
        report(0, "")
        model = fit_model(rest, result.method, result.seed, report, result.bound.confidence, **result.settings)
        labels[held], probability[held] = _opinion(rest, model, items[held])
    return labels, probability


def _opinion(data: Dataset, model: Fitted, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = own_labels(data, model)[items]
    return labels, model.proba[items, labels]
