import shlex
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.support import planted
from wsui.cli import main
from wsui.data.dataset import Dataset
from wsui.experiments.estimate import estimate
from wsui.experiments.leaderboard import leaderboard
from wsui.methods.table import LABEL_MODELS, title
from wsui.ui.labels.ranking import verdict
from wsui.workspace.annotator import Annotator

VIEWS = ["Weights", "Mistakes", "Threshold", "Least certain", "Python"]


def small(**options):
    return planted(200, 4, gold=40, **options)


def filled(app, view="Leaderboard"):
    """The page on this tab, once nothing on it is waiting."""
    while True:
        app.session_state["view"] = view
        app.run()
        assert not app.exception, app.exception
        if not app.get("progress"):
            return app
        time.sleep(0.2)


def words(app):
    return " ".join(part.value for kind in (app.markdown, app.caption, app.info, app.warning) for part in kind)


def figures(app):
    return {metric.label: metric.value for metric in reversed(app.metric)}


def test_the_leaderboard_fills_in_with_the_numbers_of_python(open_page):
    data = small()
    app = filled(open_page("labels", data))
    shown, expected = app.dataframe[0].value.set_index("Label model"), leaderboard(data)
    assert set(shown.index) == set(map(title, LABEL_MODELS))
    assert shown["Accuracy"].to_dict() == expected["accuracy"].rename(title).round(3).to_dict()
    assert figures(app)["Certified error"] == f"{expected.loc['auto', 'certified']:.1%}"
    assert "measured on the hidden truth of 160 items" in words(app)
    assert "within the noise" in words(app)


def test_without_truth_it_cross_validates_and_says_why_a_method_is_missing(open_page):
    app = filled(open_page("labels", replace(small(classes=3), truth=None), method="pgmv-p"))
    assert "does not apply" in app.error[0].value
    assert "**PGMV (pairwise)**: " in words(app)
    assert {"Majority vote", "Constant guess"} < set(app.dataframe[0].value["Label model"])
    assert "Choose a label model" in words(filled(app, "Mistakes"))
    app.selectbox(key="method").select("mv")
    assert "cross-validated on 40 random gold labels" in words(filled(app, "Weights"))


@pytest.mark.parametrize(
    ("method", "charts"), [("auto", [1, 2, 1]), ("amcl-cc", [2, 2, 1]), ("constant", [0, 2, 1]), ("mv", [1, 2, 1])]
)
def test_every_view_of_a_method(open_page, method, charts):
    app = open_page("labels", small(classes=3, coverage=0.6), method=method)
    assert [len(filled(app, view).get("plotly_chart")) for view in VIEWS] == [*charts, 0, 0]
    assert "Label:" in filled(app, "Least certain").main.get("html")[-1].proto.body


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (replace(planted(200, 4, gold=0), truth=None), "not certified yet"),
        (planted(60, 4, gold=60), "nothing was checked"),
    ],
)
def test_no_gold_and_all_gold(open_page, data, expected):
    app = open_page("labels", data)
    assert all(expected in words(filled(app, view)) for view in VIEWS)


def test_the_leaderboard_leaves_out_columns_that_are_empty(open_page):
    app = filled(open_page("labels", replace(planted(200, 4, gold=0), truth=None)))
    assert list(app.dataframe[0].value.columns) == ["Label model", "Coverage", "Seconds"]


def test_biased_gold_compares_the_models_but_makes_no_claim_for_the_other_items(open_page):
    data = planted(300, 4, gold=0)
    data = replace(data.with_gold(np.where(np.ptp(data.votes.dense(), axis=1) == 0, data.truth, -1)), truth=None)
    data = data.with_gold(np.where(data.gold == 0, 0, np.where(np.arange(300) < 30, data.gold, -1)))
    assert estimate(wsui.fit(data, "mv")) is None
    app = filled(open_page("labels", data, method="mv"), "Mistakes")
    assert figures(app)["Accuracy on the gold"] == f"{estimate(wsui.fit(data, 'mv'), 'biased gold').accuracy:.1%}"
    assert "Certified error" not in figures(app)
    assert "of them right" not in words(app) and "may be no fair test" in words(app)


def test_a_dataset_with_neither_votes_nor_gold_says_what_to_do(open_page):
    data = Dataset.from_arrays(None, features=np.eye(4), complementary=[0, 1, 0, 1])
    assert "has neither" in open_page("labels", data).info[0].value


def test_a_method_that_loses_to_majority_vote_is_called_out(open_page):
    app = filled(open_page("labels", small(), method="constant"), "Weights")
    assert "does worse here than Majority vote" in app.warning[0].value


def test_a_rare_class_that_is_missed_is_not_hidden_by_accuracy(open_page):
    truth = (np.arange(400) % 20 == 0).astype(int)
    data = Dataset.from_arrays(np.zeros((400, 3), int), truth=truth, classes=["fine", "fraud"]).reveal(40)
    app = filled(open_page("labels", data, method="mv"), "Classes")
    assert "The commonest class is fine" in words(app) and app.dataframe[0].value["Recall interval"].notna().all()
    assert "most items of class 'fraud' get another label" in app.warning[0].value
    assert app.dataframe[0].value["Recall"].to_dict() == {"fine": 1, "fraud": 0}


def test_the_threshold_moves(open_page):
    data = small()
    app = filled(open_page("labels", data, method="mv"), "Threshold")
    app.main.select_slider[0].set_value(0.7)
    kept = np.sum(wsui.fit(data, "mv").proba[data.gold < 0].max(axis=1) >= 0.7)
    assert f"keeps **{kept} labels**" in words(filled(app, "Threshold"))


def test_the_python_gives_the_same_numbers(open_page, workspace, tmp_path, monkeypatch):
    identifier = workspace.add(wsui.demo())
    workspace.set_gold_budget(identifier, 50, seed=3)
    annotator = Annotator(workspace, identifier)
    items = annotator.upcoming("random", 3)
    annotator.answer("random", items, wsui.demo().truth[items])
    app = open_page("labels", method="amcl-cc")
    app.sidebar.select_slider(key="confidence").set_value(0.9)
    app.toggle(key="risk_confidence").set_value(True)
    app.radio(key="basis").set_value("gold")
    filled(app, "Python")
    monkeypatch.chdir(tmp_path)
    exec(app.code[0].value, names := {})
    assert names["result"].settings == {"risk_confidence": 0.9}
    assert len(names["data"].gold_items) == 53
    assert figures(app)["Certified error"] == f"{names['result'].bound.certified:.1%}"
    assert figures(app)["Estimated accuracy"] == f"{names['scored'].accuracy:.1%}"
    assert len(pd.read_csv("labels.csv")) == len(wsui.demo())
    variable, _, *command = shlex.split(app.code[1].value)
    assert variable == f"WSUI_WORKSPACE={workspace.root}" and main([*command[:-1], "again.csv"]) == 0
    assert Path("again.csv").read_bytes() == Path("labels.csv").read_bytes()
    assert Path("again.record.json").read_bytes() == Path("labels.record.json").read_bytes()


def test_the_verdict_calls_a_small_lead_noise():
    standing = ["best", "within the noise", "behind"]
    rows = pd.DataFrame({"accuracy": [0.9, 0.89, 0.5], "standing": standing}, ["auto", "mv", "constant"])
    assert "its lead over **Majority vote** is within the noise" in verdict(rows)
    assert "ahead of every other model by more than noise" in verdict(rows.drop("mv"))
