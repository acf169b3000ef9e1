"""The adversary's linear programs. Small ones go to HiGHS; large ones are solved in the smoothed dual form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.optimize import OptimizeResult, linprog

from wsui.data.dataset import Dataset
from wsui.methods.adversary.constraints import Constraints, measured_constraints
from wsui.methods.adversary.dual import COOLING, Multipliers, Play, descend, respond, solve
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
    return constraints.support.nnz + constraints.support.shape[0] <= SMALL


def risk_constraints(data: Dataset, risk_confidence: float | None = None, one_sided: bool = False) -> Constraints:
    """The ``measured_constraints``, widened by the least amount that admits a labeling.

    A risk that was measured on m gold votes is widened in proportion to 1 / sqrt(m), as its standard error is.
    """
    constraints = measured_constraints(data, risk_confidence, one_sided)
    share = np.sqrt(constraints.gold_votes.min() / constraints.gold_votes)
    unit = share * constraints.coverage
    width = _least_width(constraints, unit)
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
    if is_small(constraints) and (solved := solve_program(constraints, -loss.ravel())):
        return max(0.0, -solved.fun / len(constraints.items))
    spread = np.ptp(loss, axis=0) @ constraints.shares or 1.0
    scaled = loss / spread

    def game(parameters: np.ndarray, scores: np.ndarray, temperature: float) -> Play:
        return respond(constraints, scaled + scores, temperature)

    solution = solve(constraints, game, COOLING, progress=lambda done, _: progress(done, "Finding the worst case"))
    return float(min(solution.upper * spread, loss.max(axis=0) @ constraints.shares))


def solve_program(
    constraints: Constraints, cost: np.ndarray, loosening: np.ndarray | None = None, more: sp.sparray | None = None
) -> OptimizeResult | None:
    """Minimise ``cost`` over each row's items per class, and any further non-negative variables that it prices.

    The first inequalities are the sources' upper limits, then their lower ones; ``loosening`` is how far a unit of
    each further variable loosens them. ``more`` holds rows that must not be above zero.
    None where HiGHS fails, as it can where the limits only just admit a labeling.
    """
    (n_classes, n_rows), n_items, agreement = constraints.shape, len(constraints.items), constraints.transposed
    further = len(cost) - n_classes * n_rows
    give = sp.csr_array((agreement.shape[0], further)) if loosening is None else sp.csr_array(-loosening)
    rows, limits = sp.block_array([[agreement, give], [-agreement, give]]), np.r_[constraints.high, -constraints.low]
    if more is not None:
        rows, limits = sp.vstack([rows, more]), np.r_[limits, np.zeros(more.shape[0])]
    sums = sp.hstack([*[sp.eye_array(n_rows)] * n_classes, sp.csr_array((n_rows, further))])
    solved = linprog(cost, rows, limits * n_items, sums, constraints.shares * n_items)
    return solved if solved.success else None


def _least_width(constraints: Constraints, unit: np.ndarray) -> float:
    if is_small(constraints):
        # Where no widening is needed, a smooth labeling shows so far sooner than the program does.
        if (width := _width_of_smooth_labeling(constraints, unit, SOFTNESS[-1:])) < NEGLIGIBLE:
            return width
        if solved := solve_program(constraints, np.r_[np.zeros(constraints.support.shape[0]), 1], unit[:, None]):
            return solved.fun / len(constraints.items)
    return _width_of_smooth_labeling(constraints, unit, SOFTNESS)


def _width_of_smooth_labeling(constraints: Constraints, unit: np.ndarray, softnesses: Sequence[float]) -> float:
    """The width that the labeling of highest entropy needs, under an ever stiffer penalty on that width."""
    multipliers, width = Multipliers(constraints), np.inf
    give = np.tile(unit * multipliers.unit, 2)

    def objective(softness: float, parts: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal width
        play = respond(constraints, constraints.scores(multipliers.of(parts)), 1)
        gradient, allowed = multipliers.gradient(play.labeling), softness * (give @ parts)
        width = min(width, (-gradient / give).max())
        return play.smoothed + multipliers.prices @ parts + allowed**2 / softness / 2, gradient + allowed * give

    parts = np.zeros_like(give)
    for softness in softnesses:
        before, parts = width, descend(partial(objective, softness), parts, tolerance=1e-11)
        if width < NEGLIGIBLE or width > 0.99 * before:
            break
    return max(width, 0)
