import json
import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wsui
from tests.support import planted
from tests.workspace.datasets import annotated, assert_same, changed, everything, image_files
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.workspace import Workspace, files
from wsui.workspace.annotator import Annotator


def test_every_field_reads_back(workspace, tmp_path):
    data = replace(changed(annotated(everything(image_files(tmp_path, 12)))), has_ids=False)
    unset = [
        part.name for part in fields(data) if part.init and part.compare and getattr(data, part.name) is part.default
    ]
    assert not unset, "set new fields in `everything`, and store them"
    assert_same(Workspace().load(workspace.add(data)), data)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    st.lists(st.text(max_size=5), min_size=1, max_size=6, unique=True),
    st.sampled_from([0, 1, 255, 256, 257]),
    st.sampled_from([2, 255, 256, 1000]),
    st.text(max_size=40),
)
def test_any_names_and_sizes_read_back(tmp_path_factory, ids, sources, classes, name):
    votes = np.random.default_rng(0).choice([-1, 0, classes - 1], (len(ids), sources))
    data = Dataset.from_arrays(votes, ids=ids, texts=ids, classes=range(classes), name=name)
    workspace = Workspace(tmp_path_factory.mktemp("any"))
    found = workspace.load(workspace.add(data))
    assert_same(found, data)
    assert found.fingerprint == data.fingerprint


def test_listing_renaming_and_deleting(workspace):
    first, second = workspace.add(planted(name="twin")), workspace.add(planted(items=200, name="twin"))
    workspace.rename(first, " Other ")
    assert [(entry.id, entry.name, entry.items, entry.sources) for entry in workspace.datasets()] == [
        (first, "Other", 600, 7),
        (second, "twin", 200, 7),
    ]
    assert workspace.load(first).name == "Other"
    workspace.delete(first)
    assert [entry.id for entry in workspace.datasets()] == [second]
    for strange in (first, "..", f"../datasets/{second}", ""):
        with pytest.raises(InputError, match="no dataset"):
            workspace.load(strange)


def test_the_revision_follows_what_load_gives(workspace):
    data = planted()
    dataset_id = workspace.add(data)
    seen = [workspace.revision(dataset_id)]
    workspace.records(dataset_id, "subsets").save("a", {})
    assert workspace.revision(dataset_id) == seen[0]
    workspace.set_gold_budget(dataset_id, 20, seed=3)
    assert np.array_equal(workspace.load(dataset_id).gold, data.reveal(20, 3).gold)
    seen.append(workspace.revision(dataset_id))
    workspace.replace(dataset_id, workspace.load(dataset_id).take_sources(data.sources[:3]))
    seen.append(workspace.revision(dataset_id))
    assert len(set(seen)) == 3
    assert len(workspace.load(dataset_id).gold_items) == 20
    assert len(workspace.stored(dataset_id).gold_items) == 100
    with pytest.raises(InputError, match="between 0 and 600"):
        workspace.set_gold_budget(dataset_id, 601)


def test_images_outlast_their_originals_and_a_move(tmp_path):
    (tmp_path / "secret.txt").write_text("no image")
    paths = [*image_files(tmp_path / "upload", 4), str(tmp_path / "missing.png"), str(tmp_path / "secret.txt"), ""]
    contents = [Path(path).read_bytes() for path in paths[:4]]
    workspace = Workspace(tmp_path / "here")
    dataset_id = workspace.add(Dataset.from_arrays(None, image_paths=paths))
    before = workspace.load(dataset_id)
    workspace.replace(dataset_id, before)
    shutil.rmtree(tmp_path / "upload")
    (tmp_path / "here").rename(tmp_path / "there")
    found = Workspace(tmp_path / "there").load(dataset_id)
    assert [Path(path).read_bytes() for path in found.image_paths[:4]] == contents
    assert [(Path(path).name, Path(path).is_file()) for path in found.image_paths[4:]] == [
        ("missing.png", False),
        ("secret.txt", False),
        ("", False),
    ]
    assert found.fingerprint == before.fingerprint
    assert len(list((tmp_path / "there").rglob("*.png"))) == 4


