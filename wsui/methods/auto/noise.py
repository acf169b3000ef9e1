"""How often a few sources are wrong, measured against the content, without gold.

One source cannot be checked against others, but it can against what similar items are labeled. Where the content is
sure and the source differs, the source is wrong; where the content is in doubt, a difference shows nothing. The
model below makes that exact, and is fitted by maximum likelihood on views in which no item has a say of its own.

    P(class | item)              = softmax(sum of coefficient x view + balance)
    P(wrong vote | class, item)  = logistic(source's term + class's term - difficulty x the content's margin)
    P(that vote | wrong, class)  is proportional to exp(confusion[class, vote] + plausibility x the content's logit)

``difficulty`` and ``plausibility`` are near 0 for labels that were corrupted at random. People err more on the items
that the content also finds hard, and towards the same classes; without these terms most of their errors go unseen.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from wsui.analysis.rows import Rows, below_top, probabilities, row_sums

SPREADS = {
    "coefficients": 2.0,
    "balance": 1.0,
    "usual": 1.5,
    "of_sources": 0.7,
    "of_classes": 0.3,
    "confusion": 1.0,
    "difficulty": 0.1,
    "plausibility": 0.3,
}
"""The standard deviation of each fitted field's normal prior, around 0."""
LIMITS = {"coefficients": (0, np.inf), "difficulty": (0, 0.2), "plausibility": (0, 0.7)}
WRONG_VOTE = -2.5
PATTERN_GAIN, PATTERN_GAIN_PER_ROW = 10, 0.02
"""The log-likelihood that a pattern of confusion must add, in all and per row."""
CLEAR_DIFFICULTY = 0.04
LEANING = 2 / 3
"""The votes barely tell whether a hard item misled the source or the content. A fit without ``difficulty`` blames the
content too often and one with it the source, so the parameters are taken this far from the first to the second."""
STEPS = 30


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """The parameters of the model above. The sources with ``weights`` are modelled, and count that much."""

    weights: np.ndarray
    rules: np.ndarray
    """Per source, the weight of a rule. The rules' votes are one more view, after those of the content."""
    expected: float
    """The log-odds of a wrong vote, before the data is seen."""
    lean: np.ndarray
    """The coefficients that give the content's margin and logits: those of an earlier fit, or 0 to do without."""
    coefficients: np.ndarray
    balance: np.ndarray
    usual: np.ndarray
    of_sources: np.ndarray
    of_classes: np.ndarray
    confusion: np.ndarray
    difficulty: np.ndarray
    plausibility: np.ndarray

    @classmethod
    def unfitted(
        cls, weights: np.ndarray, rules: np.ndarray, n_views: int, n_classes: int, expected: float = WRONG_VOTE
    ) -> NoiseModel:
        shapes: list[Any] = [n_views + 1, n_views + 1, n_classes, 1, len(weights), n_classes, (n_classes,) * 2, 1, 1]
        return cls(weights, rules, expected, *map(np.zeros, shapes))

    def logits(self, rows: Rows, views: Sequence[np.ndarray]) -> np.ndarray:
        """Rows x classes: the log-odds of each class, given the votes and the ``views`` of the content."""
        return below_top(_Likelihood(self, rows, views).joint(self)[0])

    @property
    def influence(self) -> np.ndarray:
        """Per source: roughly the log-odds that one of its votes adds."""
        right = np.log(max(len(self.balance) - 1, 1)) - (self.expected + self.usual + self.of_sources)
        return self.weights * right + self.rules * self.coefficients[-1]

    @property
    def patterned(self) -> bool:
        """Whether some classes are confused more than others."""
        return bool(self.confusion.any())

    def fitted(self, rows: Rows, views: Sequence[np.ndarray]) -> NoiseModel:
        """Errors at random, unless a pattern of confusion explains the votes clearly better.

        Freedom that the votes don't call for would be spent on passing the content's own errors off as theirs.
        """
        at_random, loss = self.search(rows, views, at_random=True)
        patterned, lower = self.search(rows, views)
        return patterned if loss - lower > PATTERN_GAIN + PATTERN_GAIN_PER_ROW * len(rows) else at_random

    def with_difficulty(self, rows: Rows, views: Sequence[np.ndarray]) -> NoiseModel:
        """Fitted again, with errors that depend on the item if they clearly rise with its difficulty."""
        plain, leaning = self.search(rows, views)[0], replace(self, lean=self.coefficients).search(rows, views)[0]
        if leaning.difficulty[0] < CLEAR_DIFFICULTY:
            return plain
        ends = {name: (getattr(plain, name), getattr(leaning, name)) for name in SPREADS}
        return replace(leaning, **{name: low + LEANING * (high - low) for name, (low, high) in ends.items()})

    def search(self, rows: Rows, views: Sequence[np.ndarray], at_random: bool = False) -> tuple[NoiseModel, float]:
        """The likeliest parameters for these rows, starting from the present ones; and minus their log posterior."""
        from scipy.optimize import minimize  # Slow to import, and most fits do without it.

        likelihood, sizes = _Likelihood(self, rows, views), [getattr(self, name).size for name in SPREADS]
        spreads = np.repeat(list(SPREADS.values()), sizes)
        known = LIMITS | dict.fromkeys(("of_classes", "confusion") * at_random, (0, 0))
        limits = np.repeat([known.get(name, (-np.inf, np.inf)) for name in SPREADS], sizes, axis=0)
        # The search is much shorter where each parameter is in units of roughly its standard error.
        units = 1 / np.sqrt(1 / spreads**2 + len(rows) / 10 / np.repeat(sizes, sizes))

        def model_at(point: np.ndarray) -> NoiseModel:
            parts = zip(SPREADS, np.split(point * units, np.cumsum(sizes)[:-1]), strict=True)
            fields: dict[str, Any] = {name: part.reshape(getattr(self, name).shape) for name, part in parts}
            return replace(self, **fields)

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = likelihood.with_gradient(model_at(point))
            pull, standard = np.concatenate([np.ravel(gradient[name]) for name in SPREADS]), point * units / spreads
            return standard @ standard / 2 - value, (standard / spreads - pull) * units

        point = np.concatenate([getattr(self, name).ravel() for name in SPREADS]) / units
        options = {"maxiter": STEPS, "ftol": 1e-8}
        found = minimize(loss, point, jac=True, bounds=limits / units[:, None], options=options)
        return model_at(found.x), found.fun


