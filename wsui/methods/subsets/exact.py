"""The programs that are solved once for a subset, as the papers state them. Importing this loads cvxpy.

A floor is the lowest worst-case error that any rule can have (Balsubramani and Freund, 2015). Each function gives
None where no labeling fits the constraints.
"""

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from wsui.methods.linear_programs import optimum
from wsui.methods.subsets.distribution import Distribution
from wsui.methods.subsets.pairwise import SCALE, outcomes, pairs, vote_fails


def pairwise_worst(rates: np.ndarray, differ: np.ndarray) -> np.ndarray | None:
    """The mass of each outcome under which the vote does worst. An error rate of NaN is left free."""
    mass = cp.Variable(2 ** len(rates), nonneg=True)
    error = optimum(cp.Maximize(vote_fails(len(rates)) @ mass), [_as_measured(mass, rates, differ)], presolve=False)
    return None if error is None else np.asarray(mass.value) / SCALE


def pairwise_floor(rates: np.ndarray, differ: np.ndarray) -> float | None:
    """An outcome and its opposite look alike to a rule, so at best it is wrong on the lesser of their masses."""
    lesser, rest = cp.Variable(2 ** (len(rates) - 1), nonneg=True), cp.Variable(2 ** len(rates), nonneg=True)
    mass = cp.hstack([lesser, lesser[::-1]]) + rest
    return _share(optimum(cp.Maximize(cp.sum(lesser)), [_as_measured(mass, rates, differ)], presolve=False), SCALE)


def distribution_floor(program: Distribution) -> float | None:
    """At best a rule is right on each pattern's largest class: the vote's label, or the target of a move."""
    sizes, pattern = program.sizes, program.pattern
    moved, errors = cp.Variable(len(pattern), bounds=[0, sizes[pattern]]), cp.Variable(len(sizes), bounds=[0, sizes])
    of_pattern = sp.csr_array((np.ones(len(pattern)), (pattern, np.arange(len(pattern)))), (len(sizes), len(pattern)))
    allowed = [
        program.added_errors @ moved <= program.room,
        of_pattern @ moved <= sizes,
        errors <= of_pattern @ moved,
        errors[pattern] <= sizes[pattern] - moved / program.spread,
    ]
    return _share(optimum(cp.Maximize(cp.sum(errors)), allowed, presolve=False), sizes.sum())


def _as_measured(mass: cp.Expression, rates: np.ndarray, differ: np.ndarray) -> cp.Constraint:
    """The masses sum to 1, and give each measured error rate and each disagreement."""
    wrong, (first, second), measured = outcomes(len(rates)).T, pairs(len(rates)), ~np.isnan(rates)
    events = np.vstack([np.ones(wrong.shape[1]), wrong[measured], wrong[first] != wrong[second]])
    return events @ mass == SCALE * np.r_[1, rates[measured], differ[first, second]]


def _share(part: float | None, whole: float) -> float | None:
    return None if part is None else float(np.clip(part / whole, 0, 1))
