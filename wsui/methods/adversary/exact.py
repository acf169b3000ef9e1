"""The adversary's linear programs as the papers state them. Import this only to solve one, as it loads cvxpy.

The variable holds, for each class and each row of votes, how many of the row's items get that class. Each function
gives None where the solver fails, as it can where the limits only just admit a labeling.
"""

import cvxpy as cp
import numpy as np

from wsui.methods.adversary.constraints import Constraints
from wsui.methods.linear_programs import optimum


def worst_loss(constraints: Constraints, loss: np.ndarray) -> float | None:
    """The highest mean of a classes x rows loss over the allowed labelings."""
    labels, allowed = _labelings(constraints)
    total = optimum(cp.Maximize(cp.sum(cp.multiply(loss, labels))), allowed)
    return None if total is None else max(0.0, total / len(constraints.items))


def least_width(constraints: Constraints, unit: np.ndarray) -> float | None:
    """The least multiple of ``unit`` by which the sources' limits must widen to admit a labeling."""
    width = cp.Variable(nonneg=True)
    total = optimum(cp.Minimize(width), _labelings(constraints, width * unit)[1])
    return None if total is None else total / len(constraints.items)


def minimax_error(constraints: Constraints) -> tuple[np.ndarray, float] | None:
    """A multiplier per source, and the lowest worst-case error of any rule.

    The best rule is right on each row's largest class, so the adversary makes that class as small as it can.
    """
    labels, (at_least, at_most, sums) = _labelings(constraints)
    right = optimum(cp.Minimize(cp.sum(cp.max(labels, axis=0))), [at_least, at_most, sums])
    if right is None:
        return None
    return at_least.dual_value - at_most.dual_value, max(0.0, 1 - right / len(constraints.items))


def _labelings(
    constraints: Constraints, widening: cp.Expression | float = 0
) -> tuple[cp.Variable, list[cp.Constraint]]:
    labels, n_items = cp.Variable(constraints.shape, nonneg=True), len(constraints.items)
    agreement = constraints.transposed @ cp.vec(labels, order="C")
    return labels, [
        agreement >= constraints.low * n_items - widening,
        agreement <= constraints.high * n_items + widening,
        cp.sum(labels, axis=0) == constraints.shares * n_items,
    ]
