"""AMCL, ALL and minimax against the literal programs."""

import pickle
from unittest.mock import Mock

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax, softmax

import wsui
from tests.methods.adversary_oracles import Adversary, algorithm_1, amcl_cc, brier, vote_array
from tests.support import planted, real, shared, true_error
from wsui.data.dataset import Dataset
from wsui.methods.adversary import programs
from wsui.methods.table import fit_model

ADVERSARIAL = ["all", "amcl-cc", "amcl-lr", "minimax"]


def expected_error(proba):
    return 1 - proba


def soft(data, seed=0):
    votes = vote_array(data)
    noisy = softmax(2 * votes + np.random.default_rng(seed).normal(size=votes.shape), axis=2)
    return Dataset.from_arrays(noisy * votes.sum(axis=2, keepdims=True), data.gold, truth=data.truth)


def with_features(data, strength=2.0):
    noise = np.random.default_rng(1).normal(size=(len(data), len(data.classes)))
    features = strength * np.eye(len(data.classes))[data.truth] + noise
    return Dataset.from_arrays(data.votes.dense(), data.gold, truth=data.truth, features=features)


FEASIBLE = {
    "two classes": planted(220, 3, 2, gold=120, accuracy=(0.6, 0.75), seed=1),
    "abstentions": planted(220, 4, 3, gold=120, accuracy=(0.5, 0.7), coverage=0.7, seed=2),
    "soft votes": soft(planted(220, 3, 4, gold=120, accuracy=(0.5, 0.7), coverage=0.9, seed=3)),
}
INFEASIBLE = planted(200, 12, 2, gold=15, accuracy=(0.7, 0.9), seed=0)


@pytest.fixture(params=["HiGHS", "smoothed dual"])
def tolerance(request, monkeypatch):
    """Runs a test on the solver of small programs and on that of large ones."""
    if request.param == "HiGHS":
        return 1e-5
    monkeypatch.setattr(programs, "SMALL", 0)
    return 2e-4


def least_width(data):
    low, high = 0.0, 1.0
    for _ in range(22):
        width = (low + high) / 2
        feasible = Adversary(data, width).worst(np.zeros((np.sum(data.gold < 0), len(data.classes))))
        low, high = (low, width) if feasible else (width, high)
    return high


@pytest.mark.parametrize("data", FEASIBLE.values(), ids=FEASIBLE)
@pytest.mark.parametrize(
    ("method", "loss"),
    [
        ("amcl-cc", brier),
        ("amcl-lr", lambda proba: -np.log(proba)),
        ("all", expected_error),
        ("minimax", expected_error),
    ],
)
def test_the_plug_in_value_is_that_of_the_literal_inner_program(data, method, loss, tolerance):
    model = fit_model(data, method)
    one_sided = loss is expected_error
    adversary = Adversary(data, loss=loss if one_sided else brier, one_sided=one_sided)
    assert model.plug_in == pytest.approx(adversary.worst(loss(model.proba[data.gold < 0]))[0], abs=tolerance)


def test_amcl_lr_on_features_reports_the_value_of_the_literal_inner_program(tolerance):
    data = with_features(FEASIBLE["abstentions"])
    model = fit_model(data, "amcl-lr")
    assert model.plug_in == pytest.approx(Adversary(data).worst(-np.log(model.proba[data.gold < 0]))[0], abs=tolerance)


@pytest.mark.parametrize("data", FEASIBLE.values(), ids=FEASIBLE)
def test_amcl_cc_finds_the_weights_of_algorithm_1(data):
    weights, value = amcl_cc(data, Adversary(data), steps=60, step_size=3.0)
    model = fit_model(data, "amcl-cc")
    assert model.weights == pytest.approx(weights, abs=2e-3)
    assert value - 1e-5 <= model.plug_in <= value + 1e-7


