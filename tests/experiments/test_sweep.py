from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.support import planted
from wsui.data.provenance import Origin
from wsui.experiments.sweep import cache, workers
from wsui.experiments.sweep.cells import Cell, predictions
from wsui.experiments.sweep.draws import Replay
from wsui.experiments.sweep.plan import default_budgets
from wsui.experiments.sweep.series import series_named
from wsui.methods.table import LABEL_MODELS

TRAINING = {"model": "linear", "epochs": 2, "device": "cpu"}


def with_features(items=200, classes=2, seed=0):
    data = planted(items, 5, classes, gold=20, seed=seed)
    features = np.eye(classes)[data.truth] * 3 + np.random.default_rng(seed).normal(size=(items, classes))
    return replace(data, features=features.astype(np.float32), feature_names=tuple("abc"[:classes]))


@pytest.fixture
def computed(monkeypatch):
    """The cells that were computed in this process."""
    cells, score = [], workers.score
    monkeypatch.setattr(workers, "score", lambda replay, cell: cells.append(cell) or score(replay, cell))
    return cells


def test_scores_are_those_of_a_fit_by_hand():
    data = planted(300, 5)
    rows = wsui.sweep(data, ["mv-flip", "dawid-skene"], [10, 40], repeats=2, workers=1)
    assert len(rows) == 8
    for row in rows.itertuples():
        pool, scored = Replay.of(data).split(row.repeat)
        gold = np.full(300, -1)
        gold[pool[: row.budget]] = data.truth[pool[: row.budget]]
        result = wsui.fit(
            wsui.Dataset.from_arrays(data.votes.dense(), gold, random_gold=True), row.method, seed=row.repeat
        )
        assert row.accuracy == pytest.approx((result.labels == data.truth)[scored].mean())
        assert row.true_error == pytest.approx((result.labels != data.truth)[gold < 0].mean())
        assert row.certified == pytest.approx(result.bound.certified)


@pytest.mark.parametrize(
    "name",
    [
        *LABEL_MODELS,
        "auto:targeted",
        "supervised",
        "end-model",
        "scl-nl",
        "llp:4",
        "train-auto:complementary",
        "gce",
        "nnpu",
    ],
)
def test_the_truth_of_scored_items_changes_no_prediction(name):
    data, series = with_features(120), series_named(name)
    lie = data.truth.copy()
    scored = Replay.of(data).split(0)[1]
    lie[scored] = 1 - lie[scored]
    cell = Cell("", series, 12, 0, 0.95, TRAINING)
    honest, bound = predictions(Replay.of(data), cell)
    misled, other_bound = predictions(Replay.of(replace(data, truth=lie)), cell)
    assert np.array_equal(honest, misled) and bound == other_bound


@pytest.mark.parametrize("name", ["mv", "auto:targeted", "scl-nl", "llp:4", "gce:30%", "train-auto:positives"])
def test_a_budget_buys_exactly_its_labels_and_none_of_a_scored_item(name):
    series = series_named(name)
    replay = Replay.of(with_features(classes=2 if series.buys == "positives" else 3))

    def labeled(count):
        data = replay.bought(series, count, 1)
        assert data.truth is None
        told = data.gold >= 0
        if series.buys in ("noisy", "positives"):
            told |= data.votes.per_item > 0
        if data.complementary is not None:
            told |= data.complementary.any(axis=1)
        return set(np.flatnonzero(told if data.bags is None else told | (data.bags >= 0)))

    few, many = labeled(6), labeled(20)
    assert (len(few), len(many)) == (6 * (series.bag_size or 1), 20 * (series.bag_size or 1))
    assert few < many and not many & set(replay.split(1)[1])


