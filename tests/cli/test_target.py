import io
import json

import numpy as np
import pandas as pd
import pytest

from tests.support import planted
from wsui.cli import main

DATA, NAMES = planted(300, 5, accuracy=(0.9, 0.95), gold=0), np.array(["ham", "spam"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(NAMES[DATA.votes.dense()], columns=list("abcde")).assign(id=range(300))
    table.assign(text=[f"a text \u202e and some more words to read, on {number}" for number in range(300)]).to_csv(
        "votes.csv", index=False
    )
    table.assign(gold=NAMES[DATA.truth]).to_csv("known.csv", index=False)


def test_it_asks_saves_each_answer_and_resumes(workspace, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("eggs\n\n"))
    assert main(["target", "votes.csv", "--max-error", "0.2"]) == 0
    printed, (entry,) = capsys.readouterr(), workspace.datasets()
    assert (
        "Stopped after 0 answers" in printed.out
        and "none of the classes" in printed.err
        and "\u202e" not in printed.err
    )

    def typed():
        shown = capsys.readouterr().err.split("id: ")[-1].split()[0]
        return NAMES[DATA.truth[int(shown)]]

    monkeypatch.setattr("builtins.input", typed)
    assert main(["target", f"workspace:{entry.id}", "-o", "labels.csv", "--json"]) == 0
    target = json.loads(capsys.readouterr().out)["target"]
    assert target["reached"] and target["max_error"] == 0.2
    assert (
        target["answered"] == len(workspace.load(entry.id).gold_items) and pd.read_csv("labels.csv")["accepted"].all()
    )


def test_it_forecasts_and_replays_without_storing(workspace, capsys):
    assert main(["target", "votes.csv", "--forecast", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["max_error"] == 0.01
    assert main(["target", "known.csv", "--replay"]) == 0 and "Done after" in capsys.readouterr().out
    assert main(["target", "votes.csv", "--max-error", "5"]) == 2 and not workspace.datasets()
