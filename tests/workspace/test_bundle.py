import io
import json
import shutil
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from tests.workspace.datasets import annotated, assert_same, everything, image_files
from wsui import jobs
from wsui.data.provenance import Annotation
from wsui.errors import InputError
from wsui.workspace import Workspace
from wsui.workspace.annotator import Annotator
from wsui.workspace.bundle import export_bundle, import_bundle
from wsui.workspace.content import write_dataset


def stored_job(folder, state):
    folder.mkdir(parents=True)
    spec = {"kind": "train", "title": state, "created": "", "params": {}, "fingerprint": None}
    (folder / "job.json").write_text(json.dumps(spec))
    (folder / "status.json").write_text(json.dumps({"state": state, "done": 1, "message": "", "seconds": 1}))
    (folder / "log.txt").write_text("/home/me")


@pytest.fixture
def sender(workspace, tmp_path):
    dataset_id = workspace.add(everything(image_files(tmp_path / "originals", 12)))
    workspace.set_gold_budget(dataset_id, 3)
    annotator = Annotator(workspace, dataset_id)
    annotator.answer("random", annotator.upcoming("random", 2), 1)
    workspace.records(dataset_id, "subsets").save("best", {"sources": ["a"]})
    for state in ("done", "failed"):
        stored_job(workspace.folder(dataset_id) / "jobs" / state, state)
    export_bundle(workspace, dataset_id, tmp_path / "sent.wsui")
    return dataset_id


@pytest.fixture
def colleague(tmp_path):
    return Workspace(tmp_path / "colleague")


def repacked(tmp_path, changes):
    """The sent bundle with some files added or replaced."""
    file = io.BytesIO()
    with ZipFile(tmp_path / "sent.wsui") as sent, ZipFile(file, "w") as bundle:
        for name, content in ({name: sent.read(name) for name in sent.namelist()} | changes).items():
            bundle.writestr(name, content)
    return io.BytesIO(file.getvalue())


def with_content(tmp_path, data):
    write_dataset(path := tmp_path / "content-other.zip", data)
    with ZipFile(tmp_path / "sent.wsui") as sent:
        manifest = json.loads(sent.read("dataset.json")) | {"content": path.name, "bytes": path.stat().st_size}
    changes = {path.name: path.read_bytes(), "dataset.json": json.dumps(manifest | {"gold_budget": None})}
    return repacked(tmp_path, changes | {"answers.jsonl": ""})


def assert_refused(colleague, bundle, words):
    with pytest.raises(InputError, match=words):
        import_bundle(colleague, bundle)
    assert not [*colleague.root.glob("datasets/*"), *colleague.root.glob("staging/*")]


def test_everything_arrives(workspace, sender, colleague, tmp_path):
    arrived = import_bundle(colleague, tmp_path / "sent.wsui")
    expected = workspace.load(sender)
    assert_same(colleague.load(arrived), expected)
    assert (len(expected.gold_items), colleague.load(arrived).fingerprint) == (5, expected.fingerprint)
    assert Annotator(colleague, arrived).upcoming("random") == Annotator(workspace, sender).upcoming("random")
    assert colleague.records(arrived, "subsets").all() == {"best": {"sources": ["a"]}}
    assert [(job.state, job.log()) for job in jobs.list_jobs(colleague, arrived)] == [("done", "")]
    shutil.rmtree(workspace.root)
    assert_same(colleague.load(import_bundle(colleague, repacked(tmp_path, {}))), colleague.load(arrived))
    assert len(colleague.datasets()) == 2


@pytest.mark.parametrize("state", ["queued", "running", "interrupted", "failed"])
def test_no_job_that_could_run_arrives(sender, colleague, tmp_path, state):
    status = {"state": state, "done": 0, "message": "", "seconds": 0, "pid": 0, "launch": ""}
    arrived = import_bundle(colleague, repacked(tmp_path, {"jobs/done/status.json": json.dumps(status)}))
    assert jobs.list_jobs(colleague, arrived) == []


@pytest.mark.parametrize("path", ["{}/originals/a/0.png", "../../../originals/a/0.png", "images/../..", "images/a/.."])
def test_image_paths_stay_in_the_folder(sender, colleague, tmp_path, path):
    assert_refused(colleague, with_content(tmp_path, everything([path.format(tmp_path)] * 12)), "outside")


def test_files_stay_in_the_folder(sender, colleague, tmp_path):
    assert_refused(colleague, repacked(tmp_path, {"../../../escaped": "x"}), "outside")
    assert not list(tmp_path.rglob("escaped"))
    manifest = json.dumps({"format": 1, "name": "a", "content": "../../content-a.zip"})
    assert_refused(colleague, repacked(tmp_path, {"dataset.json": manifest}), "damaged")


def test_a_sound_dataset_passes_the_checks(sender, colleague, tmp_path):
    assert (
        len(colleague.load(import_bundle(colleague, with_content(tmp_path, annotated(everything())))).gold_items) == 6
    )


@pytest.mark.parametrize(
    "change",
    [
        {"gold": np.full(12, 3, np.int32)},
        {"gold": np.full(12, -1.0)},
        {"origin": np.zeros(12, np.int8)},
        {"truth": np.zeros(5, np.int32)},
        {"bags": np.full(12, 99)},
        {"classes": ("a", "a", "b")},
        {"all_sources": everything().all_sources[:1] * 3},
        {"annotation": Annotation(draws=np.array([12]))},
    ],
)
def test_parts_that_do_not_fit_are_refused(sender, colleague, tmp_path, change):
    assert_refused(colleague, with_content(tmp_path, replace(everything(), **change)), "damaged")


def test_newer_truncated_and_foreign_files_are_refused(sender, colleague, tmp_path):
    assert_refused(colleague, repacked(tmp_path, {"dataset.json": '{"format": 3}'}), "Upgrade")
    assert_refused(colleague, repacked(tmp_path, {"answers.jsonl": '{"answers": [[99, 0, 2]]}\n'}), "damaged")
    assert_refused(colleague, io.BytesIO((tmp_path / "sent.wsui").read_bytes()[:-99]), "archive")
    with ZipFile(tmp_path / "votes.zip", "w") as other:
        other.writestr("votes.csv", "a,b")
    assert_refused(colleague, tmp_path / "votes.zip", "not a bundle")
    assert_refused(colleague, tmp_path / "absent.wsui", "no file")
