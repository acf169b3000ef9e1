"""Estimates of accuracy, the ranking made from them, and the closer look at one result."""

from dataclasses import replace

import numpy as np
import pytest

import wsui
from tests.support import planted, true_error
from wsui.certificates.evidence import testing_gold
from wsui.certificates.result import Bound
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin
from wsui.experiments.estimate import Estimate, estimate
from wsui.experiments.explain import least_certain, threshold_table, votes_behind
from wsui.experiments.leaderboard import ORDER, Score, leaderboard, rank_methods
from wsui.methods.table import LABEL_MODELS


def test_hidden_truth_measures_the_items_without_gold():
    data = planted()
    result = wsui.fit(data, "dawid-skene")
    scored = estimate(result)
    assert scored.accuracy == pytest.approx(1 - true_error(data, result.labels))
    assert scored.description == "measured on the hidden truth of 500 items without gold"


def test_cross_validation_is_not_fooled_by_a_model_that_memorises_the_gold():
    noise = replace(planted(400, 150, accuracy=(0.5, 0.5)), truth=None)
    result = wsui.fit(noise, "gold-only")
    scored = estimate(result)
    assert scored.description == "cross-validated on 100 random gold labels"
    assert scored.interval[0] < 0.5 < scored.interval[1]


def test_the_cross_validated_interval_mostly_holds_the_true_accuracy():
    data, held = planted(1500, 5, 3, accuracy=(0.4, 0.7)), 0
    for seed in range(40):
        result = wsui.fit(data.reveal(60, seed), "dawid-skene")
        low, high = estimate(result, "gold").interval
        held += low <= 1 - true_error(result.data, result.labels) <= high
    assert held >= 34


def test_targeted_gold_and_an_open_audit_are_not_scored():
    data = planted(gold=30)
    origin, (targeted, audited) = data.origin.copy(), np.split(data.gold_items[:20], 2)
    origin[targeted], origin[audited] = Origin.TARGETED, Origin.AUDIT
    record = replace(data.annotation, audits=(Audit(data.truth, audited, 10, "mv"),))
    assert np.array_equal(testing_gold(data.with_gold(data.gold, origin, record)), data.gold_items[20:])


def test_gold_that_is_plainly_no_random_sample_is_not_scored():
    data = planted()
    top_of_a_sorted_file = data.with_gold(data.truth).keep_gold(np.argsort(data.truth)[:100])
    assert estimate(wsui.fit(top_of_a_sorted_file, "constant"), "gold") is None


def test_too_little_gold_gives_no_estimate_and_a_wrong_basis_is_refused():
    result = wsui.fit(replace(planted(gold=4), truth=None), "mv")
    assert estimate(result) is None
    assert estimate(result, "hidden truth") is None
    with pytest.raises(wsui.InputError, match="basis"):
        estimate(result, "truth")


def test_the_baselines_are_always_there_and_a_method_that_does_not_apply_says_why():
    rows = leaderboard(planted(classes=3), ["dawid-skene", "pgmv-p"])
    assert set(ORDER) == set(LABEL_MODELS)
    assert rows.index[-2:].tolist() == ["constant", "pgmv-p"]
    assert rows.loc["constant", "standing"] == "behind"
    assert rows["standing"].iloc[0] == "best"
    assert "does not apply" in rows.loc["pgmv-p", "problem"]
    assert rows.loc["mv", "certified"] == wsui.fit(planted(classes=3), "mv").bound.certified
    assert 0.5 < rows.loc["mv", "coverage"] < 1
    with pytest.raises(wsui.InputError, match="Did you mean"):
        leaderboard(planted(), ["dawid-skeen"])


def test_equally_good_methods_are_rarely_called_behind():
    rng, truth, called = np.random.default_rng(0), np.zeros(200, int), 0
    for _ in range(100):
        labelings = (rng.random((len(LABEL_MODELS), 200)) < 0.2).astype(int)
        estimates = [Estimate("gold", np.arange(200), truth, labels, np.ones(200), 2, 0.95) for labels in labelings]
        scores = [Score(name, Bound(1, None, 0.95, ""), own) for name, own in zip(LABEL_MODELS, estimates, strict=True)]
        called += (rank_methods(scores)["standing"] == "behind").mean()
    assert called <= 5


def test_the_least_certain_item_comes_with_the_votes_behind_it():
    votes = [[0, 0, 1, 0], [1, 1, 0, 1], [0, 1, 1, -1], [0, 0, 1, 0]]
    data = Dataset.from_arrays(votes, [0, 1, -1, -1], classes=["ham", "spam"], sources=["a", "b", "c", "d"])
    result = wsui.fit(data, "mv-flip")
    assert least_certain(result).tolist() == [2, 3]
    assert votes_behind(result, 2) == {"ham": ["a"], "spam": ["b", "c (reversed)"]}


def test_a_higher_threshold_keeps_fewer_and_better_labels():
    data = planted(3000)
    result = wsui.fit(data, "dawid-skene")
    table = threshold_table(result, estimate(result)).set_index("threshold")
    sure = (result.proba.max(axis=1) >= 0.9) & (data.gold < 0)
    assert table.loc[0.9, "kept"] == sure.sum()
    assert table.loc[0.9, "accuracy"] == pytest.approx((result.labels == data.truth)[sure].mean())
    assert table.loc[0.9, "accuracy"] > table.loc[0, "accuracy"]
    assert table.loc[0, "coverage"] == 1
