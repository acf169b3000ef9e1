"""The minimax as one minimisation, over a model's parameters and a multiplier per source.

For any multipliers m, the worst mean loss over the allowed labelings is at most

    mean_i max_k (loss_ik + sum_j m_j vote_ijk) - sum_j min(m_j low_j, m_j high_j),

with equality for the best m. The maximum over classes is smoothed at a temperature, so L-BFGS can minimise it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, minimize
from threadpoolctl import ThreadpoolController

from wsui.methods.adversary.constraints import Constraints
from wsui.progress import Progress, silent

COOLING = (1e-1, 1e-2, 1e-3, 1e-4)
"""Temperatures that end within about 1e-4 of the exact value, for losses of about 1."""
SETTLED = 1e-4
"""Cooling ends once a tenth of the temperature changes the value by less than this."""
STEPS = 150
"""The most steps at each temperature."""
_THREADS = ThreadpoolController()


@dataclass(frozen=True, eq=False)
class Response:
    """The adversary's best response to a model and to the multipliers."""

    smoothed: float
    """The mean over the items of the smoothed maximum over the classes."""
    exact: float
    """The same with the exact maximum."""
    labeling: np.ndarray
    gradient: np.ndarray
    """Of ``smoothed`` in the model's parameters."""


Game = Callable[[np.ndarray, np.ndarray, float], Response]
"""The response to a model's parameters, the votes weighted by the multipliers, and a temperature."""


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the minimisation ended. ``upper`` is a true upper limit on that model's worst case."""

    parameters: np.ndarray
    multipliers: np.ndarray
    upper: float
    trace: pd.DataFrame


class Trace:
    """The course of a minimisation: the ``objective`` and an upper limit on the ``worst_case`` at each ``step``."""

    def __init__(self) -> None:
        self.latest = (np.nan, np.nan)
        self.steps: list[tuple[float, float]] = []

    def step(self, point: np.ndarray) -> None:
        self.steps.append(self.latest)

    def frame(self) -> pd.DataFrame:
        objective, worst_case = np.array(self.steps or [self.latest]).T
        return pd.DataFrame(
            {"step": np.arange(1, len(objective) + 1), "objective": objective, "worst_case": worst_case}
        )


def soft_maximum(gains: np.ndarray, temperature: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Down each column: the smoothed maximum, the exact one, and the weights that are the gradient of the first."""
    top = gains.max(axis=0)
    weights = gains - top
    weights /= temperature
    np.exp(np.maximum(weights, -60, out=weights), out=weights)
    total = weights.sum(axis=0)
    weights /= total
    return top + temperature * np.log(total), top, weights


def respond(constraints: Constraints, gains: np.ndarray, temperature: float) -> Response:
    """The best response to ``gains``, the classes x rows losses plus the votes weighted by the multipliers."""
    smoothed, exact, labeling = soft_maximum(gains, temperature)
    return Response(smoothed @ constraints.shares, exact @ constraints.shares, labeling, np.empty(0))


class Multipliers:
    """Multipliers as differences of two non-negative parts, in units that give rare and busy sources like curvature."""

    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.unit = 1 / np.sqrt(constraints.coverage)
        self.prices = np.r_[-constraints.low * self.unit, constraints.high * self.unit]

    def of(self, parts: np.ndarray) -> np.ndarray:
        return (parts[: len(self.unit)] - parts[len(self.unit) :]) * self.unit

    def gradient(self, labeling: np.ndarray) -> np.ndarray:
        """The dual objective's gradient in the parts. It is negative where the labeling breaks a limit."""
        pull = self.constraints.agreement(labeling) * self.unit
        return np.concatenate([pull, -pull]) + self.prices


def descend(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    least: np.ndarray | float = 0.0,
    after_step: Callable[[np.ndarray], None] | None = None,
    tolerance: float = 1e-13,
) -> np.ndarray:
    """Minimise a function that also returns its gradient, with no coordinate below ``least``."""
    memory = 20 if len(start) < 5_000 else 4  # With many parameters, a long memory costs more than the function does.
    options = {"maxiter": STEPS, "ftol": tolerance, "gtol": 1e-9, "maxcor": memory}
    bounds = Bounds(least, np.inf)
    # NumPy and SciPy each bring a BLAS. Called in turn, their waiting threads slow each other by more than they gain.
    with _THREADS.limit(limits=1, user_api="blas"):
        return minimize(
            objective, start, method="L-BFGS-B", jac=True, bounds=bounds, callback=after_step, options=options
        ).x


def solve(
    constraints: Constraints,
    game: Game,
    temperatures: Sequence[float],
    start: np.ndarray | None = None,
    *,
    least: float = -np.inf,
    tolerance: float = 1e-8,
    progress: Progress = silent,
) -> Solution:
    """Minimise over parameters from ``start``, none below ``least``, and multipliers, at each temperature in turn."""
    parameters, multipliers = np.empty(0) if start is None else start, Multipliers(constraints)
    size, trace, upper = len(parameters), Trace(), np.inf

    def objective(temperature: float, point: np.ndarray) -> tuple[float, np.ndarray]:
        response = game(point[:size], constraints.scores(multipliers.of(point[size:])), temperature)
        price = multipliers.prices @ point[size:]
        trace.latest = (response.smoothed + price, response.exact + price)
        return response.smoothed + price, np.concatenate([response.gradient, multipliers.gradient(response.labeling)])

    def record(point: np.ndarray) -> None:
        trace.step(point)
        progress(len(trace.steps) / (STEPS * len(temperatures)), "Playing against the adversary")

    point = np.r_[parameters, np.zeros_like(multipliers.prices)]
    floor = np.r_[np.full(size, least), np.zeros_like(multipliers.prices)]
    for temperature in temperatures:
        point = descend(partial(objective, temperature), point, floor, record, tolerance)
        objective(temperature, point)
        before, upper = upper, max(0.0, float(trace.latest[1]))
        if temperature < 0.1 and abs(before - upper) < SETTLED:
            break
    return Solution(point[:size], multipliers.of(point[size:]), upper, trace.frame())
