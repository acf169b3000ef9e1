"""Solves a linear program that is stated in cvxpy."""

from typing import cast

import cvxpy as cp


def optimum(
    objective: cp.Minimize | cp.Maximize, constraints: list[cp.Constraint], presolve: bool = True
) -> float | None:
    """The optimal value by HiGHS, or None where the program is infeasible or the solver fails."""
    problem = cp.Problem(objective, constraints)
    try:
        problem.solve(solver=cp.HIGHS, presolve="on" if presolve else "off")
    except cp.SolverError:
        return None
    return float(cast(float, problem.value)) if problem.status == cp.OPTIMAL else None
