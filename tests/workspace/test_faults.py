"""Kills, full disks, rivals and damage."""

import errno
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT, planted
from tests.workspace.datasets import annotated, assert_same, everything
from wsui.errors import InputError
from wsui.workspace import Workspace
from wsui.workspace.content import read_dataset, write_dataset

OLD, NEW = planted(items=40, gold=9, name="old"), planted(items=50, gold=9, seed=1, name="new")
CHANGES = {
    "add": lambda workspace, dataset_id: workspace.add(NEW),
    "replace": lambda workspace, dataset_id: workspace.replace(dataset_id, NEW),
    "rename": lambda workspace, dataset_id: workspace.rename(dataset_id, "renamed"),
    "delete": lambda workspace, dataset_id: workspace.delete(dataset_id),
    "record": lambda workspace, dataset_id: workspace.records(dataset_id, "subsets").save("a", {"new": True}),
}


def prepared(root):
    workspace = Workspace(root)
    dataset_id = workspace.add(OLD)
    workspace.set_gold_budget(dataset_id, 5)
    workspace.records(dataset_id, "subsets").save("a", {"new": False})
    return workspace, dataset_id


def contents(root):
    """All that a user would find."""
    workspace = Workspace(root)
    return [
        (entry.name, entry.problem, workspace.load(entry.id).fingerprint, workspace.records(entry.id, "subsets").all())
        for entry in workspace.datasets()
    ]


def killed_at(step, change):
    """Make the change in a child that dies, cleaning nothing up, at its `step`th touch of the disk. Did it die?"""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 9
    touches = itertools.count()
    names = {"open", "flush", "fsync", "replace", "rename", "unlink", "mkdir", "rmdir"}

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in names and next(touches) == step:
            os._exit(9)

    try:
        sys.setprofile(watch)
        change()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("name", CHANGES)
def test_a_kill_at_any_step_leaves_the_old_or_the_new(tmp_path, name):
    workspace, dataset_id = prepared(tmp_path / "whole")
    before = contents(workspace.root)
    CHANGES[name](workspace, dataset_id)
    after, found = contents(workspace.root), []
    for step in itertools.count():
        workspace, dataset_id = prepared(tmp_path / str(step))
        if not killed_at(step, lambda: CHANGES[name](workspace, dataset_id)):  # noqa: B023
            break
        found.append(contents(workspace.root))
        assert found[-1] in (before, after), step
        with workspace.staging() as folder:
            assert list(folder.parent.iterdir()) == [folder]
    assert before in found
    assert after in found


@contextmanager
def files_up_to(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("name", "room"), [("add", 0), ("add", 2000), ("replace", 0), ("replace", 2000), ("rename", 20), ("record", 20)]
)
def test_a_full_disk_is_named_and_loses_nothing(tmp_path, name, room):
    workspace, dataset_id = prepared(tmp_path)
    before, paths = contents(tmp_path), set(tmp_path.glob("[ds]*/**/*"))
    with pytest.raises(InputError, match="disk is full"), files_up_to(room):
        CHANGES[name](workspace, dataset_id)
    assert contents(tmp_path) == before
    assert set(tmp_path.glob("[ds]*/**/*")) == paths


def test_a_disk_that_fills_between_the_content_and_its_manifest(tmp_path, monkeypatch):
    workspace, dataset_id = prepared(tmp_path)
    before, move = contents(tmp_path), Path.replace

    def full_at_the_manifest(path, target):
        if target.name == "dataset.json":
            raise OSError(errno.ENOSPC, "No space left on device")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", full_at_the_manifest)
    with pytest.raises(InputError, match="disk is full"):
        workspace.replace(dataset_id, NEW)
    assert contents(tmp_path) == before
    assert len(list(workspace.folder(dataset_id).glob("content-*"))) == 1


def count_up(root, dataset_id, times=12):
    for turn in range(times):
        workspace = Workspace(root)
        with workspace.lock(dataset_id):
            records = workspace.records(dataset_id, "settings")
            records.save("count", {"n": (records.get("count") or {"n": 0})["n"] + 1})
        workspace.replace(dataset_id, (OLD, NEW)[turn % 2])
        assert [entry.problem for entry in workspace.datasets()] == [None]
        assert workspace.stored(dataset_id).fingerprint in (OLD.fingerprint, NEW.fingerprint)


def test_two_tabs_and_a_command_at_once(tmp_path):
    workspace, dataset_id = prepared(tmp_path)
    script = "import sys; from tests.workspace.test_faults import count_up; print(flush=True); count_up(*sys.argv[1:])"
    with subprocess.Popen([sys.executable, "-c", script, tmp_path, dataset_id], cwd=ROOT, stdout=-1) as command:
        command.stdout.readline()
        with ThreadPoolExecutor(2) as tabs:
            list(tabs.map(count_up, [tmp_path] * 2, [dataset_id] * 2))
    assert command.returncode == 0
    assert workspace.records(dataset_id, "settings").get("count") == {"n": 36}


@pytest.mark.parametrize("pattern", ["dataset.json", "content-*"])
@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"format": 1}', b"\xff\xfe\x00"])
def test_a_damaged_dataset_is_reported_and_leaves_the_rest(tmp_path, pattern, content):
    workspace, broken = prepared(tmp_path)
    sound = workspace.add(NEW)
    (path,) = workspace.folder(broken).glob(pattern)
    path.unlink() if content is None else path.write_bytes(content)
    assert [(entry.id, bool(entry.problem)) for entry in workspace.datasets()] == [(sound, False), (broken, True)]
    with pytest.raises(InputError, match="damaged"):
        workspace.load(broken)
    assert_same(workspace.load(sound), NEW)
    workspace.delete(broken)
    assert len(workspace.datasets()) == 1


def test_a_damaged_record_is_reported_and_leaves_the_rest(tmp_path):
    workspace, dataset_id = prepared(tmp_path)
    records = workspace.records(dataset_id, "subsets")
    (path,) = records.folder.iterdir()
    path.write_text('{"name": "a"')
    records.save("b", {})
    assert list(records.all()) == ["b"]
    assert [path.name in problem for problem in records.problems()] == [True]
    records.save("a", {})
    assert not records.problems()


def test_no_changed_byte_is_misread(tmp_path):
    path, data, rng = tmp_path / "content.zip", annotated(everything()), np.random.default_rng(0)
    write_dataset(path, data)
    sound, refused = path.read_bytes(), 0
    for place in range(0, len(sound), 13):
        damaged = bytearray(sound)
        damaged[place] ^= int(rng.integers(1, 256))
        path.write_bytes(damaged)
        try:
            assert_same(read_dataset(path), data)
        except InputError:
            refused += 1
    assert refused > len(sound) / 13 / 2
