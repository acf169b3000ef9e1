import json

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.support import planted
from wsui.cli import main


@pytest.fixture
def votes(tmp_path, monkeypatch):
    data, names = planted(200, 5, coverage=0.8, gold=60), np.array(["ham", "spam", ""])
    columns = {"id": [f"m{number}" for number in range(200)], "gold": names[data.gold]}
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(names[data.votes.dense()], columns=list("abcde")).assign(**columns).to_csv("votes.csv", index=False)
    return tmp_path / "votes.csv"


def test_it_writes_what_python_gives(votes, capsys):
    assert main(["label", "votes.csv", "--random-gold", "-o", "labels.csv"]) == 0
    result = wsui.fit(wsui.load(votes, random_gold=True))
    pd.testing.assert_frame_equal(pd.read_csv("labels.csv"), result.to_frame(), check_dtype=False)
    printed = capsys.readouterr().out
    assert f"Certified error: {result.bound.certified:.1%} at 95% confidence" in printed
    assert "labels.record.json" in printed


def test_json_has_the_settings_the_certificate_and_the_estimate(votes, capsys):
    options = [
        "-m",
        "amcl-lr",
        "--set",
        "smoothing=0.5",
        "--confidence",
        "0.9",
        "--estimate",
        "--json",
        "--random-gold",
    ]
    assert main(["label", "votes.csv", *options]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (
        figures["certified_error"]
        == wsui.fit(wsui.load(votes, random_gold=True), "amcl-lr", smoothing=0.5, confidence=0.9).bound.certified
    )
    assert (figures["settings"], figures["files"], figures["estimate"]["basis"]) == ({"smoothing": 0.5}, [], "gold")


def test_without_the_users_word_it_says_what_would_certify(votes, capsys):
    assert main(["label", "votes.csv"]) == 0
    printed = capsys.readouterr().out
    assert "not certified" in printed and "--random-gold" in printed and "an audit of about" in printed


def test_a_certificate_no_better_than_guessing_gives_way_to_the_estimate(workspace, capsys):
    assert main(["label", f"workspace:{workspace.add(planted(600, 5, gold=6))}"]) == 0
    printed = capsys.readouterr().out
    assert "Certified error: not certified" in printed and "Accuracy: " in printed and "An audit of about" in printed


def test_where_every_item_has_gold_nothing_was_checked(workspace, capsys):
    assert main(["label", f"workspace:{workspace.add(planted(50, 3, gold=50))}", "-m", "mv"]) == 0
    printed = capsys.readouterr().out
    assert "nothing was checked" in printed and "%" not in printed


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("-o votes.csv --overwrite", "itself"),
        ("-o old.csv", "--overwrite"),
        ("-o labels.txt", "must end in"),
        ("-o missing/labels.csv", "no folder"),
        ("-m pgmv-p -o labels.csv", "does not apply"),
        ("-m amcl-lr --set smothing=1", "Did you mean"),
        ("-m amcl-lr --set smoothing=much", "NAME=VALUE"),
        ("--set seed=1", "no setting"),
        ("--seed -1 --estimate", "seed"),
        ("--backbone resnet18", "image"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(votes, capsys, words, reason):
    votes.with_name("old.csv").write_text("kept")
    before = {path: path.read_bytes() for path in votes.parent.iterdir()}
    assert main(["label", "votes.csv", *words.split()]) == 2
    (line,) = (line for line in capsys.readouterr().err.splitlines() if "has a row per item" not in line)
    assert reason in line
    assert {path: path.read_bytes() for path in votes.parent.iterdir()} == before