def test_a_stopped_sweep_resumes_to_the_unbroken_result(tmp_path, computed):
    arguments = (planted(200, 5), ["mv", "pgmv"], [10, 30], 3)

    def stop(done, message):
        if done > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wsui.sweep(*arguments, keep=tmp_path / "cells", workers=1, progress=stop)
    with (tmp_path / "cells").open("a") as file:
        file.write('\n["torn by a kill", {"accur')
    resumed = wsui.sweep(*arguments, keep=tmp_path / "cells", workers=1)
    assert len(computed) == len(set(computed)) == 12
    pd.testing.assert_frame_equal(resumed, wsui.sweep(*arguments, workers=1), check_exact=True)


def test_a_widened_sweep_computes_only_what_is_missing(tmp_path, computed):
    data, options = planted(200, 5), {"keep": tmp_path / "cells", "workers": 1}
    wsui.sweep(data, ["mv"], [10], 2, **options)
    wsui.sweep(data, ["mv-flip", "mv"], [5, 10], 3, **options)
    assert len(computed) == 12
    wsui.sweep(planted(200, 5, seed=1), ["mv"], [10], 1, **options)
    wsui.sweep(data, ["mv"], [10], 1, seed=1, **options)
    wsui.sweep(data, ["mv"], [10], 1, confidence=0.8, **options)
    assert len(computed) == 15


def test_cells_of_another_version_of_the_methods_are_computed_again(tmp_path, computed, monkeypatch):
    for version, total in ((1, 1), (1, 1), (2, 2)):
        monkeypatch.setattr(cache, "METHODS_VERSION", version)
        wsui.sweep(planted(200, 5), ["mv"], [10], 1, keep=tmp_path / "cells", workers=1)
        assert len(computed) == total


SPREAD = (["auto", "pgmv-p", "amcl-cc"], [0, 20], 2)


def test_processes_give_identical_results():
    data = planted(150, 5)
    expected = wsui.sweep(data, *SPREAD, workers=1)
    pd.testing.assert_frame_equal(wsui.sweep(data, *SPREAD, workers=2), expected, check_exact=True)


def test_on_a_gpu_the_trained_cells_run_in_this_process(computed, monkeypatch):
    monkeypatch.setattr(workers, "_uses_gpu", lambda cell: True)
    rows = wsui.sweep(with_features(), ["supervised", "mv"], [10, 20], 1, training=TRAINING, workers=2)
    assert [cell.series.method for cell in computed] == ["supervised"] * 2 and rows["accuracy"].notna().all()


def test_a_dask_cluster_gives_identical_results(tmp_path, computed):
    distributed = pytest.importorskip("distributed")
    data = planted(150, 5)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        rows = wsui.sweep(data, *SPREAD, dask=cluster.scheduler_address)
    assert not computed, "even the smallest cluster does the work"
    pd.testing.assert_frame_equal(rows, wsui.sweep(data, *SPREAD, workers=1), check_exact=True)


def test_a_failed_cell_is_a_row_with_its_reason():
    rows = wsui.sweep(planted(100, 3), ["best-source"], [0, 10], 1)
    assert rows["accuracy"].isna().tolist() == [True, False]
    assert "gold" in rows["failure"][0] and rows["failure"][1] == ""


def test_real_data_resamples_only_its_random_gold():
    data = planted(500, 5, gold=60)
    origin = data.origin.copy()
    origin[data.gold_items[:20]] = Origin.TARGETED
    data = replace(data, truth=None, random_gold=True).with_gold(data.gold, origin)
    rows = wsui.sweep(data, ["mv"], default_budgets(data), 2)
    assert rows[["basis", "known", "scored"]].drop_duplicates().to_numpy().tolist() == [["gold", 40, 20]]
    assert sorted(set(rows["budget"])) == [2, 5, 10, 20]
    assert set(np.concatenate(Replay.of(data).split(0))) == set(data.gold_items[20:])


