import numpy as np
import pytest
from scipy.stats import binom

import wsui
from tests.support import planted, real, true_error


def hidden_errors(seed, items=500, wrong=0.06):
    """Every source is sure and wrong on the same items."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, items)
    votes = truth ^ (rng.permutation(items) < wrong * items)
    return wsui.Dataset.from_arrays(np.c_[votes, votes, votes], truth=truth)


def error_of(result):
    return np.mean(result.labels != result.data.truth)


def test_it_asks_for_few_items_once_each_and_exports_its_certificate(tmp_path):
    data, asked = planted(items=2000, gold=0), []

    def ask(items):
        asked.extend(items.tolist())
        return data.truth[items]

    result = wsui.label_to_target(data, max_error=0.05, ask=ask)
    outcome, table = result.bound.target, result.to_frame()
    assert outcome.reached and error_of(result) <= outcome.certified <= 0.05
    assert len(asked) == len(set(asked)) == outcome.answered < 700
    assert true_error(result.data, result.labels) <= result.bound.certified < 0.08
    assert table["accepted"].all() and np.array_equal(result.proba.argmax(axis=1), result.labels)
    assert np.array_equal(wsui.label_to_target(data).data.gold, result.data.gold)
    assert '"reached": true' in wsui.save_labels(result, tmp_path / "labels.csv")[1].read_text()
    result.save(tmp_path / "m.model")
    assert np.mean(wsui.load_model(tmp_path / "m.model").predict(data) == result.labels) > 0.9


def test_hidden_errors_break_the_target_no_more_often_than_stated():
    """The errors are just too many, and a low confidence makes failures easy to count."""
    runs = [wsui.label_to_target(hidden_errors(seed, wrong=0.12), 0.1, confidence=0.6, seed=seed) for seed in range(60)]
    missed = sum(error_of(result) > 0.1 for result in runs)
    assert all(result.bound.target.reached for result in runs) and 0 < missed <= binom.ppf(0.99, 60, 0.4 * 0.8)


def test_a_tighter_target_goes_on_from_the_answers_so_far():
    first = wsui.label_to_target(planted(items=2000, gold=0), 0.08)
    assert wsui.label_to_target(first.data, 0.08).data.fingerprint == first.data.fingerprint
    second = wsui.label_to_target(first.data, 0.03)
    assert second.bound.target.reached and error_of(second) <= 0.03
    assert first.bound.target.answered < second.bound.target.answered < 1200
    assert wsui.label_to_target(second.data, 0.1).bound.target.answered == second.bound.target.answered


@pytest.mark.parametrize("stop", [None, KeyboardInterrupt, "bad answer"])
def test_stopping_keeps_the_answers_and_what_they_certify(stop):
    data, asked = planted(items=2000, gold=0), []

    def ask(items):
        if len(asked) < 120:
            asked.extend(items)
            return data.truth[items]
        if stop is KeyboardInterrupt:
            raise stop
        return stop

    if stop == "bad answer":
        with pytest.raises(wsui.InputError, match="class number") as refusal:
            wsui.label_to_target(data, 0.01, ask)
        result = wsui.target_result(refusal.value.data)
    else:
        result = wsui.label_to_target(data, 0.01, ask)
    assert not result.bound.target.reached and error_of(result) <= result.bound.target.certified
    assert result.accepted.sum() == len(result.data.gold_items) == len(asked)
    assert wsui.label_to_target(result.data, 0.01).bound.target.reached


def test_skipping_every_hard_item_does_not_reach_the_target():
    data = hidden_errors(0, wrong=0.1)
    given = np.where(data.votes.dense()[:, 0] == data.truth, data.truth, -1)
    result = wsui.label_to_target(data, 0.05, given.take)
    assert not result.bound.target.reached and result.bound.target.certified >= error_of(result) == 0.1


def test_a_target_on_the_accepted_labels_leaves_the_doubtful_ones_unchecked():
    data = planted(items=4000, sources=5, accuracy=(0.65, 0.8), gold=0)
    result = wsui.label_to_target(data, 0.05, among="accepted")
    taken = result.accepted & (result.data.gold < 0)
    assert result.bound.target.reached and result.bound.target.size == taken.sum() > 900
    assert np.mean((result.labels != data.truth)[taken]) <= 0.05 < true_error(result.data, result.labels)
    assert result.bound.target.answered < wsui.label_to_target(data, 0.05).bound.target.answered


def test_one_surprising_error_does_not_make_it_give_up_on_accepting():
    data = planted(items=3000, gold=0)
    assert min(wsui.label_to_target(data, among="accepted", seed=seed).bound.target.size for seed in range(3)) > 900


def test_the_test_replaces_the_other_gold_even_where_that_certified_more():
    data, rounds = planted(items=2000, gold=400), iter([True, None])
    before = wsui.fit(data).bound.certified
    begun = wsui.label_to_target(data, 0.02, lambda items: next(rounds) and data.truth[items]).data
    assert before < wsui.fit(begun).bound.certified and "target" in wsui.fit(begun).bound.reason


def test_a_new_source_new_items_and_new_classes_each_keep_it_true():
    data = planted(items=1500, sources=3, accuracy=(0.65, 0.7), gold=0)
    first = wsui.label_to_target(data, 0.2).data
    good = np.where(np.random.default_rng(5).random(1500) < 0.98, data.truth, 1 - data.truth)
    better = wsui.add_sources(first, wsui.Dataset.from_arrays(good[:, None], classes=data.classes, sources=["new"]))
    result = wsui.label_to_target(better, 0.05)
    assert error_of(result) <= 0.05 and result.bound.target.answered - len(first.gold_items) < 400

    guesses = planted(items=700, sources=3, accuracy=(0.5, 0.5), gold=0, seed=1, ids=np.arange(2000, 2700))
    grown = wsui.append_items(wsui.label_to_target(data, 0.2).data, guesses)
    assert not wsui.target_result(grown).bound.target.reached
    assert error_of(wsui.label_to_target(grown, 0.2)) <= 0.2

    assert wsui.fit(first.take(np.arange(1000))).bound.certified == 1
    split = wsui.add_classes(first, ["other"])
    assert wsui.fit(split).bound.certified == 1 and split.annotation.next_place == first.annotation.next_place > 0


@pytest.mark.parametrize(
    "data",
    [
        wsui.Dataset.from_arrays(None, truth=[0, 1, 2] * 10),
        wsui.Dataset.from_arrays([[0], [1]], [0, 1], truth=[0, 1]),
        wsui.Dataset.from_arrays([[0]], truth=[1], classes="ab"),
        planted(items=200, classes=30, gold=0),
    ],
)
@pytest.mark.parametrize(("max_error", "among"), [(0, "all"), (0.9, "all"), (0.1, "accepted")])
def test_it_ends_on_any_shape_of_data(data, max_error, among):
    result = wsui.label_to_target(data, max_error, among=among)
    assert result.bound.target.reached
    assert (result.labels != data.truth)[result.accepted].sum() <= max_error * len(data)


@pytest.mark.parametrize("bad", [{"max_error": 5}, {"among": "some"}, {"confidence": 1}, {"ask": 3}, {"seed": -1}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(wsui.InputError):
        wsui.label_to_target(planted(), **bad)


def test_the_forecast_is_near_what_real_votes_take():
    data = real("votes/domainnet_an2024", gold=0)
    run = wsui.replay_target(data, [0.05]).iloc[0]
    assert abs(run["forecast"] / run["labels"] - 1) < 1 / 3 and run["error"] <= 0.05 and run["share"] < 0.8
    assert wsui.forecast_labels(data)["labels"].is_monotonic_decreasing
