"""AMCL-CC: the convex combination of the sources' votes with the lowest worst-case Brier loss.

Sam, "Learning from Dependent Weak Supervision Sources" (thesis, 2021), section 4.3. A source that abstains gives every
class the same probability. The loss, half the squared distance to the label, depends on the labeling only through the
sources' own risks. Where those are fixed the minimax is a quadratic program; elsewhere it is solved in the dual form.
With rules or a crowd, which mostly abstain, it keeps few sources and leaves many items to the tie rule.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.methods.adversary.constraints import Constraints, weighted_votes
from wsui.methods.adversary.dual import COOLING, Response, Trace, descend, respond, solve
from wsui.methods.adversary.programs import risk_constraints
from wsui.methods.model import FittedLabelModel
from wsui.progress import Progress, silent

_LEAST = 1e-9
"""Stands for no weight while minimising, so that the weights always have a sum to divide by."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConvexCombination(FittedLabelModel):
    """The mean of the votes under weights that sum to 1."""

    weights: np.ndarray

    def probabilities(self, data: Dataset) -> np.ndarray:
        return _filled(weighted_votes(data.votes, self.weights), len(data.classes)).T


def fit(data: Dataset, *, risk_confidence: float | None = None, progress: Progress = silent) -> FittedLabelModel:
    """Weigh the sources. ``risk_confidence``, such as 0.95, frees each risk within its interval at that level."""
    constraints, n_classes = risk_constraints(data, risk_confidence).without_unvoted_classes(), len(data.classes)
    amounts, value, trace = (
        _at_fixed_risks(constraints, n_classes) if constraints.measured else _in_dual(constraints, n_classes, progress)
    )
    amounts = np.where(amounts > 2 * _LEAST, amounts, 0)
    return ConvexCombination(
        weights=constraints.per_source(amounts / amounts.sum(), len(data.sources)),
        plug_in=value if constraints.measured else None,
        loss="Brier loss",
        worst_case=value,
        trace=trace,
        notes=constraints.notes,
    ).fitted_to(data)


def _filled(scores: np.ndarray, n_classes: int) -> np.ndarray:
    """Turn classes x rows scores into probabilities, by spreading the abstainers' weight over all ``n_classes``."""
    scores += (1 - scores.sum(axis=0)) / n_classes
    return np.maximum(scores, 0, out=scores)


def _on_simplex(amounts: np.ndarray, gradient: np.ndarray) -> tuple[float, np.ndarray]:
    """The weights are amounts over their sum. A penalty that keeps that sum at 1, and the gradient in the amounts."""
    total = amounts.sum()
    return total - 1 - np.log(total), (gradient - gradient @ amounts / total - 1) / total + 1


def _at_fixed_risks(constraints: Constraints, n_classes: int) -> tuple[np.ndarray, float, pd.DataFrame]:
    chance = constraints.coverage / n_classes
    edge = (constraints.low + constraints.high) / 2 - chance
    trace = Trace()

    def objective(amounts: np.ndarray) -> tuple[float, np.ndarray]:
        weights = amounts / amounts.sum()
        pull = constraints.agreement(_filled(constraints.scores(weights), n_classes)) - chance
        value = float((1 - 1 / n_classes) / 2 + weights @ (pull / 2 - edge))
        penalty, gradient = _on_simplex(amounts, pull - edge)
        trace.latest = (value + penalty, value)
        return value + penalty, gradient

    amounts = descend(objective, np.full(len(edge), 1 / len(edge)), _LEAST, trace.step)
    objective(amounts)
    return amounts, max(0.0, trace.latest[1]), trace.frame()


def _in_dual(constraints: Constraints, n_classes: int, progress: Progress) -> tuple[np.ndarray, float, pd.DataFrame]:
    def game(amounts: np.ndarray, scores: np.ndarray, temperature: float) -> Response:
        proba = _filled(constraints.scores(amounts / amounts.sum()), n_classes)
        squares = (proba**2).sum(axis=0) + (n_classes - len(proba)) * proba[-1] ** 2  # The last stands for the rest.
        response = respond(constraints, (squares + 1) / 2 - proba + scores, temperature)
        penalty, gradient = _on_simplex(amounts, constraints.agreement(proba - response.labeling))
        return Response(response.smoothed + penalty, response.exact, response.labeling, gradient)

    n_sources = len(constraints.sources)
    solution = solve(constraints, game, COOLING, np.full(n_sources, 1 / n_sources), least=_LEAST, progress=progress)
    return solution.parameters, solution.upper, solution.trace
