"""Every release must open the workspace in format-1/ whole. Never rewrite it: a new format gets a new folder."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import wsui
from tests.workspace.datasets import annotated, assert_same, everything, image_files, worked_on
from wsui import jobs
from wsui.data.provenance import Origin
from wsui.data.table_form import TableForm
from wsui.jobs import runs
from wsui.jobs.sweep import rows_of
from wsui.plots.kept import kept_figures
from wsui.workspace import Workspace
from wsui.workspace.annotator import Annotator
from wsui.workspace.bundle import import_bundle

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def old(tmp_path):
    return Workspace(shutil.copytree(STORED, tmp_path / "old"))


def test_every_field_of_a_dataset(old, tmp_path):
    entries = old.datasets()
    assert [(entry.name, entry.problem) for entry in entries] == [("../Everything *", None), ("Worked on", None)]
    assert_same(old.load(entries[0].id), annotated(everything(image_files(tmp_path, 12))).restarted())


@pytest.fixture(params=["folder", "bundle"])
def worked(request, old, tmp_path):
    if request.param == "folder":
        return old, old.datasets()[1].id
    return (new := Workspace(tmp_path / "new")), import_bundle(new, STORED / "sent.wsui")


def test_the_gold_and_how_it_was_chosen(worked):
    workspace, dataset_id = worked
    assert_same(workspace.stored(dataset_id), replace(worked_on(), has_ids=True, form=TableForm()))
    data = workspace.load(dataset_id)
    assert np.array_equal(data.gold[data.gold_items], data.truth[data.gold_items])
    assert np.flatnonzero(data.origin == Origin.IMPORTED).tolist() == [0, 3, 6, 7, 9, 15, 16, 17, 22, 23, 28, 29]
    assert np.bincount(data.origin)[[Origin.RANDOM, Origin.AUDIT]].tolist() == [3, 2]
    (audit,) = data.annotation.audits
    assert (len(data.annotation.draws), data.complementary.sum()) == (5, 1)
    assert (audit.method, audit.planned, audit.open) == ("mv", 4, True)
    assert Annotator(workspace, dataset_id).upcoming("random", 3).tolist() == [13, 19, 32]


def test_subsets_figures_and_sweeps(worked):
    workspace, dataset_id = worked
    assert workspace.records(dataset_id, "subsets").get("first three") == {"sources": list(worked_on().sources[:3])}
    (figure,), problems = kept_figures(workspace)
    assert (figure.note, len(figure.spec["data"]), problems) == ("A kept curve.", 1, [])
    (sweep,) = jobs.list_jobs(workspace, dataset_id, "sweep")
    assert sorted(rows_of(sweep).query("method == 'mv'")["budget"]) == [5, 5, 10, 10]


def test_runs_and_their_models(worked):
    workspace, dataset_id = worked
    data, run = workspace.load(dataset_id), jobs.list_jobs(workspace, dataset_id, "train")[-1]
    assert (run.state, run.fingerprint) == ("done", data.fingerprint)
    assert (runs.recipe_of(run).method, runs.summary_of(run).gold, len(runs.history_of(run))) == ("end-model", 15, 3)
    predictions = runs.predictions_of(run).filter(like="p_")
    assert np.allclose(wsui.load_model(runs.model_path(run)).predict_proba(data), predictions, atol=0.02)
    (diagnostics,) = jobs.list_jobs(workspace, dataset_id, "diagnostics")
    assert [len(table) for table in runs.diagnostics_of(diagnostics).values()] == [4, 6]


def test_an_unfinished_run_still_has_its_dataset(old):
    dataset_id = old.datasets()[1].id
    run = jobs.list_jobs(old, dataset_id, "train")[0]
    assert run.state == "cancelled"
    assert jobs.Task(old, dataset_id, run.folder, run.params, print).data().fingerprint == run.fingerprint
