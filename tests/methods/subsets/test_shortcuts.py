"""Each shortcut of the search gives what the solver gives."""

import numpy as np
import pytest
from scipy.linalg import qr
from scipy.optimize import linprog

from tests.methods.subsets.oracles import dependent
from wsui.analysis.voting import with_flips
from wsui.methods.subsets import bulk, closed_form, lower_bounds, pairwise
from wsui.methods.subsets.statistics import count_patterns, disagreements, error_rates
from wsui.methods.subsets.steps import DistributionStep, PairwiseStep, grown
from wsui.methods.subsets.worst_case import worst_case


def extreme_rays(inequalities):
    """Of the cone `inequalities @ ray >= 0`, by the double description method."""
    width = inequalities.shape[1]
    rows = inequalities[qr(inequalities.T, pivoting=True)[2]]
    rays = np.linalg.inv(rows[:width]).T
    for done in range(width, len(rows)):
        rays /= np.abs(rays).max(axis=1, keepdims=True)
        tight, slack = (np.abs(rays @ rows[:done].T) < 1e-9) @ (1 << np.arange(done)), rays @ rows[done]
        inside, outside = np.flatnonzero(slack > 1e-9), np.flatnonzero(slack < -1e-9)
        common = tight[inside, None] & tight[outside]
        near = np.argwhere(np.unpackbits(common[..., None].view(np.uint8), axis=2).sum(axis=2) >= width - 2)
        edges = [(inside[i], outside[o]) for i, o in near if ((tight & common[i, o]) == common[i, o]).sum() == 2]
        rays = np.vstack([rays[slack >= -1e-9], *(slack[i] * rays[o] - slack[o] * rays[i] for i, o in edges)])
    return rays


@pytest.mark.parametrize("size", [3, 5])
def test_the_tables_hold_every_vertex_of_the_dual(size):
    cone = np.column_stack([pairwise.outcome_moments(size).T, -1.0 * pairwise.vote_fails(size)])
    rays = extreme_rays(np.vstack([cone, np.eye(cone.shape[1])[-1]]))
    rays = rays[rays[:, -1] > 1e-9]
    derived = {tuple(row) for row in (rays[:, :-1] / rays[:, -1:]).round(6)}
    assert derived == {tuple(row) for row in closed_form.vertices(size).round(6)}


def test_the_bulk_simplex_agrees_with_linprog():
    rng = np.random.default_rng(0)
    matrix = rng.integers(-1, 2, (5, 24)).astype(float)
    sizes = rng.integers(0, 6, (150, 24)) * (rng.random((150, 24)) < 0.6) * 1.0
    room = rng.integers(-7, 7, (150, 5)) * 1.0
    expected = []
    for most, total in zip(sizes, room, strict=True):
        solved = linprog(-np.ones(24), A_ub=matrix, b_ub=total, bounds=np.c_[0 * most, most])
        expected.append(-solved.fun if solved.status == 0 else np.inf)
    assert 10 < np.isinf(expected).sum() < 140
    np.testing.assert_allclose(bulk.maxima(matrix, sizes, room), expected, atol=1e-6)


def solved_one_by_one(data, kind, members):
    subsets = grown(members, np.ones((len(data.sources),) * 2, bool))
    values = {tuple(row): worst_case(data, with_flips(data, row), kind).value for row in subsets.tolist()}
    return {row: value for row, value in values.items() if value is not None}


def stepped(data, kind, members):
    everyone = with_flips(data, range(len(data.sources)))
    if kind == "pairwise":
        step = PairwiseStep(error_rates(data, everyone), disagreements(data, everyone))
    else:
        step = DistributionStep(count_patterns(data, everyone))
    subsets, values = step(members, np.inf)
    return {tuple(row): value for row, value in zip(subsets.tolist(), values, strict=True) if np.isfinite(value)}


@pytest.mark.parametrize("gold", [15, 40, 150])
@pytest.mark.parametrize("size", [1, 3, 5, 7])
@pytest.mark.parametrize(("kind", "coverage"), [("pairwise", 1), ("distribution", 1), ("distribution", 0.5)])
def test_a_step_values_every_feasible_pair_and_no_other(kind, coverage, size, gold):
    data, members = dependent(sources=size + 7, gold=gold, coverage=coverage, seed=gold + size), tuple(range(size))
    expected, found = solved_one_by_one(data, kind, members), stepped(data, kind, members)
    assert found == pytest.approx(expected, abs=1e-7)


def test_programs_that_the_bulk_simplex_leaves_unsolved_go_to_the_solver(monkeypatch):
    data = dependent(sources=11, gold=150)
    expected = stepped(data, "distribution", (0, 1, 2, 3, 4))
    monkeypatch.setattr(bulk, "MOST_PIVOTS", 1)
    assert stepped(data, "distribution", (0, 1, 2, 3, 4)) == pytest.approx(expected)


@pytest.mark.parametrize(("size", "gold"), [(7, 150), (7, 200), (9, 150)])
def test_a_point_above_the_ceiling_is_found_for_most_worse_programs_and_for_no_better_one(size, gold):
    data = dependent(sources=size + 10, gold=gold)
    everyone, program = with_flips(data, range(size + 10)), pairwise.Pairwise(size)
    subsets = grown(tuple(range(size - 2)), np.ones((size + 10,) * 2, bool))
    moments = pairwise.moments(error_rates(data, everyone), disagreements(data, everyone), subsets)
    values = np.array([program.value(row) for row in moments], float)
    for ceiling in np.nanquantile(values, [0.1, 0.5]):
        proved = lower_bounds.exceed(size, moments, ceiling)
        assert (values[proved] > ceiling).all()
        assert proved.sum() > (values > ceiling).sum() / 2
