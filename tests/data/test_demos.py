import numpy as np
import pytest
from sklearn.datasets import load_digits

import wsui
from wsui.analysis.voting import Subset, majority
from wsui.data.demos import DEMOS


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_has_content_hidden_truth_and_gold_and_is_the_same_every_time(name):
    data = wsui.demo(name)
    assert all(data.texts) if name == "sentences" else data.images.shape == (len(data), 8, 8)
    assert (data.truth >= 0).all()
    assert len(data.gold_items) == DEMOS[name].gold
    assert (data.gold[data.gold_items] == data.truth[data.gold_items]).all()
    assert DEMOS[name].build().reveal(DEMOS[name].gold).fingerprint == data.fingerprint


def test_the_items_are_scikit_learns_digits_after_the_training_ones():
    data, digits = wsui.demo("pixel-rules"), load_digits()
    assert (data.truth == digits.target[400:]).all()
    assert np.allclose(16 - data.images / 255 * 16, digits.images[400:], atol=0.05)


def test_a_subset_clearly_beats_the_vote_of_all():
    data = wsui.demo("odd-even")
    few, everyone = (majority(data, Subset(tuple(range(size)))) for size in (5, len(data.sources)))
    assert len(data.sources) >= 15
    assert (few == data.truth).mean() > (everyone == data.truth).mean() + 0.05


def test_the_other_demos_have_soft_votes_and_abstentions():
    assert wsui.demo("shifted-domains").votes.soft.shape[2] == 5
    assert (wsui.demo("pixel-rules").votes.counts.sum(axis=1) == 0).any()


def test_the_sentences_have_good_rules_that_leave_most_items_to_the_user_and_that_the_gold_tests():
    data = wsui.demo("sentences")
    cast = data.votes.to_list()
    assert np.bincount(data.truth).min() > 100
    assert (cast.label == data.truth[cast.item]).mean() > 0.85
    assert 0.5 < (data.votes.per_item == 0).mean() < 0.9
    assert not data.seen_gold.any()


def test_the_weak_demos_have_only_their_weak_labels():
    noisy, bags, ruled_out = map(wsui.demo, ("noisy", "bags", "complementary"))
    assert (noisy.votes.dense()[:, 0] != noisy.truth).mean() == pytest.approx(0.2, abs=0.03)
    assert np.allclose(bags.proportions[0], np.bincount(bags.truth[bags.bags == 0], minlength=10) / sum(bags.bags == 0))
    assert not ruled_out.complementary[np.arange(len(ruled_out)), ruled_out.truth].any()
    assert not bags.sources + ruled_out.sources


def test_an_unknown_name_is_refused():
    with pytest.raises(wsui.InputError, match="odd-even"):
        wsui.demo("odd-evn")
