"""The rule with the lowest worst-case error of all (Balsubramani and Freund, 2015), for any number of classes.

The rule may answer at random, so its error on an item is one minus the probability it gives to the true class. Given
the multipliers of the dual form, the best probabilities are the weighted votes projected onto the simplex.
Its worst case holds for labels that are drawn with those probabilities, though the labels given are the likeliest.
"""

from dataclasses import dataclass

import numpy as np

from wsui.analysis.rows import cell_blocks
from wsui.data.dataset import Dataset
from wsui.methods.adversary.constraints import Constraints, weighted_votes
from wsui.methods.adversary.dual import COOLING, Response, soft_maximum, solve
from wsui.methods.adversary.programs import is_small, risk_constraints
from wsui.methods.model import FittedLabelModel
from wsui.progress import Progress, silent

_MOST_VARIABLES = 2_000
"""Its program has an inequality per variable, and beyond this HiGHS takes far longer than the dual form."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MinimaxRule(FittedLabelModel):
    """The weighted votes, projected onto the simplex."""

    weights: np.ndarray

    def probabilities(self, data: Dataset) -> np.ndarray:
        proba = weighted_votes(data.votes, self.weights).T
        for rows in cell_blocks(*proba.shape):
            proba[rows] -= _levels(np.sort(proba[rows].T, axis=0)[::-1]).max(axis=0)[:, None]
        return np.maximum(proba, 0, out=proba)


def fit(data: Dataset, *, risk_confidence: float | None = None, progress: Progress = silent) -> FittedLabelModel:
    """Hedge against every labeling in which no source is worse than on the gold. See AMCL-CC for the setting."""
    constraints = risk_constraints(data, risk_confidence, one_sided=True)
    multipliers, value = _exactly(constraints) or _in_dual(constraints, progress)
    note = (
        f"No rule has a worst-case error below {value:.1%} under these constraints. That takes labels drawn at random "
        "with these probabilities; the likeliest labels, given here, can have a higher worst case."
    )
    return MinimaxRule(
        weights=constraints.per_source(multipliers, len(data.sources)),
        plug_in=value if constraints.measured else None,
        loss="error",
        worst_case=value,
        notes=(*constraints.notes, note),
    ).fitted_to(data)


def _levels(descending: np.ndarray) -> np.ndarray:
    """For each m, the level that the m highest scores exceed by 1 in all. The projection cuts at the highest level."""
    return (descending.cumsum(axis=0) - 1) / np.arange(1, len(descending) + 1)[:, None]


def _exactly(constraints: Constraints) -> tuple[np.ndarray, float] | None:
    if not is_small(constraints) or np.prod(constraints.shape) > _MOST_VARIABLES:
        return None
    from wsui.methods.adversary.exact import minimax_error

    return minimax_error(constraints)


def _in_dual(constraints: Constraints, progress: Progress) -> tuple[np.ndarray, float]:
    sizes = np.arange(1, constraints.shape[0] + 1)[:, None]

    def game(parameters: np.ndarray, scores: np.ndarray, temperature: float) -> Response:
        order = np.argsort(-scores, axis=0)
        smoothed, exact, chosen = soft_maximum(1 + _levels(np.take_along_axis(scores, order, axis=0)), temperature)
        labeling = np.empty_like(scores)
        np.put_along_axis(labeling, order, (chosen / sizes)[::-1].cumsum(axis=0)[::-1], axis=0)
        return Response(smoothed @ constraints.shares, exact @ constraints.shares, labeling, parameters)

    solution = solve(constraints, game, COOLING, progress=progress)
    return solution.multipliers, solution.upper
