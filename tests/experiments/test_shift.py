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
    assert verdict(tables[0], 300) == "They look like the old items in coverage, class share, confidence, content."


def test_each_kind_of_difference_is_found_and_named():
    model, new = wsui.fit(old := items(0, coverage=0.7)).model, items(1, word="crypto", coverage=0.2)
    table = wsui.compare_items(model, old, new)
    assert set(table.query("differs")["kind"]) >= {"Coverage", "Source coverage", "Content"}
    assert table["new"][0] == (new.votes.per_item > 0).mean()
    assert "There is a vote on" in verdict(table, 300)
    assert len(wsui.plots.item_differences(table).data) >= 2
    assert not wsui.compare_items(model, old, new.take(np.arange(5)))["differs"].any()
