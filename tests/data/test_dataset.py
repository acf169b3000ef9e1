import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tests.support import planted
from wsui import Dataset, InputError, fit

VOTES = [[0, 1], [1, -1], [0, 0]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(-1, 2)))
def test_dense_sparse_and_soft_votes_hold_the_same(votes):
    soft = np.eye(4)[votes][..., :3]
    for form in (votes, np.where(votes < 0, np.nan, votes), sp.coo_array(votes + 1), soft):
        held = Dataset.from_arrays(form, classes="abc").votes
        np.testing.assert_array_equal(held.dense(), votes)
        np.testing.assert_array_equal(held.counts, soft.sum(axis=1))
        np.testing.assert_array_equal(held.mass.toarray(), soft.reshape(len(votes), -1))
        patterns = held.patterns
        np.testing.assert_array_equal(patterns.votes.dense()[patterns.of_item], votes)
        np.testing.assert_array_equal(patterns.sizes, np.bincount(patterns.of_item))
        assert len(patterns.sizes) == len(np.unique(votes, axis=0))


@pytest.mark.parametrize(
    ("votes", "options", "cause"),
    [
        ([[0, 1], [1]], {}, "rectangular"),
        ([["spam", "ham"]], {}, "numbers"),
        ([[0.5, 1]], {}, "whole numbers"),
        ([[-2, 1]], {}, "holds -2"),
        ([0, 1], {}, "items x sources"),
        (np.empty((0, 2)), {}, "no items"),
        ([[10**6, 0]], {}, "Too many classes"),
        (np.full((2, 2, 2), 0.8), {}, "add up to 1"),
        (VOTES, {"gold": [0, 1]}, "gold has 2"),
        (VOTES, {"gold": [0, 1, 2], "classes": "ab"}, "class 2"),
        (VOTES, {"ids": ["a", "b", "a"]}, "repeat: 'a'"),
        (VOTES, {"sources": ["a"]}, "1 names"),
        (VOTES, {"features": [[1], [np.nan], [2]]}, "item 1"),
        (VOTES, {"images": np.zeros((3, 4, 4))}, "uint8"),
        (VOTES, {"complementary": [[0, 1], [0, -1], [1, 1]]}, "every class"),
        (VOTES, {"bags": [0, 0, 1]}, "go together"),
        (VOTES, {"bags": [0, 0, 1], "proportions": [[0.5, 0.5], [0.5, 0.2]]}, "bag '1'"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(votes, options, cause):
    with pytest.raises(InputError, match=cause):
        Dataset.from_arrays(votes, **options)


@pytest.mark.parametrize("rows", [[[1, 1], [0, 1]], [[0.5, 0.5], [0, 1]], [[50, 50], [0, 100]]])
def test_proportions_may_be_counts_shares_or_percentages(rows):
    assert Dataset.from_arrays(VOTES, bags=[0, 0, 1], proportions=rows).proportions.tolist() == [[0.5, 0.5], [0, 1]]


def test_a_larger_budget_includes_a_smaller_one_and_a_fit_sees_no_truth():
    data = planted()
    assert set(data.reveal(20, seed=3).gold_items) < set(data.reveal(50, seed=3).gold_items)
    assert data.for_fit().truth is None
    assert data.for_fit().fingerprint == data.fingerprint != data.reveal(20).fingerprint


def test_new_votes_are_matched_to_a_model_by_name():
    result = fit(Dataset.from_arrays(VOTES, [0, 1, 0], sources="ab", classes=["ham", "spam"]), "best-source")
    new = Dataset.from_arrays([[1, 0], [0, 1]], sources=["extra", "a"], classes=["spam", "ham"])
    assert result.predict(new).tolist() == [1, 0]
    with pytest.raises(InputError, match="'eggs'"):
        result.predict(Dataset.from_arrays([[0]], sources=["a"], classes=["eggs", "ham"]))