def test_widened_amcl_cc_is_no_worse_than_algorithm_1(tolerance):
    adversary = Adversary(INFEASIBLE, least_width(INFEASIBLE))
    model = fit_model(INFEASIBLE, "amcl-cc")
    exact = adversary.worst(brier(model.proba[INFEASIBLE.gold < 0]))[0]
    assert model.worst_case == pytest.approx(exact, abs=1e-3)
    assert exact <= amcl_cc(INFEASIBLE, adversary, steps=40)[1] + 1e-4


def test_amcl_lr_without_smoothing_is_no_worse_than_algorithm_1():
    data = with_features(FEASIBLE["two classes"], strength=4.0)
    votes = vote_array(data)[data.gold < 0].reshape(-1, 6)
    _, literal = algorithm_1(
        Adversary(data),
        lambda theta: -log_softmax(votes @ theta, axis=1),
        lambda theta, labeling: votes.T @ (softmax(votes @ theta, axis=1) - labeling) / len(votes),
        lambda theta: theta,
        np.zeros((6, 2)),
        steps=80,
        step_size=0.3,
    )
    exact = fit_model(data, "amcl-lr", smoothing=1e-4, use_content=False).plug_in
    assert exact <= literal + 2e-3 < np.log(2)
    assert exact < fit_model(data, "amcl-lr", use_content=False).plug_in


def test_weak_features_make_the_exact_minimax_uniform_and_the_smoothed_one_useful():
    data = with_features(planted(900, 4, 3, gold=400, accuracy=(0.5, 0.6), seed=4), strength=1.5)
    assert np.abs(fit_model(data, "amcl-lr", smoothing=1e-4).proba - 1 / 3).max() < 0.02
    assert true_error(data, wsui.fit(data, "amcl-lr").labels) < 0.3


@pytest.mark.parametrize("data", FEASIBLE.values(), ids=FEASIBLE)
def test_minimax_has_the_lowest_worst_case_of_any_rule(data, tolerance):
    adversary = Adversary(data, loss=expected_error, one_sided=True)
    labeling = cp.Variable((np.sum(data.gold < 0), len(data.classes)), nonneg=True)
    allowed = [cp.sum(labeling, axis=1) == 1, adversary.rows @ cp.vec(labeling, order="C") <= adversary.limits]
    floor = cp.Problem(cp.Maximize(1 - cp.mean(cp.max(labeling, axis=1))), allowed).solve()
    assert fit_model(data, "minimax").plug_in == pytest.approx(floor, abs=tolerance)
    assert floor <= fit_model(data, "all").plug_in + tolerance


def test_infeasible_risks_are_widened_by_the_least_amount(tolerance):
    width, constraints = least_width(INFEASIBLE), programs.risk_constraints(INFEASIBLE)
    assert width > 0.01
    assert (constraints.high - constraints.low) / 2 == pytest.approx(width, abs=tolerance)
    for method in ("amcl-cc", "amcl-lr"):
        result = wsui.fit(INFEASIBLE, method)
        assert result.bound.plug_in is None
        assert f"{100 * width:.2g} points" in " ".join(result.notes)


@pytest.mark.parametrize("method", ADVERSARIAL)
def test_the_dual_form_stands_in_where_highs_fails(method, monkeypatch):
    expected = fit_model(INFEASIBLE, method).worst_case
    monkeypatch.setattr(cp.Problem, "solve", Mock(side_effect=cp.SolverError))
    assert fit_model(INFEASIBLE, method).worst_case == pytest.approx(expected, abs=5e-3)


def test_a_source_measured_on_less_gold_is_widened_more():
    constraints = programs.risk_constraints(planted(300, 12, 2, gold=20, accuracy=(0.7, 0.9), coverage=0.6))
    widths = (constraints.high - constraints.low) / constraints.coverage
    assert len(set(constraints.gold_votes)) > 1
    assert widths * np.sqrt(constraints.gold_votes) == pytest.approx(widths[0] * np.sqrt(constraints.gold_votes[0]))


def test_intervals_hold_the_true_labeling_as_often_as_stated():
    data, held = planted(3000, 5, 3, coverage=0.8), 0
    for seed in range(100):
        constraints = programs.measured_constraints(data.reveal(60, seed), risk_confidence=0.8).per_item()
        agreement = constraints.agreement(np.eye(3)[:, data.truth[constraints.items]])
        held += np.all((constraints.low <= agreement) & (agreement <= constraints.high))
    assert 80 <= held < 100


