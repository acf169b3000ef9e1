"""A trained model is measured only on gold that neither it nor its teacher saw."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

import wsui
from tests.certificates.test_ways_of_working import memorising
from tests.support import planted
from wsui.data.provenance import Annotation, Audit, Origin
from wsui.experiments.standing import audited_result
from wsui.jobs import Recipe, runs
from wsui.learning.seen import SeenGold


def real_life(gold=120, signal=1.0, width=2):
    """Random gold and no hidden truth, with the truth beside it."""
    data = planted(600, 5, 2, gold)
    features = np.random.default_rng(1).normal(size=(600, width)) + signal * data.truth[:, None]
    return wsui.Dataset.from_arrays(data.votes.dense(), data.gold, features=features, random_gold=True), data.truth


def test_a_network_that_memorises_noise_is_not_flattered():
    data, truth = real_life(gold=300, signal=0, width=200)
    model = wsui.train(wsui.hold_out(data), "end-model", model="mlp", epochs=40, learning_rate=0.003)
    assert (model.predict(data) == truth).mean() > 0.75
    found = wsui.estimate(wsui.evaluate(model, data))
    assert found.interval[0] < 0.5 < found.interval[1] and 120 < len(found.items) < 180


def test_gold_that_the_run_or_its_teacher_saw_measures_nothing():
    data, _ = real_life()
    held, teacher = wsui.hold_out(data), wsui.fit(data)
    for given, label_model in ((data, "mv"), (held, teacher), (held, teacher.proba)):
        model = wsui.train(given, "end-model", model="linear", epochs=1, label_model=label_model)
        assert wsui.estimate(wsui.evaluate(model, data)) is None


def test_gold_from_which_weak_labels_were_simulated_measures_nothing():
    data, _ = real_life()
    assert not len(SeenGold.of(wsui.with_noisy_labels(data, 0.1)).unseen_in(data))


def test_only_random_gold_that_is_newer_than_the_runs_sources_measures_it():
    data = planted(600, 5, 2, 120)
    late, seen = wsui.add_sources(data, memorising(data)), SeenGold.of(wsui.hold_out(data))
    assert len(seen.unseen_in(data)) > 40 and np.array_equal(seen.unseen_in(late), seen.unseen_in(data))
    assert wsui.hold_out(late) is late
    taught_late = SeenGold.of(late.keep_gold(late.gold_items[:10]))
    assert not len(taught_late.unseen_in(late))
    assert not len(taught_late.unseen_in(wsui.delete_sources(late, ["late"])))
    assert not len(seen.unseen_in(data.with_gold(data.gold)))


def test_a_run_is_summarised_beside_its_label_model_and_ranked():
    (data, truth), recipe = real_life(), Recipe("end-model", model="linear", epochs=20)
    prepared = recipe.prepare(data)
    model = wsui.train(prepared, recipe.method, **recipe.keywords())
    summary = runs.summarise(data, prepared, model.to_frame(prepared), model)
    held = np.setdiff1d(data.gold_items, prepared.gold_items)
    assert (summary.gold, summary.scored) == (120 - len(held), len(held)) and not prepared.votes.per_item[held].any()
    assert summary.accuracy == (model.predict(data) == truth)[held].mean()
    teacher = wsui.fit(data.keep_gold(prepared.gold_items))
    assert summary.label_model_accuracy == (teacher.labels == truth)[held].mean()
    assert "did not train on (95% interval" in summary.sentence and "Its label model, Auto" in summary.sentence
    table = wsui.leaderboard(data, ["mv"], models={"mine": model})
    assert table.loc["mine", "accuracy"] == summary.accuracy and table.loc["mine", "standing"]
    assert replace(recipe, hold_out=False).prepare(data) is data
    voted = wsui.add_sources(data, [model.as_source("mine")])
    assert np.array_equal(voted.votes.dense()[:, -1], model.predict(data)) and voted.seen_gold[-1] == 120


@pytest.mark.parametrize("error", [0.05, 0.2])
def test_the_limit_for_new_items_holds(error):
    rng, data, limits = np.random.default_rng(0), wsui.Dataset.from_arrays([[0]] * 80), []
    for _ in range(200):
        truth, draws, gold = rng.random(80) < error, rng.permutation(80)[:60], np.full(80, -1, np.int32)
        gold[draws] = truth[draws]
        record = Annotation(audits=(Audit(np.zeros(80, np.int32), draws, 60, "model"),))
        audited = data.with_gold(gold, np.full(80, Origin.AUDIT), record)
        limits.append(wsui.new_item_limit(audited_result(audited, record.audits[0], 0.8)))
    assert np.sum(np.array(limits) < error) <= binom.ppf(0.99, 200, 0.2) and np.mean(limits) < error + 0.1
