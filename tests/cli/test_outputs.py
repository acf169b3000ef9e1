"""No command destroys a file, and none fails on what it prints."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from tests.support import ROOT, planted
from wsui.cli import main
from wsui.cli.common import check_outputs
from wsui.errors import InputError


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("task").mkdir()
    rows = "".join(f"m{n},{'ab'[n % 2]},{'ab'[n % 3 == 0]},{'ab'[n % 2]}\n" for n in range(40))
    for name in ("votes.csv", "task/votes.csv"):
        Path(name).write_text(f"id,规则,lf_b,lf_c\n{rows}", "utf-8")
    Path("gold.csv").write_text("id,gold\nm0,a\nm1,b\n")
    Path("soft.csv").symlink_to("gold.csv")
    Path("hard.csv").hardlink_to("gold.csv")
    Path("task/gold.csv").symlink_to("../gold.csv")


@pytest.mark.parametrize(
    "words",
    [
        "votes.csv --gold gold.csv -o gold.csv",
        "votes.csv --gold gold.csv -o soft.csv",
        "votes.csv --gold soft.csv -o task/../gold.csv",
        "votes.csv --features gold.csv -o hard.csv",
        "votes.csv --votes task/votes.csv -o task/votes.csv",
        "task -o task/votes.csv",
        "task -o gold.csv",
    ],
)
def test_an_input_is_never_replaced(words, capsys):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert main(["label", *words.split(), "--overwrite"]) == 2
    assert "is itself an input" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_labels_written_into_the_input_folder_can_be_replaced():
    assert main(["label", "votes.csv", "-m", "mv", "-o", "task/out.csv"]) == 0
    outputs = Path("task/out.csv"), Path("task/out.record.json")
    check_outputs(Namespace(file="task", overwrite=True), *outputs)
    with pytest.raises(InputError, match="add --overwrite"):
        check_outputs(Namespace(file="task", overwrite=False), *outputs)


def test_nothing_is_written_among_the_files_of_a_workspace(workspace):
    folder = workspace.folder(workspace.add(planted(items=50, gold=10)))
    Path("link").symlink_to(folder)
    for output in (folder / "dataset.json", Path("link/answers.jsonl"), workspace.root / "workspace.json"):
        with pytest.raises(InputError, match="workspace keeps"):
            check_outputs(Namespace(file="votes.csv", overwrite=True), output)


def test_checkpoints_new_folders_and_repeated_outputs():
    args = Namespace(file="votes.csv", overwrite=False)
    check_outputs(args, None, Path("new/deep/rows.csv"), resumed=Path("gold.csv"), folder=Path("new/deep"))
    for outputs, keywords, reason in [
        ([], {"resumed": Path("votes.csv")}, "input"),
        ([Path("gold.csv/rows.csv")], {"folder": Path("gold.csv")}, "no folder"),
        ([Path("a.csv"), Path("task/../a.csv")], {}, "of its own"),
        ([Path("task")], {}, "Can't write"),
    ]:
        with pytest.raises(InputError, match=reason):
            check_outputs(args, *outputs, **keywords)


def test_names_survive_output_that_is_redirected_on_windows():
    windows = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-m", "wsui", "sources", "votes.csv"], env=windows, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "规则" in done.stdout.decode()
