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
    assert main(["label", "votes.csv", "-o", "labels.csv"]) == 0
    result = wsui.fit(wsui.load(votes))
    pd.testing.assert_frame_equal(pd.read_csv("labels.csv"), result.to_frame(), check_dtype=False)
    printed = capsys.readouterr().out
    assert f"Certified error: {result.bound.certified:.1%} at 95% confidence" in printed
    assert "labels.record.json" in printed


def test_json_has_the_settings_the_certificate_and_the_estimate(votes, capsys):
    options = ["-m", "amcl-lr", "--set", "smoothing=0.5", "--confidence", "0.9", "--estimate", "--json"]
    assert main(["label", "votes.csv", *options]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (
        figures["certified_error"]
        == wsui.fit(wsui.load(votes), "amcl-lr", smoothing=0.5, confidence=0.9).bound.certified
    )
    assert (figures["settings"], figures["files"], figures["estimate"]["basis"]) == ({"smoothing": 0.5}, [], "gold")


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
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line
    assert {path: path.read_bytes() for path in votes.parent.iterdir()} == before
