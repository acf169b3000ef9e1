import numpy as np

import wsui
from tests.support import planted
from wsui.experiments.shift import verdict


def items(seed, count=300, word="old", **votes):
    data, rng = planted(count, 4, seed=seed, gold=0, accuracy=(0.8, 0.8), **votes), np.random.default_rng(seed)
    texts = [f"{'ab'[label]} {'pqrs'[rng.integers(4)]} {word * (rng.random() < 0.6)}" for label in data.truth]
    return wsui.Dataset.from_arrays(data.votes.dense(), texts=texts)


def test_items_that_are_drawn_alike_are_seldom_said_to_differ():
    model = wsui.fit(old := items(0, coverage=0.7)).model
    tables = [wsui.compare_items(model, old, items(seed, coverage=0.7)) for seed in range(1, 21)]
    assert sum(table["differs"].any() for table in tables) <= 1
    assert verdict(tables[0], 300) == "They look like the old items."


def test_each_kind_of_difference_is_found_and_named():
    model, new = wsui.fit(old := items(0, coverage=0.7)).model, items(1, word="crypto", coverage=0.2)
    table = wsui.compare_items(model, old, new)
    assert set(table.query("differs")["kind"]) >= {"Coverage", "Source coverage", "Content"}
    assert table["new"][0] == (new.votes.per_item > 0).mean()
    assert "There is a vote on" in verdict(table, 300)
    assert len(wsui.plots.item_differences(table).data) >= 2
    assert not wsui.compare_items(model, old, new.take(np.arange(5)))["differs"].any()


def test_a_word_that_the_model_has_never_seen_is_named():
    model = wsui.fit(old := items(0, word="")).model
    assert "They use 'crypto'" in verdict(wsui.compare_items(model, old, items(1, word="crypto")), 300)


def test_being_surer_of_its_own_items_is_no_difference():
    features = np.random.default_rng(0).normal(size=(3, 200, 300))
    features[2, :, 7] += 4
    old = wsui.Dataset.from_arrays(None, np.arange(200) % 2, features=features[0])
    model = wsui.fit(old, "gold-only").model
    alike = wsui.compare_items(model, old, features[1]).set_index("kind")
    assert alike["old"]["Confidence"] > alike["new"]["Confidence"] + 0.02 and not alike["differs"].any()
    assert "'feature 7' differs most" in verdict(wsui.compare_items(model, old, features[2]), 200)
