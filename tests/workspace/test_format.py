"""Every release must open the workspaces in format-N/ whole. Never rewrite one: a new format gets a new folder."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import wsui
from tests.workspace.datasets import annotated, assert_same, changed, everything, image_files, ruled_texts, worked_on
from wsui import jobs
from wsui.data.provenance import Origin
from wsui.data.table_form import TableForm
from wsui.jobs import runs
from wsui.jobs.sweep import rows_of
from wsui.plots.kept import kept_figures
from wsui.workspace import Workspace
from wsui.workspace.annotator import Annotator
from wsui.workspace.bundle import import_bundle
from wsui.workspace.migrations import upgraded_content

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


@pytest.mark.parametrize(
    ("notes", "left_out", "made", "needs_word"),
    [
        ([], [], [0, 0, 0], False),
        (["Added 2 sources from 'more': 'b', 'c'."], [], [0, 1, 1], True),
        ([], ["d"], [0, 0, 0], True),
    ],
)
def test_what_format_1_may_have_changed_after_the_gold_counts_as_newer(notes, left_out, made, needs_word):
    about = {"sources": ["a", "b", "c"], "notes": notes, "left_out": left_out}
    parts = upgraded_content({"about": about, "gold": np.array([0, -1])})
    assert (parts["sources"]["made"], bool(parts["about"]["versions"]["restart"])) == (made, needs_word)


@pytest.fixture
def second(tmp_path):
    return Workspace(shutil.copytree(STORED.with_name("format-2"), tmp_path / "second"))


def test_every_field_of_a_dataset_in_format_2(second, tmp_path):
    assert_same(second.load(second.datasets()[0].id), changed(annotated(everything(image_files(tmp_path, 12)))))


@pytest.mark.parametrize("sent", [False, True])
def test_rules_a_target_an_audit_and_a_run_in_format_2(second, sent):
    dataset_id = import_bundle(second, second.root / "sent.wsui") if sent else second.datasets()[1].id
    data, annotator = second.load(dataset_id), Annotator(second, dataset_id)
    assert data.given_ids.tolist() == list(range(0, 1400, 7))
    assert np.array_equal(data.votes.dense()[:, :2], ruled_texts().votes.dense())
    assert wsui.fit(data).predict(["a prize", "hello"]).tolist() == [1, 0]
    assert (np.bincount(data.origin).tolist(), data.seen_gold.tolist()) == ([113, 24, 5, 48, 10], [0, 0, 27])
    assert (annotator.skipped("random").tolist(), annotator.lent()["random"].tolist()) == ([189], [119, 170])
    reached, (audit,) = wsui.target_result(data).bound.target, data.annotation.audits
    assert (reached.target.max_error, reached.wrong, reached.answered) == (0.1, 20, 48)
    assert (audit.method, audit.planned, audit.open) == ("mv", 10, False)
    assert second.records(dataset_id, "subsets").get("both") == {"sources": ["prize", "greeting"]}
    assert {figure.note for figure in kept_figures(second)[0]} == {"A kept chart."}
    (run,) = jobs.list_jobs(second, dataset_id, "train")
    predictions = runs.predictions_of(run).filter(like="p_")
    assert np.allclose(wsui.load_model(runs.model_path(run)).predict_proba(data), predictions, atol=0.02)
