"""Each derived form of the votes against its definition on the dense table."""

import re

import numpy as np
import pytest

from tests.support import ROOT
from wsui.data import votes as module
from wsui.data.votes import Votes


@pytest.fixture(params=[0, 0.3, 1], ids="coverage {}".format)
def table(request, monkeypatch):
    monkeypatch.setattr(module, "_VOTES_AT_ONCE", 50)
    rng = np.random.default_rng(0)
    return np.where(rng.random((200, 4)) < request.param, rng.integers(0, 3, (200, 4)), -1)


def test_counts_match_the_table(table):
    votes, one_hot, groups = Votes.from_dense(table, 3), table[:, :, None] == np.arange(3), np.arange(200) % 5
    assert np.array_equal(votes.counts, one_hot.sum(axis=1))
    assert np.array_equal(votes.totals, one_hot.sum(axis=0))
    assert np.array_equal(votes.contested, one_hot.any(axis=1).sum(axis=1) > 1)
    assert np.array_equal(votes.cast_by_group(groups, 5), [(table[groups == g] >= 0).sum(axis=0) for g in range(5)])


@pytest.mark.parametrize("selection", [[3, 0, 3], [-1], [], slice(1, 3), slice(None, None, -1), np.arange(4) % 2 == 0])
def test_any_selection_takes_what_numpy_takes(table, selection):
    votes = Votes.from_dense(table[:4], 3)
    assert np.array_equal(votes.dense(selection), table[:4][selection])
    assert np.array_equal(votes.dense(sources=selection), table[:4, selection])


def test_equal_rows_are_grouped(table):
    votes = Votes.from_dense(table, 3)
    for groups in (votes.patterns, votes.distinct()):
        assert np.array_equal(groups.votes.dense()[groups.of_item], table)
        assert np.array_equal(groups.sizes, np.bincount(groups.of_item))
        assert len(groups.sizes) == len(np.unique(table, axis=0))
    assert np.array_equal(Votes.from_dense(table[::-1], 3).distinct().votes.dense(), votes.distinct().votes.dense())


def test_only_distinct_tells_probabilities_apart():
    soft = np.array([[[0.9, 0.1]], [[0.6, 0.4]], [[0.9, 0.1]]], np.float32)
    votes = Votes.from_dense(soft.argmax(axis=2), 2, soft)
    assert votes.patterns.sizes.tolist() == [3]
    assert sorted(votes.distinct().sizes) == [1, 2]


def test_no_other_module_knows_the_encoding():
    private = re.compile(r"\._matrix\b|\._by_source\b|\bVotes\(")
    files = [*(ROOT / "wsui").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    knowing = [path for path in files if private.search(path.read_text(encoding="utf-8"))]
    assert knowing == [ROOT / "wsui/data/votes.py"]