class _Likelihood:
    """Of the votes on some rows, for models that share their ``weights``, ``rules`` and ``lean``."""

    def __init__(self, model: NoiseModel, rows: Rows, views: Sequence[np.ndarray]) -> None:
        self.views = np.array([*views, rows.weighted_votes(model.rules)], float)
        self.opinion = np.maximum(below_top(np.tensordot(model.lean, self.views, 1)), -30)
        self.margin = -np.partition(self.opinion, -2, axis=1)[:, [-2]]
        cast = rows.mass.tocoo()
        sources, labels = np.divmod(cast.col, rows.n_classes)
        kept = model.weights[sources] > 0
        self.row, self.source, self.label = cast.row[kept], sources[kept], labels[kept]
        self.weights = model.weights[self.source, None]
        self.own = np.arange(len(self.row)), self.label
        self.of_rows = sp.csr_array((np.ones(len(self.row)), (self.row, self.own[0])), (len(rows), len(self.row)))

    def joint(self, model: NoiseModel) -> tuple[np.ndarray, ...]:
        """Rows x classes: log P(class, votes | item). Then the steps on the way that the gradient needs too."""
        gaps = below_top(np.tensordot(model.coefficients, self.views, 1) + model.balance)
        log_prior = gaps - np.log(row_sums(np.exp(gaps)))
        wrong = (model.of_sources[self.source, None] - model.difficulty * self.margin[self.row]) + model.of_classes
        wrong += model.usual + model.expected
        plausible, confusion = np.exp(model.plausibility * self.opinion), np.exp(model.confusion)
        np.fill_diagonal(confusion, 0)
        totals = plausible @ confusion.T
        voted = model.plausibility * self.opinion[self.row, self.label, None] + model.confusion.T[self.label]
        against_right, odds_wrong = wrong + voted - np.log(totals)[self.row], np.exp(wrong)
        against_right[self.own] = 0
        log_joint = log_prior + self.of_rows @ ((against_right - np.log1p(odds_wrong)) * self.weights)
        return log_joint, log_prior, odds_wrong, plausible, confusion, totals

    def with_gradient(self, model: NoiseModel) -> tuple[float, dict[str, np.ndarray]]:
        """The log-likelihood, and its gradient by field."""
        log_joint, log_prior, odds_wrong, plausible, confusion, totals = self.joint(model)
        posterior = probabilities(log_joint)
        value = -np.log(posterior.max(axis=1)).sum() + log_joint.max(axis=1).sum()
        surprise, errors = posterior - np.exp(log_prior), posterior[self.row] * self.weights
        expected = errors * odds_wrong / (1 + odds_wrong)
        errors[self.own] = 0
        excess, per_total = errors - expected, (self.of_rows @ errors) / totals
        per_vote, confused = row_sums(excess)[:, 0], np.zeros_like(confusion)
        np.add.at(confused, self.label, errors)
        voted = row_sums(errors)[:, 0] @ self.opinion[self.row, self.label]
        return value, {
            "coefficients": np.tensordot(self.views, surprise, 2),
            "balance": surprise.sum(axis=0),
            "usual": per_vote.sum(),
            "of_sources": np.bincount(self.source, per_vote, len(model.weights)),
            "of_classes": excess.sum(axis=0),
            "confusion": confused.T - confusion * (per_total.T @ plausible),
            "difficulty": -per_vote @ self.margin[self.row],
            "plausibility": voted - np.vdot(per_total @ confusion, plausible * self.opinion),
        }
