"""The ways in which large inputs save time and memory leave the results as they are."""

import tracemalloc

import numpy as np
import pytest

import wsui
from tests.support import planted
from wsui.analysis import rows
from wsui.methods.adversary import constraints
from wsui.methods.auto import unsupervised
from wsui.methods.table import fit_model


def work_in_small_blocks(monkeypatch, cells):
    monkeypatch.setattr(rows, "CELLS_AT_ONCE", cells)
    monkeypatch.setattr(unsupervised, "MOST_CELLS_KEPT", 4 * cells)


@pytest.mark.parametrize("method", ["mv", "best-source", "auto", "minimax"])
@pytest.mark.parametrize("content", [{}, {"features": np.random.default_rng(0).normal(size=(300, 3))}])
def test_blocks_of_rows_give_what_the_whole_table_gives(monkeypatch, method, content):
    whole = wsui.fit(planted(300, 5, 4, coverage=0.7, **content), method)
    work_in_small_blocks(monkeypatch, 100)
    in_blocks = wsui.fit(planted(300, 5, 4, coverage=0.7, **content), method)
    np.testing.assert_allclose(in_blocks.proba, whole.proba, atol=1e-5)
    assert in_blocks.bound == whole.bound


@pytest.mark.parametrize("method", ["mv", "auto"])
def test_memory_follows_the_output_with_many_classes(monkeypatch, method):
    work_in_small_blocks(monkeypatch, 50_000)
    wsui.fit(planted(), method)
    data = planted(60_000, 5, 100)
    tracemalloc.start()
    try:
        output = wsui.fit(data, method).proba.nbytes
        assert tracemalloc.get_traced_memory()[1] < 4 * output
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("risk_confidence", [None, 0.9])
def test_merging_the_classes_without_a_vote_leaves_amcl_as_it_is(monkeypatch, risk_confidence):
    data = planted(300, 3, 8, coverage=0.8)
    merged = fit_model(data, "amcl-cc", risk_confidence=risk_confidence)
    assert constraints.measured_constraints(data).without_unvoted_classes().shape[0] == 4
    monkeypatch.setattr(constraints.Constraints, "without_unvoted_classes", lambda self: self)
    whole = fit_model(data, "amcl-cc", risk_confidence=risk_confidence)
    assert merged.worst_case == pytest.approx(whole.worst_case, abs=3e-4)
    np.testing.assert_allclose(merged.weights, whole.weights, atol=0.01)


def test_an_adversary_on_a_sample_finds_nearly_the_same_and_says_so(monkeypatch):
    data = planted(12_000, 8, 2, gold=2000, coverage=0.7)
    whole = fit_model(data, "amcl-cc")
    monkeypatch.setattr(constraints, "ENOUGH_ITEMS", 2000)
    sampled = fit_model(data, "amcl-cc")
    assert "2,000 random items" in " ".join(sampled.notes) and "random items" not in " ".join(whole.notes)
    assert sampled.worst_case == pytest.approx(whole.worst_case, abs=0.005)
    assert np.mean(sampled.proba.argmax(axis=1) == whole.proba.argmax(axis=1)) > 0.97


@pytest.mark.parametrize("coverage", [1, 0.5])
def test_a_source_that_is_searched_for_and_a_slice_of_rows_are_what_the_matrix_holds(coverage):
    votes = planted(50, 4, 3, gold=0, coverage=coverage).votes
    dense = votes.dense()
    for source in range(4):
        items, labels = votes.of_source(source, alone=True)
        assert np.array_equal(items, np.flatnonzero(dense[:, source] >= 0))
        assert np.array_equal(labels, dense[items, source])
    assert np.array_equal(rows.Rows.of(votes).take(slice(7, 99)).mass.toarray(), votes.one_hot.toarray()[7:])
