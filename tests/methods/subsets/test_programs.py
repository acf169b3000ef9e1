import numpy as np
import pytest

import wsui
from tests.methods.subsets import oracles
from tests.methods.subsets.oracles import dependent
from tests.support import planted, true_error
from wsui.analysis.voting import Subset, majority, with_flips
from wsui.methods.subsets import statistics
from wsui.methods.subsets.independence import independent_error
from wsui.methods.subsets.worst_case import floor, worst_case


def agree(ours, theirs):
    return ours is None if theirs is None else ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 7, 9])
def test_the_pairwise_program_and_its_floor_agree_with_cvxpy(size):
    values = []
    for seed, gold in enumerate((8, 30, 120, 200)):
        data = dependent(items=400, sources=size, gold=gold, seed=seed)
        subset = with_flips(data, range(size))
        values.append(wsui.bound(data, data.sources, kind="pairwise").plug_in)
        assert agree(values[-1], oracles.pairwise(data, subset.members))
        assert agree(floor(data, subset, "pairwise"), oracles.pairwise(data, subset.members, minimax=True))
    assert values[-1] is not None
    assert size < 5 or None in values


@pytest.mark.parametrize(("classes", "coverage"), [(2, 1), (2, 0.5), (3, 1), (5, 0.6), (12, 0.7)])
@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_the_distribution_program_and_its_floor_agree_with_cvxpy(size, classes, coverage):
    for seed, gold in enumerate((5, 150)):
        data = dependent(sources=size, classes=classes, gold=gold, coverage=coverage, seed=seed)
        subset = with_flips(data, range(size))
        value, least = worst_case(data, subset, "distribution").value, floor(data, subset, "distribution")
        assert agree(value, oracles.distribution(data, subset.members, majority(data, subset)))
        assert agree(least, oracles.distribution(data, subset.members))
        assert value is None or least <= value + 1e-9
    assert value is not None


@pytest.mark.parametrize("size", [1, 3, 5])
@pytest.mark.parametrize("hidden", [0.5, 1])
def test_the_pairwise_program_applies_where_a_source_abstains_only_on_gold(size, hidden):
    data = oracles.hiding(dependent(items=400, sources=size, gold=200, seed=3), [0], hidden)
    subset = with_flips(data, range(size))
    worst = worst_case(data, subset)
    assert worst.kind == "pairwise" and ("does not measure 'source 0'" in worst.remark) == (hidden == 1)
    assert worst.value == pytest.approx(oracles.pairwise(data, subset.members), abs=1e-6)
    assert agree(floor(data, subset), oracles.pairwise(data, subset.members, minimax=True))


@pytest.mark.parametrize(("kind", "classes", "coverage"), [("pairwise", 2, 1), ("distribution", 4, 0.7)])
def test_at_the_exact_error_rates_the_worst_case_is_a_bound(kind, classes, coverage):
    for seed in range(5):
        half = dependent(sources=5, classes=classes, coverage=coverage, seed=seed)
        votes, truth = np.tile(half.votes.dense(), (2, 1)), np.tile(half.truth, 2)
        data = wsui.Dataset.from_arrays(votes, np.r_[half.truth, np.full(len(half), -1)], truth=truth)
        subset = with_flips(data, range(5))
        worst = worst_case(data, subset, kind)
        assert worst.value >= true_error(data, majority(data, subset)) - 1e-9
        assert worst.errors.wrong.sum() == pytest.approx(worst.value)
        assert worst.errors.shares is None or (worst.errors.wrong <= worst.errors.shares + 1e-9).all()


@pytest.mark.parametrize("kind", ["pairwise", "distribution"])
def test_an_infeasible_program_names_the_pair_at_fault(kind):
    votes = [[0, 0, 0], [1, 1, 0], [0, 1, 0], [1, 1, 1]]
    data = wsui.Dataset.from_arrays(votes, [0, 1, -1, -1], sources=["left", "right", "third"])
    worst = worst_case(data, Subset((0, 1, 2)), kind)
    assert worst.value is None and worst.infeasible
    assert "'left' and 'right' differ on 50.0% of the items, too often" in worst.remark
    assert floor(data, Subset((0, 1, 2)), kind) is None


def test_without_a_kind_the_program_that_applies_is_used():
    def kind(data, size):
        return worst_case(data, with_flips(data, range(size))).kind

    assert [kind(planted(sources=13), size) for size in (1, 3, 11)] == ["pairwise"] * 3
    assert [kind(planted(sources=13), size) for size in (2, 13)] == ["distribution"] * 2
    assert kind(planted(classes=3), 3) == kind(planted(coverage=0.9), 3) == "distribution"


@pytest.mark.parametrize(
    ("settings", "names", "options", "message"),
    [
        ({"classes": 3}, ["source 1"], {"kind": "pairwise"}, "needs two classes"),
        ({"coverage": 0.5}, ["source 1"], {"kind": "pairwise"}, "no abstentions"),
        ({"sources": 13}, None, {"kind": "pairwise"}, "at most 11 sources"),
        ({}, ["source 1"], {"kind": "pairwse"}, "Did you mean 'pairwise'"),
        ({}, ["sorce 1"], {}, "Did you mean 'source 1'"),
        ({}, [], {}, "at least one source"),
        ({}, ["source 1"], {"confidence": 95}, "between 0 and 1"),
    ],
)
def test_bound_refuses_with_a_reason(settings, names, options, message):
    data = planted(**settings)
    with pytest.raises(wsui.InputError, match=message):
        wsui.bound(data, data.sources if names is None else names, **options)


def test_bound_ignores_order_repeats_and_hidden_truth():
    data = dependent()
    a, b, c = data.sources[:3]
    assert wsui.bound(data, [a, b, c]) == wsui.bound(data.for_fit(), [c, a, b, a])
    assert wsui.bound(data, a) == wsui.bound(data, [a])


def test_without_gold_there_is_neither_number():
    bound = wsui.bound(planted(gold=0), ["source 1"])
    assert (bound.certified, bound.plug_in) == (1, None)


def test_very_many_patterns_are_sampled_and_that_is_said(monkeypatch):
    data = planted(items=6000, sources=8, classes=3, gold=3000, coverage=0.5, accuracy=(0.5, 0.7))
    subset = with_flips(data, range(8))
    exact = worst_case(data, subset)
    monkeypatch.setattr(statistics, "MOST_PATTERNS", 600)
    sampled = worst_case(data, subset)
    assert "600 random items" in sampled.remark and "random" not in exact.remark
    assert sampled.value == pytest.approx(exact.value, abs=0.05)


@pytest.mark.parametrize(("classes", "coverage", "size"), [(2, 1, 3), (2, 0.5, 4), (4, 1, 2), (3, 0.6, 5)])
def test_independence_predicts_the_error_of_independent_sources(classes, coverage, size):
    data = planted(items=60_000, sources=size, classes=classes, gold=30_000, coverage=coverage)
    subset = with_flips(data, range(size))
    assert independent_error(data, subset) == pytest.approx(true_error(data, majority(data, subset)), abs=0.012)
