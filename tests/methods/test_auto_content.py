"""The default label model, on text, features and pixels."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

import wsui
from tests.support import planted, real, true_error
from wsui.data.dataset import Dataset
from wsui.methods.auto.neighbours import Similarity
from wsui.methods.table import fit_model

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def content(kind, truth, signal=1.0):
    rng = np.random.default_rng(3)
    if kind == "texts":
        words = np.where(rng.random((len(truth), 8)) < signal / 2, 20 * truth[:, None], 60) + rng.integers(
            0, 20, (len(truth), 8)
        )
        return {kind: [" ".join(chr(97 + word // 10) + chr(97 + word % 10) for word in row) for row in words]}
    values = signal * rng.normal(size=(3, 16))[truth] + rng.normal(size=(len(truth), 16))
    if kind == "images":
        return {kind: np.clip(128 + 30 * values, 0, 255).astype(np.uint8).reshape(-1, 4, 4)}
    return {kind: values}


def weak_votes(kind, gold, signal=1.0, sources=3):
    options = {"items": 900, "sources": sources, "classes": 3, "gold": gold, "accuracy": (0.6, 0.7), "coverage": 0.6}
    return planted(**options, **content(kind, planted(**options).truth, signal))


def error_of(data, method="auto", **settings):
    return true_error(data, fit_model(data, method, **settings).proba.argmax(axis=1))


@pytest.mark.parametrize("kind", ["texts", "features", "images"])
@pytest.mark.parametrize("gold", [0, 50])
def test_content_helps_where_it_tells_the_classes_apart(kind, gold):
    data = weak_votes(kind, gold)
    assert error_of(data) < error_of(data, use_content=False) / 4


@pytest.mark.parametrize("kind", ["texts", "features"])
@pytest.mark.parametrize("gold", [0, 50, 300])
def test_content_that_is_noise_does_no_harm(kind, gold):
    data = weak_votes(kind, gold, signal=0, sources=6)
    assert error_of(data) < error_of(data, use_content=False) + 0.015


@pytest.mark.parametrize("kind", ["texts", "features"])
def test_without_sources_the_unlabeled_items_still_help(kind):
    data = weak_votes(kind, 20, signal=0.8, sources=0)
    assert error_of(data) <= min(error_of(data, "gold-only"), 0.3)


def test_without_sources_or_gold_all_classes_are_equally_likely():
    model = fit_model(weak_votes("features", 0, sources=0), "auto")
    assert model.proba == pytest.approx(1 / 3)
    assert "Add some gold" in model.notes[-1]


@pytest.mark.parametrize("kind", ["texts", "features", "images"])
def test_new_items_are_labeled_by_their_content_or_else_by_their_votes(kind):
    data = weak_votes(kind, 0)
    known, new = data.take(np.arange(600)).reveal(50), data.take(np.arange(600, 900))
    result = wsui.fit(known)
    assert (result.predict(new) == new.truth).mean() > 0.9
    votes = new.votes.dense()
    assert result.predict_proba(votes) == pytest.approx(wsui.fit(known, use_content=False).predict_proba(votes))


@pytest.mark.parametrize("kind", ["texts", "features"])
def test_the_order_of_the_items_does_not_matter(kind):
    data, items = weak_votes(kind, 60, signal=0.5), np.random.default_rng(0).permutation(900)
    assert fit_model(data.take(items), "auto").proba == pytest.approx(fit_model(data, "auto").proba[items], abs=1e-3)


@pytest.mark.parametrize(
    "odd",
    [
        {"texts": [""] * 4},
        {"texts": ["same"] * 4},
        {"features": np.ones((4, 2))},
        {"features": np.eye(4) * 1e30},
        {"features": np.arange(4.0)[:, None], "texts": ["a", "a", "b", "b"]},
    ],
)
@pytest.mark.parametrize("gold", [None, [0, -1, -1, 1]])
def test_tiny_or_empty_content_leaves_the_votes_in_charge(odd, gold):
    data = Dataset.from_arrays([[0, 0], [0, 0], [1, 1], [1, -1]], gold, **odd)
    assert wsui.fit(data).labels.tolist() == [0, 0, 1, 1]


def test_an_item_has_no_say_in_its_own_view():
    rng = np.random.default_rng(0)
    matrix, proba = sp.csr_array(rng.random((30, 8)) * (rng.random((30, 8)) < 0.4)), rng.dirichlet(np.ones(3), 30)
    similarity = Similarity("text", matrix, rng.random(8))
    between = (matrix.toarray() * similarity.rarity) @ matrix.toarray().T
    np.fill_diagonal(between, 0)
    balance = (proba.sum(axis=0) + 1) / 33
    expected = between @ ((proba - balance) / np.sqrt(balance))
    expected -= expected.mean(axis=1, keepdims=True)
    assert similarity.view(proba, np.ones(30))[0] == pytest.approx(expected * np.sqrt(30) / np.linalg.norm(expected))


def test_text_cuts_the_error_on_real_messages():
    data = real("votes/wrench_sms", gold=100, seed=7, text=True)
    assert error_of(data) < error_of(replace(data, texts=None)) / 2
