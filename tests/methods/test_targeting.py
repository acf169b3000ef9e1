from dataclasses import replace

import numpy as np
import pytest

from tests.support import planted
from wsui.data.dataset import Dataset
from wsui.methods.targeting import targeted_items, targeting_advice

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("count", [0, 7, 150, 10_000])
@pytest.mark.parametrize(("sources", "classes", "gold"), [(7, 2, 0), (2, 4, 50), (0, 2, 10)])
def test_picks_are_distinct_free_and_as_many_as_asked(count, sources, classes, gold):
    data, barred = planted(400, sources, classes, gold), range(100)
    picks = targeted_items(data, count, barred)
    assert len(set(picks)) == len(picks) == min(count, (data.gold[100:] < 0).sum())
    assert (picks >= 100).all()
    assert (data.gold[picks] < 0).all()


def test_hidden_truth_plays_no_part_and_a_longer_batch_extends_a_shorter():
    data = planted()
    assert targeted_items(data, 5).tolist() == targeted_items(replace(data, truth=None), 20)[:5].tolist()


def test_it_asks_about_common_disputes_and_not_only_one():
    patterns = np.array([[0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 1, 1], [0, 1, 0, 1], [1, 0, 0, 1]])
    pattern_of = np.repeat(np.arange(5), [500, 500, 150, 150, 1])
    gold = np.full(len(pattern_of), -1)
    gold[:20], gold[500:520] = 0, 1
    assert set(pattern_of[targeted_items(Dataset.from_arrays(patterns[pattern_of], gold), 4)]) == {2, 3}


def test_with_content_alone_a_batch_covers_the_clusters():
    rng, cluster = np.random.default_rng(0), np.repeat(np.arange(5), 100)
    features = 6 * np.eye(5)[cluster] + rng.normal(size=(500, 5))
    data = Dataset.from_arrays(None, features=features, classes=["a", "b"])
    assert len(set(cluster[targeted_items(data, 7)])) == 5


@pytest.mark.parametrize(
    ("options", "recommended", "because"),
    [
        ({"sources": 10}, True, "vote widely"),
        ({"sources": 3}, False, "few patterns"),
        ({"sources": 100, "coverage": 0.03}, False, "few items"),
        ({"sources": 3, "texts": ["a"] * 600}, True, "content"),
    ],
)
def test_advice_follows_the_shape_of_the_data(options, recommended, because):
    advice, reason = targeting_advice(planted(**options))
    assert advice == recommended
    assert because in reason
