import numpy as np
import pytest

from tests.support import planted
from wsui import Dataset, fit
from wsui.analysis.voting import Subset, majority, with_flips
from wsui.certificates.imitation import imitations


def test_a_source_that_is_mostly_wrong_on_the_gold_is_flipped():
    data = Dataset.from_arrays([[0, 1, -1], [1, 0, -1], [1, 1, 0], [0, 0, 1]], [0, 1, 1, -1])
    subset = with_flips(data, [2, 1, 0])
    assert subset == Subset((0, 1, 2), frozenset({1, 2}))
    assert subset.counts(data.votes).tolist() == [[2, 0], [0, 2], [1, 2], [2, 1]]


@pytest.mark.parametrize("gold", [0, 40])
def test_no_ordering_of_items_sources_or_classes_changes_a_tie(gold):
    data, rng = planted(sources=4, classes=3, coverage=0.5, gold=gold), np.random.default_rng(0)
    rows, relabel = rng.permutation(len(data)), np.array([2, 0, 1, -1])
    names = np.array(data.classes)[np.argsort(relabel[:3])]
    other = Dataset.from_arrays(relabel[data.votes.dense()][rows, ::-1], relabel[data.gold][rows], classes=names)
    result = fit(data, "mv")
    assert result.ties.sum() > 50
    assert result.to_frame()["label"][rows].tolist() == fit(other, "mv").to_frame()["label"].tolist()


def test_imitation_recovers_a_planted_vote_and_its_flip():
    data = Dataset.from_arrays(np.random.default_rng(0).integers(0, 2, (500, 12)))
    hidden = Subset((2, 5, 9), frozenset({5}))
    assert max(imitations(data, np.eye(2)[majority(data, hidden)]), key=lambda step: step[1]) == (hidden, 1)
