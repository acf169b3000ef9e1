import json

import numpy as np
import pandas as pd
import psutil
import pytest

import wsui
from tests.jobs.functions import until
from tests.support import planted
from wsui import jobs
from wsui.errors import InputError
from wsui.jobs import runs
from wsui.jobs.kinds import KINDS, Kind
from wsui.jobs.recipe import Recipe

EPOCHS = 40


def blobs(items=300, gold=30):
    data = planted(items, classes=3, gold=gold)
    features = 3 * np.eye(3)[data.truth] + np.random.default_rng(1).normal(size=(items, 3))
    return planted(items, classes=3, gold=gold, features=features)


def test_a_killed_run_resumes_from_its_checkpoint_and_ends_as_an_unbroken_one(workspace, monkeypatch, tmp_path):
    dataset_id = workspace.add(blobs())
    recipe = Recipe("scl-nl", model="linear", device="cpu", epochs=EPOCHS, complementary={"kind": "uniform"})
    with monkeypatch.context() as patch:
        patch.setitem(KINDS, "train", Kind("tests.jobs.functions:train_halfway"))
        job = runs.launch_run(workspace, dataset_id, recipe)
    try:
        until(lambda: (job.folder / "stalled").exists() or not job.refreshed().active)
        psutil.Process(json.loads((job.folder / "status.json").read_text())["pid"]).kill()
        assert jobs.wait(job).state == "interrupted"
        first = (job.folder / runs.HISTORY).read_text().splitlines()[0]
        assert len(runs.history_of(job)) < EPOCHS
        workspace.set_gold_budget(dataset_id, 10)
        job = jobs.wait(jobs.resume(workspace, job))
    finally:
        jobs.cancel(job)
    assert job.state == "done", job.message
    assert (job.folder / runs.HISTORY).read_text().splitlines()[0] == first, "an epoch trained again has another time"
    assert runs.history_of(job)["epoch"].tolist() == list(range(1, EPOCHS + 1))

    data = recipe.prepare(blobs())
    unbroken = wsui.train(data, recipe.method, **recipe.keywords())
    assert np.allclose(
        wsui.load_model(runs.model_path(job)).predict_proba(data), unbroken.predict_proba(data), atol=1e-5
    )
    summary = runs.summary_of(job)
    assert (summary.gold, summary.scored) == (30, 270)
    assert summary.accuracy == np.mean((unbroken.predict(data) == data.truth)[data.gold < 0]) > 0.85
    assert runs.run_table([job], workspace.load(dataset_id))["outdated"].tolist() == [True]
    assert runs.run_table([job], blobs())["outdated"].tolist() == [False]

    monkeypatch.chdir(tmp_path)
    (tmp_path / runs.model_name(job)).write_bytes(runs.model_path(job).read_bytes())
    pd.DataFrame(data.features[:5], columns=data.feature_names).to_csv("new-features.csv", index=False)
    setup, _, call = runs.usage(job, data).rpartition("\n")
    exec(setup, names := {})
    assert eval(call, names)["label"].tolist() == runs.predictions_of(job)["label"][:5].tolist()


def test_made_labels_take_the_place_of_the_votes():
    data = Recipe(bags={"size": 10, "kind": "random"}, use_gold=False).prepare(blobs())
    assert (len(data.sources), len(data.gold_items), len(data.proportions)) == (0, 0, 30)
    assert Recipe().prepare(blobs()).fingerprint == blobs().fingerprint


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        (Recipe("llp"), "needs bag proportions"),
        (Recipe("amcl", bags={"size": 4, "kind": "k-means"}), "needs votes"),
        (Recipe(model="cnn"), "reads images"),
    ],
)
def test_a_run_that_cannot_train_is_not_queued(workspace, recipe, words):
    dataset_id = workspace.add(blobs())
    with pytest.raises(InputError, match=words):
        runs.launch_run(workspace, dataset_id, recipe)
    assert not jobs.list_jobs(workspace, dataset_id)
