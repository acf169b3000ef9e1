"""Views of the votes: several opinions on every row, each in log-odds, all formed without gold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from wsui.analysis.rows import Rows, below_top, cell_blocks, probabilities, row_sums
from wsui.methods import confusion
from wsui.methods.auto.copies import rival_agreement
from wsui.methods.confusion import LogOdds

EM_STEPS = 20
RIVAL_CAMP = (0.1, 0.13)
"""Between these correlations of their errors, the sources that EM distrusts become a rival camp."""
SURE = 4.0
"""Log-odds beyond this are compressed: sources are never quite independent, so certainty is overstated."""


@dataclass(frozen=True, eq=False)
class View(ABC):
    """An opinion, and the prior on how far to follow it: the ``mean`` and ``spread`` of its coefficient."""

    name: str
    influence: np.ndarray
    """Per source: roughly the log-odds that one of its votes adds in this view."""
    mean: float
    spread: float
    soft: ClassVar[bool] = False
    """Whether ``logits`` reads the sources' probabilities, not only their likeliest classes."""

    @abstractmethod
    def logits(self, rows: Rows) -> np.ndarray:
        """Rows x classes."""


@dataclass(frozen=True, eq=False)
class CountView(View):
    """Weighted votes per class, over the root of their number."""

    strengths: np.ndarray
    unvoted: np.ndarray
    """The logits of a row without votes."""

    def logits(self, rows: Rows) -> np.ndarray:
        votes = rows.weighted_votes(self.strengths)
        cast = row_sums(votes)
        votes /= np.sqrt(np.maximum(cast, 1))
        votes[cast[:, 0] == 0] = self.unvoted
        return votes


@dataclass(frozen=True, eq=False)
class ProductView(View):
    """The product of the sources' probabilities, none of which may rule a class out."""

    soft = True
    strengths: np.ndarray

    def logits(self, rows: Rows) -> np.ndarray:
        logarithms = rows.mass.copy()
        logarithms.data = np.log1p(logarithms.data * 50)
        return replace(rows, mass=logarithms).weighted_votes(self.strengths)


@dataclass(frozen=True, eq=False)
class CompressedView(View):
    """The log-odds of a model of independent sources, compressed beyond ``SURE``."""

    log_odds: LogOdds

    def logits(self, rows: Rows) -> np.ndarray:
        gaps = below_top(self.log_odds.logits(rows))
        gaps /= -SURE
        return np.multiply(np.log1p(gaps, out=gaps), -SURE, out=gaps)


@dataclass(frozen=True, eq=False)
class LazyLogits:
    """A view's logits for too many rows and classes to keep. Indexing computes them for some of the rows."""

    view: View
    rows: Rows

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.view.logits(self.rows.take(rows))

    def computed(self) -> np.ndarray:
        """For all the rows. Those of very many are kept in single precision."""
        if len(blocks := cell_blocks(len(self.rows), self.rows.n_classes, small=True)) <= 1:
            return self.view.logits(self.rows)
        logits = np.empty((len(self.rows), self.rows.n_classes), np.float32)
        for rows in blocks:
            logits[rows] = self[rows]
        return logits


def vote_views(rows: Rows, weights: np.ndarray, soft: bool) -> list[View]:
    """The views, where each source counts as much as ``weights`` says.

    Rules for one class never confirm each other's errors, so EM cannot measure them and they keep a fixed strength.
    The more of the votes come from rules, the more the prior leans on the plain count. So it does where
    the sources that EM distrusts form a camp of their own, as only gold can tell which camp is right.
    """
    cast = weights * rows.totals.sum(axis=1)
    if not cast.any():
        return []
    from_rules = cast[rows.rules].sum() / cast.sum()
    sample, _ = rows.sample()
    start, lone = confusion.vote_shares(sample.weighted_votes(weights)), only_class(rows, weights)
    if lone is not None:
        start[sample.weighted_votes(weights)[:, lone] == 0] = probabilities(_silence(rows, weights)[None] * 2)
    views, on_count = [], from_rules
    if from_rules < 1:
        judged, fixed = weights * ~rows.rules, confusion.RULE_STRENGTH * weights * rows.rules

        def accuracy(shares: np.ndarray) -> LogOdds:
            return LogOdds(np.zeros(rows.n_classes), confusion.one_coin(sample, shares, judged) + fixed)

        def matrices(shares: np.ndarray) -> LogOdds:
            balance = np.log(confusion.class_totals(shares)) * (1 - from_rules)
            if not confusion.affords_tables(rows):
                return replace(accuracy(shares), base=balance)
            return LogOdds(balance, fixed if from_rules else None, confusion.confusions(sample, shares, judged))

        fits = [confusion.expectation_maximisation(sample, start, step, EM_STEPS) for step in (accuracy, matrices)]
        on_count = max(from_rules, float(np.interp(rival_agreement(sample, fits[1], judged), RIVAL_CAMP, (0, 1))))
        for name, log_odds, mean in zip(("accuracies", "confusion matrices"), fits, (0.2, 0.5), strict=True):
            views.append(_compressed(name, log_odds, sample, mean * (1 - on_count), spread=0.25))
    views.insert(0, _count(rows, weights, mean=0.2 + 1.3 * on_count))
    if confusion.affords_tables(rows):
        shares = start * sample.sizes[:, None]
        silence = confusion.with_silence(sample, shares, weights)
        silence = replace(silence, base=silence.base + np.log(confusion.class_totals(shares)))
        views.append(_compressed("abstentions", silence, sample, 0.1 * from_rules, spread=0.15))
    if soft:
        return [*(replace(view, mean=view.mean / 2) for view in views), _product(rows, weights)]
    return views


def _product(rows: Rows, weights: np.ndarray) -> View:
    strengths = weights / np.sqrt(max(weights @ rows.totals.sum(axis=1) / rows.sizes.sum(), 1))
    return ProductView("probabilities", strengths * rows.totals.any(axis=1), mean=0.5, spread=0.4, strengths=strengths)


def _count(rows: Rows, weights: np.ndarray, mean: float) -> View:
    """A rule that fires on more items than an average class holds is likely to be less precise, and counts less."""
    coverage = rows.totals.sum(axis=1) / rows.sizes.sum()
    strengths = weights / np.where(rows.rules, 0.85 + coverage * rows.n_classes / 2, 1)
    influence = strengths / np.sqrt(max(weights @ coverage, 1))
    return CountView("vote count", influence, mean, 0.5, strengths, unvoted=_silence(rows, weights))


def _silence(rows: Rows, weights: np.ndarray) -> np.ndarray:
    """The logits of a row without votes: the shares of all the votes, or else against the only class that has any."""
    if (lone := only_class(rows, weights)) is not None:
        return -np.eye(rows.n_classes)[lone]
    overall = np.log(weights @ rows.totals + 1)
    return (overall - overall.mean()) / 3


def only_class(rows: Rows, weights: np.ndarray) -> int | None:
    """The class of all the votes that count, if there is only one."""
    voted_for = np.flatnonzero(weights @ rows.totals)
    return int(voted_for[0]) if len(voted_for) == 1 else None


def _compressed(name: str, log_odds: LogOdds, sample: Rows, mean: float, spread: float) -> View:
    gaps = -below_top(log_odds.logits(sample))
    kept = (sample.sizes @ np.log1p(gaps / SURE)).sum() * SURE / max((sample.sizes @ gaps).sum(), 1e-9)
    return CompressedView(name, kept * log_odds.influence(sample.totals), mean, spread, log_odds)
