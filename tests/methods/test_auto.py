"""The default label model, on votes."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import wsui
from tests.support import planted, real, true_error
from wsui.analysis import rows
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.methods import confusion
from wsui.methods.table import fit_model

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sources_around(truth, accuracies, seed=0):
    wrong = np.random.default_rng(seed).random((len(truth), len(accuracies))) > np.array(accuracies)
    return truth[:, None] ^ wrong


def two_classes(items=3000, rare=0.5):
    return (np.random.default_rng(1).random(items) < rare).astype(int)


def error_of(data, method="auto"):
    return true_error(data, fit_model(data, method).proba.argmax(axis=1))


def with_truth(votes, truth, gold):
    return Dataset.from_arrays(votes, truth=truth).reveal(gold)


@pytest.mark.parametrize("gold", [0, 25, 400])
def test_it_nears_the_bayes_rule_on_independent_sources(gold):
    truth, accuracies = two_classes(), np.array([0.9, 0.8, 0.7, 0.6, 0.6, 0.55, 0.55])
    votes = sources_around(truth, accuracies)
    data = with_truth(votes, truth, gold)
    bayes = (2 * votes - 1) @ np.log(accuracies / (1 - accuracies)) > 0
    assert error_of(data) < true_error(data, bayes) + 0.015 < error_of(data, "mv")


@pytest.mark.parametrize("gold", [0, 50])
def test_exact_copies_change_nothing_and_share_their_weight(gold):
    truth = two_classes()
    votes = sources_around(truth, [0.9, 0.85, 0.8, 0.6])
    once = fit_model(with_truth(votes, truth, gold), "auto")
    four_times = fit_model(with_truth(votes[:, [0, 1, 2, 3, 3, 3, 3]], truth, gold), "auto")
    assert four_times.proba == pytest.approx(once.proba, abs=2e-3)
    assert four_times.weights[3:].sum() == pytest.approx(once.weights[3], abs=2e-3)
    assert "source 6" in four_times.notes[0]


def test_near_copies_of_a_weak_source_are_discounted_without_gold():
    truth = two_classes()
    votes = sources_around(truth, [0.9, 0.85, 0.8, 0.6])
    data = with_truth(np.c_[votes[:, :3], sources_around(votes[:, 3], [0.97] * 3, seed=1)], truth, 0)
    assert error_of(data) < 0.09 < 0.25 < error_of(data, "mv")


def test_near_copies_that_carry_the_vote_are_followed_until_gold_shows_otherwise():
    """Without gold the two datasets cannot be told apart."""
    truth = two_classes()
    good, weak = sources_around(truth, [0.92, 0.6]).T

    def prompts_of(model, others):
        return np.c_[sources_around(model, [0.99] * 5, seed=1), sources_around(others, [0.85] * 3, seed=2)]

    assert error_of(with_truth(prompts_of(good, weak), truth, 0)) < 0.1
    misled = with_truth(prompts_of(weak, good), truth, 0)
    assert error_of(misled) < error_of(misled, "mv") + 0.03
    assert error_of(misled.reveal(50)) < 0.25 < 0.35 < error_of(misled, "mv")


def test_a_wide_difference_from_the_vote_is_noted_until_gold_has_checked_it():
    truth = two_classes()
    data = with_truth(sources_around(truth, [0.95, 0.9, 0.55, 0.55, 0.55, 0.55, 0.55]), truth, 0)
    model = fit_model(data, "auto")
    assert model.disputed == pytest.approx(np.mean(model.predict(data) != wsui.fit(data, "mv").labels))
    assert any("overrule the majority vote" in note for note in model.notes)
    assert fit_model(data.reveal(200), "auto").disputed == 0


def test_sources_that_agree_because_they_are_accurate_are_not_discounted():
    truth = two_classes()
    data = with_truth(sources_around(truth, [0.97] * 3 + [0.65] * 5), truth, 0)
    assert error_of(data) < 0.01


def test_gold_overrules_a_clique_that_errs_together():
    truth = two_classes()
    votes = sources_around(truth, [0.9, 0.85, 0.8, 0.6])
    data = with_truth(np.c_[votes[:, :3], sources_around(votes[:, 3], [0.85] * 5, seed=1)], truth, 50)
    assert error_of(data) < 0.1 < 0.25 < error_of(data, "mv")


def test_flipped_sources_get_negative_weights_even_as_a_majority():
    truth, accuracies = two_classes(), np.array([0.8, 0.7, 0.2, 0.25, 0.3, 0.15])
    data = with_truth(sources_around(truth, accuracies), truth, 25)
    assert error_of(data) < 0.11
    assert np.array_equal(fit_model(data, "auto").weights > 0, accuracies > 0.5)


def test_a_rare_class_is_found():
    truth = two_classes(rare=0.05)
    data = with_truth(sources_around(truth, [0.85] * 7), truth, 50)
    labels = fit_model(data, "auto").proba.argmax(axis=1)
    assert true_error(data, labels) < 0.015
    assert labels[truth == 1].mean() > 0.8


def test_thousands_of_sparse_workers():
    rng, items, workers = np.random.default_rng(0), 6000, 2000
    truth, skill = rng.integers(0, 3, items), rng.choice([0, 0.9], workers)
    item, worker = (
        np.repeat(np.arange(items), 5),
        (rng.integers(0, workers // 5, (items, 5)) * 5 + np.arange(5)).ravel(),
    )
    answer = np.where(rng.random(len(item)) < skill[worker], truth[item], rng.integers(0, 3, len(item)))
    data = with_truth(sp.csr_array((answer + 1, (item, worker))), truth, 30)
    assert error_of(data) < 0.65 * error_of(data, "mv")


@pytest.mark.parametrize(("method", "lead"), [("auto", 0.01), ("dawid-skene", -0.01)])
def test_dozens_of_classes_with_and_without_room_for_matrices(method, lead, monkeypatch):
    def error():
        return error_of(planted(2000, 8, 30, 100, accuracy=(0.2, 0.8), coverage=0.6), method)

    majority = error_of(planted(2000, 8, 30, 100, accuracy=(0.2, 0.8), coverage=0.6), "mv")
    assert error() < majority - lead
    monkeypatch.setattr(confusion, "MOST_CELLS", 100)
    assert error() < majority


def test_soft_votes_beat_their_likeliest_classes():
    rng, truth = np.random.default_rng(0), np.random.default_rng(1).integers(0, 3, 3000)
    logits = [skill * (skill * np.eye(3)[truth] + rng.normal(size=(3000, 3))) for skill in (0.5, 0.7, 1, 1.2)]
    soft = np.stack([rows.probabilities(part) for part in logits], axis=1)
    for gold in (0, 100):
        assert error_of(with_truth(soft, truth, gold)) < error_of(with_truth(soft.argmax(axis=2), truth, gold)) - 0.03
    assert error_of(with_truth(soft, truth, 0), "dawid-skene") < error_of(with_truth(soft, truth, 0), "mv")


@pytest.mark.parametrize(("classes", "gold"), [(2, 100), (4, 100), (4, 1000)])
def test_probabilities_are_calibrated(classes, gold):
    gaps = []
    for seed in range(5):
        data = planted(6000, 6, classes, gold, accuracy=(0.55, 0.8), coverage=0.6, seed=seed)
        proba = fit_model(data, "auto").proba
        confidence, right = proba.max(axis=1), proba.argmax(axis=1) == data.truth
        gaps.append(np.abs(np.bincount((confidence * 10).astype(int), confidence - right)).sum() / len(data))
    assert np.mean(gaps) < 0.04


@pytest.mark.parametrize("method", ["auto", "dawid-skene"])
def test_gold_targeted_at_disputed_items_does_not_mislead(method):
    truth = two_classes(rare=0.1)
    votes = sources_around(truth, [0.8] * 5)
    disputed = np.flatnonzero(votes.sum(axis=1) >= 3)[:150]
    blind = with_truth(votes, truth, 0)
    data = blind.with_gold(truth, np.full(len(truth), Origin.TARGETED)).keep_gold(disputed)
    assert truth[disputed].mean() > 0.5
    assert fit_model(data, method).proba[:, 1].mean() == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("method", ["auto", "dawid-skene", "gold-only"])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(2, 5), st.sampled_from([0.2, 0.6, 1]), st.integers(1, 60))
def test_no_order_of_items_or_sources_matters(method, seed, sources, classes, coverage, gold):
    data, rng = planted(150, sources, classes, gold, (0.3, 0.9), coverage, seed), np.random.default_rng(seed)
    items, columns = rng.permutation(len(data)), rng.permutation(sources)
    shuffled = Dataset.from_arrays(
        data.votes.dense(items, columns), data.gold[items], classes=data.classes, random_gold=True
    )
    assume(len(set(data.gold)) > 2 or gold < 25)  # Much gold of one class is believed only where wsui drew it.
    model, other = fit_model(data, method), fit_model(shuffled, method)
    assert other.proba == pytest.approx(model.proba[items], abs=1e-4)
    assert other.weights == pytest.approx(model.weights[columns], abs=1e-4)
    assert model.probabilities(data) == pytest.approx(model.proba)


@pytest.mark.parametrize("method", ["auto", "dawid-skene"])
def test_estimates_from_a_sample_of_many_rows_are_as_good_and_as_free_of_order(method, monkeypatch):
    def many():
        return planted(12_000, 12, 2, 800, accuracy=(0.55, 0.8), coverage=0.7)

    whole = error_of(many(), method)
    monkeypatch.setattr(rows, "ENOUGH_VOTES", 20_000)
    data, items = many(), np.random.default_rng(0).permutation(12_000)
    shuffled = Dataset.from_arrays(
        data.votes.dense(items)[:, ::-1], data.gold[items], classes=data.classes, random_gold=True
    )
    assert error_of(data, method) == pytest.approx(whole, abs=0.005)
    assert fit_model(shuffled, method).proba == pytest.approx(fit_model(data, method).proba[items], abs=1e-4)


def test_an_earlier_fit_on_other_gold_leaves_no_trace():
    data = planted(gold=200)
    fit_model(data, "auto")
    assert np.array_equal(fit_model(data.reveal(20), "auto").proba, fit_model(planted(gold=20), "auto").proba)


def test_a_source_that_never_votes_has_no_weight():
    data = planted()
    silent = Dataset.from_arrays(np.c_[data.votes.dense(), np.full(len(data), -1)], data.gold)
    assert "source 7" not in wsui.fit(silent).sources


@pytest.mark.parametrize("name", ["wrench_youtube", "wrench_trec", "crowd_web", "all_cardio"])
def test_it_beats_majority_vote_on_real_votes(name):
    data = real(f"votes/{name}", gold=100, seed=7)
    assert error_of(data) < error_of(data, "mv") - 0.04


@pytest.mark.parametrize(("independent", "related"), [([0.72] * 6, [0.93] * 3), ([0.85] * 3, [0.85] * 5)])
def test_between_two_camps_of_sources_it_keeps_to_the_vote_until_gold_decides(independent, related):
    truth = two_classes()
    camp = sources_around(sources_around(truth, [0.6], seed=2)[:, 0], related, seed=3)
    data = Dataset.from_arrays(np.c_[sources_around(truth, independent), camp], truth=truth)
    assert error_of(data) <= error_of(data, "mv") + 0.01
    assert error_of(data.reveal(100)) < error_of(data, "mv") - 0.03