@pytest.mark.parametrize("method", ADVERSARIAL)
def test_wider_intervals_raise_the_worst_case(method):
    narrow, wide = (fit_model(FEASIBLE["two classes"], method, risk_confidence=level) for level in (None, 0.95))
    assert wide.worst_case > narrow.worst_case
    assert wide.plug_in is None


@pytest.mark.parametrize("method", ADVERSARIAL)
def test_a_source_that_never_meets_the_gold_is_left_out(method):
    data = planted(300, 4, gold=60)
    votes = data.votes.dense()
    votes[data.gold_items, 2] = -1
    result = wsui.fit(Dataset.from_arrays(votes, data.gold), method)
    assert result.weights[2] == 0
    assert "left out" in result.notes[0]
    votes[data.gold_items] = -1
    with pytest.raises(wsui.InputError, match="No source votes on both"):
        wsui.fit(Dataset.from_arrays(votes, data.gold), method)


@pytest.mark.parametrize("method", ADVERSARIAL)
@pytest.mark.parametrize(
    "data", [FEASIBLE["soft votes"], with_features(FEASIBLE["abstentions"])], ids=["votes", "features"]
)
def test_a_pickled_model_repeats_its_own_probabilities(method, data):
    model = fit_model(data, method)
    assert pickle.loads(pickle.dumps(model)).predict_proba(data) == pytest.approx(model.proba, abs=1e-5)


@pytest.mark.parametrize("method", ADVERSARIAL)
def test_items_with_no_vote_get_the_common_class(method):
    rng = np.random.default_rng(0)
    truth = (rng.random(2000) < 0.15).astype(int)
    fires = rng.random((2000, 6)) < np.where(truth, 0.4, 0.005)[:, None]
    data = Dataset.from_arrays(np.where(fires, 1, -1), truth=truth).reveal(150)
    assert true_error(data, wsui.fit(data, method).labels) < 0.06


@pytest.mark.parametrize("setting", [{"smoothing": 0}, {"smoothing": float("nan")}, {"risk_confidence": 95}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(wsui.InputError, match="must"):
        wsui.fit(FEASIBLE["two classes"], "amcl-lr", **setting)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 6), st.integers(2, 4), st.integers(3, 30), st.sampled_from([0.6, 1.0]))
def test_any_small_task_gives_weights_on_the_simplex_and_a_true_upper_value(seed, sources, classes, gold, coverage):
    data = planted(50, sources, classes, gold=gold, accuracy=(0.2, 0.95), coverage=coverage, seed=seed)
    if not data.votes.take(data.gold_items).count:
        return
    model, constraints = fit_model(data, "amcl-cc"), programs.risk_constraints(data).per_item()
    assert model.weights.min() >= 0
    assert model.weights.sum() == pytest.approx(1)
    exact = programs.worst_case(constraints, brier(model.proba[constraints.items]).T)
    assert exact - 1e-6 <= model.worst_case <= exact + 2e-3


def test_amcl_cc_gives_the_authors_weights_on_their_example():
    arrays = np.load(shared("data/votes/amcl_example.npz"))
    result = wsui.fit(
        Dataset.from_arrays(arrays["votes"], np.where(arrays["split"] == 1, arrays["gold"], -1)), "amcl-cc"
    )
    assert result.weights == pytest.approx([0, 0.1908, 0.2904, 0.2241, 0.2947], abs=2e-4)
    assert result.bound.plug_in == pytest.approx(0.28617, abs=1e-5)
    assert len(result.sources) == 4


def test_amcl_lr_beats_majority_vote_on_domainnet():
    data = real("votes/domainnet_an2024", gold=300)
    errors = [true_error(data, wsui.fit(data, method).labels) for method in ("amcl-lr", "mv")]
    assert errors[0] < errors[1] - 0.04
