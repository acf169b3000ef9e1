import numpy as np
import pandas as pd
import pytest

from tests.learning.cases import blobs, patches
from wsui import Dataset, InputError
from wsui.data.weak import (
    COMPLEMENTARY_KINDS,
    transition_matrix,
    with_bags,
    with_complementary,
    with_noisy_labels,
    with_positives,
)


@pytest.mark.parametrize("kind", ["random", "k-means"])
@pytest.mark.parametrize("data", [blobs(105), patches(105)])
def test_proportions_are_those_of_the_bags(data, kind):
    bagged = with_bags(data, 10, kind)
    np.testing.assert_allclose(bagged.proportions, pd.crosstab(bagged.bags, data.truth, normalize="index"))
    assert (bagged.proportions.max(axis=1).mean() > 0.9) == (kind == "k-means")


def test_random_bags_have_the_size_asked_for():
    assert np.bincount(with_bags(blobs(25), 10).bags).tolist() == [10, 10, 5]


@pytest.mark.parametrize("kind", COMPLEMENTARY_KINDS)
def test_complementary_labels_follow_their_transition_matrix(kind):
    data = with_complementary(blobs(20_000, classes=4), kind, noise=0.2)
    found = pd.DataFrame(data.complementary).groupby(data.truth).mean()
    np.testing.assert_allclose(found, transition_matrix(4, kind, 0.2), atol=0.02)


@pytest.mark.parametrize(("kind", "first_row"), [("uniform", [0.7, 0.15, 0.15]), ("pair", [0.7, 0.3, 0])])
def test_noisy_labels_are_wrong_as_often_as_asked(kind, first_row):
    data = with_noisy_labels(blobs(20_000), 0.3, kind)
    found = pd.DataFrame(data.votes.counts).groupby(data.truth).mean()
    np.testing.assert_allclose(found, [np.roll(first_row, row) for row in range(3)], atol=0.02)


def test_positives_replace_the_gold_and_certify_nothing():
    data = with_positives(blobs(classes=2).reveal(50), 20, "0")
    assert data.gold[data.gold_items].tolist() == data.truth[data.gold_items].tolist() == [0] * 20
    assert not data.random_gold and not data.annotation.revealed


def test_several_complementary_labels_differ_and_are_true():
    data = with_complementary(blobs(200, classes=5), "biased", per_item=4)
    assert (~data.complementary == np.eye(5, dtype=bool)[data.truth]).all()


def test_gold_that_is_used_up_becomes_hidden_truth():
    data = with_complementary(Dataset.from_arrays(None, [0, -1, 2]))
    assert (data.gold.tolist(), data.truth.tolist()) == ([-1] * 3, [0, -1, 2])
    assert data.complementary.sum(axis=1).tolist() == [1, 0, 1]


def test_a_budget_of_gold_is_kept():
    assert len(with_bags(blobs().reveal(7), 10).gold_items) == 7


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: with_bags(blobs(10), 11), "between 1 and 10"),
        (lambda: with_bags(Dataset.from_arrays(None, [0, 1]), 1, "k-means"), "Use random"),
        (lambda: with_bags(Dataset.from_arrays([[0]]), 1), "neither hidden truth nor gold"),
        (lambda: with_noisy_labels(blobs(), 1), "below 1"),
        (lambda: with_noisy_labels(blobs(), kind="pairs"), "Did you mean 'pair'"),
        (lambda: with_positives(blobs(), 5), "takes two classes"),
        (lambda: with_positives(blobs(classes=2), 300), "between 1 and"),
        (lambda: with_positives(blobs(classes=2), 5, "spam"), "no class named"),
        (lambda: with_complementary(blobs(), per_item=3), "from 1 to 2"),
        (lambda: with_complementary(blobs(), "noisy", noise=1), "below 1"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()
