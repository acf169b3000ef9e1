"""How accurate a label model is: measured on hidden truth, or cross-validated on the gold that is a random sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsui.analysis.intervals import exact_interval
from wsui.analysis.metrics import accuracy, macro_f1
from wsui.certificates.claims import claims_of
from wsui.certificates.evidence import testing_gold
from wsui.certificates.fitting import own_labels
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.errors import unknown
from wsui.methods.model import FittedLabelModel, FixedLabels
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
    cross_validated: bool = True
    label_shares: np.ndarray | None = None
    """The share of all the items to which the models that were scored give each label."""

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
        if not self.cross_validated:
            return f"measured on {len(self.items):,} random gold labels that it did not train on"
        if self.basis == BIASED:
            return f"cross-validated on {len(self.items):,} gold labels that may be no fair test"
        return f"cross-validated on {len(self.items):,} random gold labels"


def scored_items(data: Dataset) -> dict[str, np.ndarray]:
    """The bases on which accuracy can be estimated here, best first, each with its items."""
    hidden = np.empty(0, np.intp) if data.truth is None else np.flatnonzero((data.truth >= 0) & (data.gold < 0))
    gold = _unrefuted(data, testing_gold(data))
    return {basis: items for basis, items in ((TRUTH, hidden), (GOLD, gold)) if len(items) >= FOLDS}


def _unrefuted(data: Dataset, gold: np.ndarray) -> np.ndarray:
    """Of these gold items, only the audits' once one has shown that the others mislead."""
    if data.annotation.audits and claims_of(data, 0.95).refutation:
        return gold[data.origin[gold] == Origin.AUDIT]
    return gold


def every_basis(data: Dataset) -> dict[str, np.ndarray]:
    """The ``scored_items``, then all the gold that was not targeted, if some of that may not test these sources."""
    bases, visible = scored_items(data), data.for_fit()
    untargeted = visible.gold_items[visible.origin[visible.gold_items] != Origin.TARGETED]
    return bases | ({BIASED: untargeted} if len(untargeted) >= max(FOLDS, len(bases.get(GOLD, ())) + 1) else {})


def chosen_basis(data: Dataset, basis: str | None) -> str:
    """The basis that was asked for, or else the first that the data allows."""
    if basis not in (None, TRUTH, GOLD, BIASED):
        raise unknown("basis", basis, (TRUTH, GOLD, BIASED))
    return basis or next(iter(scored_items(data)), GOLD)


def estimate(result: Result, basis: str | None = None, progress: Progress = silent) -> Estimate | None:
    """Estimate a result's accuracy on the items without gold.

    Parameters
    ----------
    result
        From ``wsui.fit``.
    basis
        "hidden truth" or "gold"; by default the first that the data allows. On the gold the method is fitted five
        times, each time without the fifth that it is then scored on. Only random gold that came after the sources
        counts; for a trained model, only what it did not train on. "biased gold" also takes the other gold, which
        compares methods but need not hold for other items.
    progress
        Called with the share done and a few words.

    Returns
    -------
    Estimate or None
        With its ``accuracy``, ``interval`` and ``description``. None where fewer than five labels may be used.

    Examples
    --------
    >>> import wsui
    >>> data = Dataset.from_arrays([[0], [1], [1]] * 4, truth=[0, 1, 1] * 4)
    >>> estimate(wsui.fit(data, "mv")).accuracy
    1.0
    """
    data, bases, basis = result.data, every_basis(result.data), chosen_basis(result.data, basis)
    model, confidence = result.model, result.bound.confidence
    if isinstance(model, FixedLabels) and basis != TRUTH:
        items = _unrefuted(data, model.unseen_gold)
        return estimate_of(data, model, GOLD, items, data.gold[items], confidence) if len(items) >= FOLDS else None
    if basis not in bases:
        return None
    items = bases[basis]
    if basis == TRUTH and data.truth is not None:
        return estimate_of(data, model, basis, items, data.truth[items], confidence)
    labels, probability, shares = _held_out(result, items, progress)
    return Estimate(basis, items, data.gold[items], labels, probability, len(data.classes), confidence, True, shares)


def estimate_of(
    data: Dataset, model: FittedLabelModel, basis: str, items: np.ndarray, truth: np.ndarray, confidence: float
) -> Estimate:
    """A model's labels for items whose ``truth`` it did not see."""
    labels, probability, shares = _opinion(data, model, items)
    return Estimate(basis, items, truth, labels, probability, len(data.classes), confidence, False, shares)


def _held_out(result: Result, items: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ``_opinion`` of each item from a fit without its fold. Folds keep the class shares."""
    data = result.data.for_fit()
    shuffled = np.random.default_rng(result.seed).permutation(len(items))
    dealt = shuffled[np.argsort(data.gold[items[shuffled]], kind="stable")]
    labels, probability = np.empty(len(items), np.int32), np.empty(len(items))
    shares = np.empty((FOLDS, len(data.classes)))
    for fold in range(FOLDS):
        held = dealt[fold::FOLDS]
        rest = data.keep_gold(np.setdiff1d(data.gold_items, items[held]))
        report = part(lambda done, _: progress(done, "Cross-validating"), fold / FOLDS, (fold + 1) / FOLDS)
        report(0, "")
        model = fit_model(rest, result.method, result.seed, report, result.bound.confidence, **result.settings)
        labels[held], probability[held], shares[fold] = _opinion(rest, model, items[held])
    return labels, probability, shares.mean(axis=0)


def _opinion(data: Dataset, model: FittedLabelModel, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The items' labels and the probabilities of those, and each label's share of all the items."""
    every = own_labels(data, model)
    labels = every[items]
    return labels, model.proba[items, labels], np.bincount(every, minlength=len(data.classes)) / len(data)
