import json

import numpy as np
import pandas as pd

from tests.support import planted
from wsui.cli import main
from wsui.plots import browser


def test_a_folder_of_tasks_gives_a_table_and_a_figure_per_group(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(browser, "has_chrome", lambda: False)
    (tasks := tmp_path / "tasks").mkdir()
    for rate in (0.9, 0.6, 0.85, 0.65):
        data = planted(200, 5, accuracy=(rate, rate))
        np.savez(tasks / f"{rate}.npz", votes=data.votes.dense(), gold=data.truth)
    options = ["--methods", "mv,mv-flip", "--budgets", "10", "half", "--groups", "2", "--repeats", "2"]
    assert main(["sweep", "--tasks", str(tasks), *options, "-o", str(tmp_path / "out")]) == 0
    table, rows = (pd.read_csv(tmp_path / "out" / name) for name in ("table.csv", "rows.csv"))
    means = rows.query("method == 'mv' and budget == 100").groupby("group")["accuracy"].mean()
    assert [cell.split()[0] for cell in table["mv"]] == [f"{100 * mean:.1f}" for mean in means]
    assert means[1] < 0.8 < means[2] and table["mv"][0] in capsys.readouterr().out
    assert (tmp_path / "out" / "figures.html").read_text(encoding="utf-8").count("<section>") == 2


def test_results_are_replaced_only_when_told(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(browser, "has_chrome", lambda: False)
    (table := tmp_path / "table.tex").write_text("mine")
    command = ["sweep", "demo:odd-even", "--methods", "mv", "--budgets", "4", "--repeats", "1", "-o", str(tmp_path)]
    assert main(command) == 2
    assert "--overwrite" in capsys.readouterr().err and list(tmp_path.iterdir()) == [table]
    assert main([*command, "--overwrite"]) == 0
    assert "Majority vote" in table.read_text(encoding="utf-8")


def test_words_and_json(capsys):
    command = ["sweep", "demo:odd-even", "--methods", "mv", "gold-only", "--budgets", "4", "60", "--repeats", "1"]
    assert main(command) == 0
    assert "Majority vote with 4 labels" in capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["rows"]) == 4


def test_the_settings_of_training_reach_the_sweep(capsys):
    assert main(["sweep", "demo:odd-even", "--methods", "supervised", "--device", "cpu", "--batch-size", "1"]) == 2
    assert "batch_size must be" in capsys.readouterr().err


def test_bad_input_is_one_line(capsys):
    assert main(["sweep", "demo:odd-even", "--budgets", "many"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
