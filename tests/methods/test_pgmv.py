from functools import cache

import numpy as np
import pytest

import wsui
from tests.methods.subsets.oracles import dependent, greedy, hiding
from tests.support import planted, real, true_error
from wsui.analysis.voting import with_flips
from wsui.methods import pgmv
from wsui.methods.subsets import statistics
from wsui.methods.subsets.worst_case import worst_case
from wsui.methods.table import fit_model

SEARCHES = ("pgmv", "pgmv-p", "pgmv-d")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("method", "kind", "shape"),
    [
        ("pgmv", "pairwise", {}),
        ("pgmv", "distribution", {"classes": 3}),
        ("pgmv-p", "pairwise", {"sources": 10}),
        ("pgmv-d", "distribution", {"sources": 10}),
        ("pgmv-d", "distribution", {"sources": 9, "coverage": 0.4}),
        ("pgmv-d", "distribution", {"classes": 4, "coverage": 0.5}),
    ],
)
def test_the_search_equals_the_literal_one(method, kind, shape, seed):
    data = dependent(seed=seed, **shape)

    @cache
    def value(members):
        found = worst_case(data, with_flips(data, members), kind).value
        return np.inf if found is None else found

    model = fit_model(data, method)
    assert model.plug_in == pytest.approx(value(model.subset.members))
    assert model.plug_in == pytest.approx(greedy(value, len(data.sources), 3 if method == "pgmv" else 9))
    for names, reached in model.trace.itertuples(index=False):
        assert reached == pytest.approx(value(data.source_numbers(names)))
    assert [len(names) for names in model.trace["sources"]] == list(range(1, len(model.subset.members) + 1, 2))


@pytest.mark.parametrize("method", SEARCHES)
def test_the_pick_depends_on_the_order_of_neither_columns_nor_rows(method):
    for seed in range(4):
        data, rng = dependent(sources=11, gold=20, seed=seed), np.random.default_rng(seed)
        rows, columns = rng.permutation(len(data)), rng.permutation(11)
        renamed = wsui.Dataset.from_arrays(data.votes.dense()[rows][:, columns], data.gold[rows])
        assert sorted(columns[list(fit_model(renamed, method).subset.members)]) == list(
            fit_model(data, method).subset.members
        )


@pytest.mark.parametrize("method", SEARCHES)
def test_the_search_avoids_a_bloc_of_copies(method):
    base = planted(items=3000, sources=4, gold=1000, accuracy=(0.9, 0.9))
    poor = np.where(np.random.default_rng(1).random(3000) < 0.3, 1 - base.truth, base.truth)
    data = wsui.Dataset.from_arrays(np.c_[base.votes.dense(), np.tile(poor[:, None], 7)], base.gold, truth=base.truth)
    assert true_error(data, wsui.fit(data, method).labels) < 0.07 < 0.25 < true_error(data, wsui.fit(data, "mv").labels)


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("sources", [1, 2])
def test_fewer_than_three_sources_give_a_smaller_subset(method, sources):
    result = wsui.fit(planted(sources=sources), method)
    assert result.bound.plug_in is not None and 1 <= len(result.sources) <= sources
    assert "fewer than three" in result.notes[0]


@pytest.mark.parametrize("method", SEARCHES)
def test_when_every_triple_is_infeasible_a_single_source_is_picked(method):
    votes = np.vstack([np.zeros((2, 4)), np.ones((2, 4)), np.eye(4)]).astype(int)
    result = wsui.fit(wsui.Dataset.from_arrays(votes, [0, 0, 1, 1, -1, -1, -1, -1]), method)
    assert len(result.sources) == 1 and "No three sources" in result.notes[0]


def test_hundreds_of_sources_are_shortlisted_and_that_is_said():
    data = planted(items=500, sources=300, gold=200, accuracy=(0.5, 0.9))
    result = wsui.fit(data, "pgmv")
    assert "60 of the 300 sources" in result.notes[0]
    assert true_error(data, result.labels) < 0.1
    assert "5 of the 300 sources" in fit_model(data, "pgmv-d", shortlist=5).notes[0]


def test_when_the_luckiest_of_thousands_are_all_infeasible_others_are_tried():
    data = planted(items=1000, sources=3000)
    model = fit_model(data, "pgmv")
    assert len(model.subset.members) == 3 and "a spread" in model.notes[0]


def test_a_search_that_runs_out_of_work_says_so_and_a_shortlist_lifts_the_limit(monkeypatch):
    monkeypatch.setitem(pgmv.MOST_WORK, "complete", 1)
    data = dependent(sources=11)
    hurried, full = fit_model(data, "pgmv-d"), fit_model(data, "pgmv-d", shortlist=11)
    assert "gave up" in hurried.notes[0] and not full.notes
    assert full.plug_in <= hurried.plug_in


def test_a_search_on_sampled_patterns_reports_the_exact_value(monkeypatch):
    monkeypatch.setattr(statistics, "MOST_PATTERNS", 200)
    data = planted(items=3000, sources=12, gold=1000)
    model = fit_model(data, "pgmv-d")
    assert "200 random items" in model.notes[0]
    assert model.plug_in == worst_case(data, model.subset, "distribution").value


def test_progress_reports_the_best_so_far():
    reports = []
    fit_model(dependent(), "pgmv-p", progress=lambda done, message: reports.append((done, message)))
    assert [done for done, _ in reports] == sorted(done for done, _ in reports)
    assert "best so far" in reports[-1][1]


@pytest.mark.parametrize(
    ("shape", "method", "settings", "message"),
    [
        ({"classes": 3}, "pgmv-p", {}, "needs two classes.*pgmv-d"),
        ({"coverage": 0.8}, "pgmv-p", {}, "no abstentions.*pgmv-d"),
        ({"gold": 0}, "pgmv-d", {}, "gold labels, and there are none"),
        ({}, "pgmv", {"shortlist": 0}, "whole number"),
    ],
)
def test_a_search_that_does_not_apply_says_why(shape, method, settings, message):
    with pytest.raises(wsui.InputError, match=message):
        wsui.fit(planted(**shape), method, **settings)


@pytest.mark.parametrize("method", SEARCHES)
def test_on_a_real_task_the_subset_beats_the_vote_of_all(method):
    data = real("awa2_pairs/awa2_bat_vs_rat", gold=346)
    assert true_error(data, wsui.fit(data, method).labels) < true_error(data, wsui.fit(data, "mv").labels) - 0.05


def test_the_pairwise_search_leaves_out_a_source_that_the_gold_does_not_measure():
    data = hiding(dependent(sources=8), [0])
    result = wsui.fit(data, "pgmv-p")
    without = wsui.fit(wsui.Dataset.from_arrays(data.votes.dense()[:, 1:], data.gold), "pgmv-p")
    assert "source 0" not in result.sources and "left out" in result.notes[0]
    assert result.bound.plug_in == pytest.approx(without.bound.plug_in)


def test_with_no_measured_source_a_search_refuses_or_promises_nothing():
    data = hiding(dependent(sources=4), range(4))
    with pytest.raises(wsui.InputError, match="measures none of the sources"):
        wsui.fit(data, "pgmv-p")
    assert [wsui.fit(data, method).bound.plug_in for method in ("pgmv", "pgmv-d")] == pytest.approx([1, 1])