def test_imported_gold_is_replayed_if_it_is_said_to_be_random_or_covers_every_item():
    data = planted(400, 5, gold=200)
    votes = data.votes.dense()
    for labeled in (
        wsui.Dataset.from_arrays(votes, data.gold, random_gold=True),
        wsui.Dataset.from_arrays(votes, data.truth),
    ):
        rows = wsui.sweep(labeled, ["mv"], [100], 2)
        assert (rows["true_error"] < rows["certified"]).all() and (rows["certified"] < 0.5).all()
        with pytest.raises(wsui.InputError, match="has 0 random gold labels"):
            wsui.sweep(wsui.add_sources(labeled, wsui.Dataset.from_arrays(votes[:, :1], sources=["late"])), ["mv"], [5])
    with pytest.raises(wsui.InputError, match="random_gold=True"):
        wsui.sweep(wsui.Dataset.from_arrays(votes, data.gold), ["mv"], [100])


def test_a_budget_above_half_leaves_fewer_items_to_score():
    assert set(wsui.sweep(planted(200, 3), ["mv"], [10, 140], 1)["scored"]) == {50}


def test_prices_decide_how_many_weak_labels_a_budget_buys():
    prices = {"gold": 2, "complementary": 0.5, "bags": 4}
    methods = ["supervised", "scl-nl", "llp:8"]
    rows = wsui.sweep(with_features(classes=3), methods, [10, 40], 1, prices=prices, training=TRAINING, workers=1)
    assert rows["labels"].tolist() == [10, 40, 40, 100, 5, 12]
    assert rows["cost"].tolist() == [20, 80, 20, 50, 20, 48]
    assert rows["accuracy"].notna().all() and rows["certified"].isna().all()


def test_noisy_labels_and_positives_are_bought_until_there_are_no_more():
    data, prices = with_features(), {"noisy": 0.5, "positives": 0.25}
    rows = wsui.sweep(data, ["forward-noisy:10%", "nnpu"], [5, 40], 1, prices=prices, training=TRAINING, workers=1)
    assert rows["labels"].tolist() == [10, 80, 20, data.truth[Replay.of(data).split(0)[0]].sum()]
    assert rows["accuracy"].notna().all() and "from labels with 10% noise" in wsui.findings(rows)[0]


def test_datasets_are_grouped_by_committee_potential():
    rates = {"d": 0.9, "a": 0.55, "c": 0.8, "b": 0.7}
    datasets = [planted(100 + 40 * k, 5, accuracy=(r, r), name=name) for k, (name, r) in enumerate(rates.items())]
    seen = []
    rows = wsui.sweep(datasets, ["mv"], ["half"], 1, groups=2, watch=seen.append)
    assert rows[["dataset", "group", "budget", "labels"]].to_numpy().tolist() == [
        ["a", 1, 90, 70],
        ["b", 1, 90, 110],
        ["c", 2, 70, 90],
        ["d", 2, 70, 50],
    ]
    assert seen[0].empty, "half a group must not be shown as the group"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"methods": ["pgmvp"]}, "Did you mean"),
        ({"methods": ["llp:0"]}, "a bag size"),
        ({"methods": ["mv:8"]}, "targeted"),
        ({"methods": []}, "at least one"),
        ({"budgets": [-1]}, "whole number"),
        ({"budgets": [0.5]}, "whole number"),
        ({"budgets": [95]}, "at most 90"),
        ({"repeats": 0}, "repeats"),
        ({"prices": {"gold": 0}}, "positive"),
        ({"training": {"epoch": 1}}, "epochs"),
        ({"training": {"epochs": 0}}, "at least 1"),
        ({"training": {"seed": 1}}, "training option"),
        ({"workers": 0}, "workers"),
        ({"dask": "nonsense://"}, "Dask"),
        ({"data": "votes.csv"}, "wsui.load"),
        ({"data": replace(planted(100, 3, gold=4), truth=None)}, "Label at least 10"),
    ],
)
def test_bad_input_is_refused(changes, words):
    with pytest.raises(wsui.InputError, match=words):
        wsui.sweep(**{"data": planted(100, 3), "methods": ["mv"], "budgets": [10], **changes})