def test_records_take_any_name_and_keep_their_order(workspace):
    records = workspace.records(workspace.add(planted()), "subsets")
    names = ["../up", "A", "a", "x" * 1000, "CON", "\udc80"]
    for number, name in enumerate(names):
        records.save(name, {"members": np.arange(number)})
    records.save("../up", {"members": [np.int64(9)]})
    assert list(records.all()) == names
    assert records.get("../up") == {"members": [9]}
    records.delete("A")
    assert (records.get("A"), records.get("a")) == (None, {"members": [0, 1]})
    with pytest.raises(InputError, match="name"):
        records.save(" ", {})


def test_a_newer_workspace_is_refused_untouched(tmp_path):
    (tmp_path / "workspace.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        Workspace(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["workspace.json"]


def test_a_newer_dataset_is_refused_untouched(workspace):
    data = planted()
    dataset_id = workspace.add(data)
    manifest = workspace.folder(dataset_id) / "dataset.json"
    manifest.write_text(newer := json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    assert "Upgrade" in workspace.entry(dataset_id).problem
    for change in (lambda: workspace.rename(dataset_id, "a"), lambda: workspace.replace(dataset_id, replace(data))):
        with pytest.raises(InputError, match="format 3"):
            change()
    assert manifest.read_text() == newer


def test_a_folder_with_other_things_in_it_keeps_them(tmp_path):
    mine = [tmp_path / name / "mine" / "notes.txt" for name in ("staging", "datasets")]
    for path in mine:
        path.parent.mkdir(parents=True)
        path.write_text("keep")
    workspace = Workspace(tmp_path)
    assert [workspace.add(planted())] == [entry.id for entry in workspace.datasets()]
    assert all(path.exists() for path in mine)


def test_answers_survive_new_sources_and_are_never_stored_twice(workspace):
    dataset_id = workspace.add(planted(classes=3))
    annotator = Annotator(workspace, dataset_id)
    step = annotator.answer("random", annotator.upcoming("random"), 0)
    ruling = annotator.rule_out("random", annotator.upcoming("random"), 0)
    before = workspace.load(dataset_id)
    workspace.replace(dataset_id, before.take_sources(before.sources[:2]))
    assert np.array_equal(workspace.load(dataset_id).origin, before.origin)
    with pytest.raises(InputError, match="new dataset"):
        workspace.replace(dataset_id, workspace.load(dataset_id).take(np.arange(600)[::-1]))
    annotator.undo(step)
    annotator.undo(ruling)
    assert (len(workspace.load(dataset_id).gold_items), workspace.load(dataset_id).complementary) == (100, None)


def test_of_two_changes_to_one_loaded_dataset_the_stale_one_is_refused(workspace):
    dataset_id = workspace.add(planted())
    mine, theirs = workspace.load(dataset_id), workspace.load(dataset_id)
    workspace.replace(dataset_id, theirs := wsui.rename_sources(theirs, {"source 0": "first"}))
    with pytest.raises(InputError, match="changed elsewhere"):
        workspace.replace(dataset_id, wsui.rename_sources(mine, {"source 1": "second"}))
    workspace.replace(dataset_id, wsui.rename_sources(theirs, {"source 2": "third"}))
    workspace.update(dataset_id, lambda data: wsui.rename_sources(data, {"source 1": "second"}))
    assert workspace.load(dataset_id).sources[:3] == ("first", "second", "third")


def test_a_gold_budget_keeps_its_items_when_sources_change_and_draws_anew_when_it_is_moved(workspace):
    dataset_id = workspace.add(planted())
    workspace.set_gold_budget(dataset_id, 60)
    first = workspace.load(dataset_id).gold_items
    workspace.update(dataset_id, lambda data: wsui.add_sources(data, planted(sources=1)))
    data = workspace.load(dataset_id)
    assert np.array_equal(data.gold_items, first) and data.seen_gold.tolist() == [0] * 7 + [60]
    workspace.set_gold_budget(dataset_id, 60)
    data = workspace.load(dataset_id)
    assert len(np.intersect1d(data.gold_items, first)) < 20 and not data.seen_gold.any()


def test_a_file_that_windows_holds_for_a_moment_is_replaced_all_the_same(tmp_path, monkeypatch):
    refusals, real = [PermissionError()] * 3, Path.replace

    def held(self, target):
        if refusals:
            raise refusals.pop()
        return real(self, target)

    monkeypatch.setattr(Path, "replace", held)
    files.write_json(tmp_path / "status.json", {"state": "done"})
    assert files.read_json(tmp_path / "status.json") == {"state": "done"} and not refusals
