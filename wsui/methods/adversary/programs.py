"""The adversary's linear programs. Small ones are solved exactly, and large ones in the smoothed dual form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from wsui.data.dataset import Dataset
from wsui.methods.adversary.constraints import Constraints, measured_constraints
from wsui.methods.adversary.dual import COOLING, Multipliers, Response, descend, respond, solve
from wsui.progress import Progress, silent

SMALL = 40_000
"""The most entries of a program that HiGHS solves in a fraction of a second."""
SLACK = 1e-8
"""Added to every limit, so that rounding cannot leave the constraints infeasible."""
SOFTNESS = (1e-2, 1e-3, 1e-4, 1e-6, 1e-9)
"""How far a limit gives way per unit of its multiplier, in the smooth search for the least widening."""
NEGLIGIBLE = 1e-5
"""A width below this is the solver's tolerance, and no widening."""


def is_small(constraints: Constraints) -> bool:
    """Whether to solve the programs exactly."""
    return constraints.support.nnz + constraints.support.shape[0] <= SMALL


def risk_constraints(
    data: Dataset, risk_confidence: float | None = None, one_sided: bool = False, every_item: bool = False
) -> Constraints:
    """The ``measured_constraints``, widened by the least amount that admits a labeling.

    A risk that was measured on m gold votes is widened in proportion to 1 / sqrt(m), as its standard error is.
    """
    constraints = measured_constraints(data, risk_confidence, one_sided, every_item)
    share = np.sqrt(constraints.gold_votes.min() / constraints.gold_votes)
    unit = share * constraints.coverage
    width = _least_width(constraints.without_unvoted_classes(), unit)
    low, high = constraints.low - (width + SLACK) * unit, constraints.high + (width + SLACK) * unit
    if width < NEGLIGIBLE:
        return replace(constraints, low=low, high=high)
    note = (
        "No labeling of the other items gives every source the risk measured on the gold, so each risk was widened "
        f"by the least that admits one: {'' if share.min() == 1 else 'up to '}{100 * width:.2g} points each way."
    )
    return replace(constraints, low=low, high=high, measured=False, notes=(*constraints.notes, note))


def worst_case(constraints: Constraints, loss: np.ndarray, progress: Progress = silent) -> float:
    """The highest mean of a classes x rows loss over the allowed labelings; for a large program, just above it."""
    if is_small(constraints):
        from wsui.methods.adversary.exact import worst_loss

        if (value := worst_loss(constraints, loss)) is not None:
            return value
    spread = np.ptp(loss, axis=0) @ constraints.shares or 1.0
    scaled = loss / spread

    def game(parameters: np.ndarray, scores: np.ndarray, temperature: float) -> Response:
        return respond(constraints, scaled + scores, temperature)

    solution = solve(constraints, game, COOLING, progress=lambda done, _: progress(done, "Finding the worst case"))
    return float(min(solution.upper * spread, loss.max(axis=0) @ constraints.shares))


def _least_width(constraints: Constraints, unit: np.ndarray) -> float:
    if is_small(constraints):
        # Where no widening is needed, a smooth labeling shows so far sooner than the program does.
        if (width := _width_of_smooth_labeling(constraints, unit, SOFTNESS[-1:])) < NEGLIGIBLE:
            return width
        from wsui.methods.adversary.exact import least_width

        if (least := least_width(constraints, unit)) is not None:
            return least
    return _width_of_smooth_labeling(constraints, unit, SOFTNESS)


def _width_of_smooth_labeling(constraints: Constraints, unit: np.ndarray, softnesses: Sequence[float]) -> float:
    """The width that the labeling of highest entropy needs, under an ever stiffer penalty on that width."""
    multipliers, width = Multipliers(constraints), np.inf
    give = np.tile(unit * multipliers.unit, 2)

    def objective(softness: float, parts: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal width
        response = respond(constraints, constraints.scores(multipliers.of(parts)), 1)
        gradient, allowed = multipliers.gradient(response.labeling), softness * (give @ parts)
        width = min(width, (-gradient / give).max())
        return response.smoothed + multipliers.prices @ parts + allowed**2 / softness / 2, gradient + allowed * give

    parts = np.zeros_like(give)
    for softness in softnesses:
        before, parts = width, descend(partial(objective, softness), parts, tolerance=1e-11)
        if width < NEGLIGIBLE or width > 0.99 * before:
            break
    return max(width, 0)
