import numpy as np
import pytest
from scipy.special import softmax

from tests.support import planted
from wsui.analysis.rows import Rows, probabilities, systematic
from wsui.data.dataset import Dataset


@pytest.mark.parametrize(("items", "classes"), [(50, 3), (50, 20), (120_000, 2)])
def test_tally_and_credit_match_dense_sums(items, classes):
    data, rng = planted(items, 10, classes, 0, coverage=0.9), np.random.default_rng(0)
    rows, dense = Rows.of(data.votes), data.votes.dense()[:, :, None] == np.arange(classes)
    weights, scores = rng.normal(size=10), rng.normal(size=(items, classes))
    assert np.allclose(rows.weighted_votes(weights), np.einsum("isk,s->ik", dense, weights))
    assert np.allclose(rows.source_scores(scores), np.einsum("isk,ik->s", dense, scores))
    assert np.allclose(probabilities(1000 * scores), softmax(1000 * scores, axis=1))


def test_a_worker_with_two_like_answers_is_no_rule():
    votes = np.full((60, 3), -1)
    votes[:, 0], votes[:25, 1], votes[:2, 2] = np.arange(60) % 2, 1, 1
    assert Rows.of(Dataset.from_arrays(votes).votes).rules.tolist() == [False, True, False]


def test_a_systematic_sample_keeps_the_total_and_the_heavy_rows():
    sizes = np.r_[5000.0, np.ones(5000)]
    chosen, stands_for = systematic(np.random.default_rng(0).random(len(sizes)), sizes, 100)
    assert stands_for.sum() == pytest.approx(10_000)
    assert stands_for[chosen == 0] == pytest.approx([5000], abs=100)
