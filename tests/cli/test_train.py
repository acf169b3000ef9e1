import json

import pandas as pd
import pytest

import wsui
from wsui import jobs
from wsui.cli import main
from wsui.jobs.kinds import KINDS, Kind

DEMO = "demo:shifted-domains"


def test_it_writes_a_model_and_the_same_predictions(tmp_path, capsys):
    model, table = tmp_path / "model.safetensors", tmp_path / "labels.csv"
    settings = ["-m", "llp", "--make-bags", "4", "--model", "mlp", "--epochs", "8", "--json"]
    assert main(["train", DEMO, "-o", str(model), "--predictions", str(table), *settings]) == 0
    printed, data = json.loads(capsys.readouterr().out), wsui.demo("shifted-domains")
    labels = wsui.load_model(model).predict(data)
    assert pd.read_csv(table, dtype=str)["label"].tolist() == [data.classes[label] for label in labels]
    assert printed["accuracy"] == pytest.approx((labels == data.truth)[data.gold < 0].mean())
    assert printed["accuracy"] > 0.6
    assert (printed["method"], len(printed["history"]), printed["vote_accuracy"]) == ("llp", 8, None)


def test_it_says_how_the_run_compares_with_the_vote(capsys):
    assert main(["train", DEMO, "-m", "supervised", "--model", "linear", "--epochs", "2"]) == 0
    data = wsui.demo("shifted-domains")
    vote = (wsui.fit(data, "mv").labels == data.truth)[data.gold < 0].mean()
    assert f"The majority vote gets {vote:.1%}." in capsys.readouterr().out


def test_a_background_run_is_a_job_of_the_workspace(workspace, monkeypatch, capsys):
    monkeypatch.setitem(KINDS, "train", Kind("tests.jobs.functions:hold"))
    assert main(["train", DEMO, "--background", "--json"]) == 0
    job = jobs.cancel(jobs.find_job(workspace, json.loads(capsys.readouterr().out)["job"]))
    assert (job.title, job.state) == ("Run 1: Auto (network)", "cancelled")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-m", "scl"], "Did you mean"),
        (["-m", "llp"], "needs bag proportions"),
        (["--make-bags", "0"], "size of a bag"),
        (["--make-bags", "4", "--make-complementary", "noisy"], "not both"),
        (["--epochs", "0"], "at least 1"),
        (["-o", "no/such/folder/model"], "no folder"),
        (["--predictions", "labels.doc"], "must end in"),
        (["-o", "same", "--checkpoint", "same"], "of its own"),
        (["--background", "-o", "model"], "workspace"),
    ],
)
def test_bad_input_is_one_line_before_any_training(options, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["train", DEMO, *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["--predictions", "-o", "--checkpoint"])
def test_no_output_replaces_the_gold_or_an_unnamed_file(option, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"items.csv": "id,text\n1,cheap pills\n2,cheap\n", "gold.csv": "id,label\n1,a\n2,b\n", "old.csv": "mine"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    command = ["train", "items.csv", "--gold", "gold.csv", "--epochs", "1", option]
    assert main([*command, "gold.csv", "--overwrite"]) == main([*command, "old.csv"]) == 2
    assert "itself an input" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
    if option != "--checkpoint":
        assert main([*command, "old.csv", "--overwrite"]) == 0
        assert (tmp_path / "old.csv").read_bytes() != b"mine"
