"""Whole jobs as a new user does them, from files on disk to the numbers of a script and of the command line."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

import wsui
from tests.pages.test_labels import figures, filled, words
from tests.support import shared
from wsui.cli import main
from wsui.data.gold_table import gold_table
from wsui.io.writing import table_bytes
from wsui.ui.annotate.refits import shared_refitter
from wsui.workspace.annotator import Annotator


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception, app.exception


def kept(open_page, workspace, path):
    """Load a path on the Data page and keep it. Gives the page's words before the keeping, and the dataset's id."""
    app = open_page("data")
    app.text_input(key="data-path").set_value(str(path)).run()
    said = words(app)
    click(app, "Keep this dataset")
    return said, workspace.datasets()[-1].id


def answer(annotator, queue, count, truth):
    items = annotator.upcoming(queue, count)
    annotator.answer(queue, items, truth[items])


def record_of(*command):
    """Run `wsui label` into again.csv."""
    assert main(["label", *map(str, command), "-o", "again.csv", "--overwrite"]) == 0
    return json.loads(Path("again.record.json").read_text())


def test_rules_with_a_biased_split_are_audited_and_exported(open_page, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_FOLDER", str(folder := shared("data/files/wrench/youtube")))
    _, identifier = kept(open_page, workspace, folder)
    app = open_page("sources")
    assert "harmful] source 4; source 9" in words(app) and "certifies nothing" in app.warning[0].value
    assert app.segmented_control[0].value == "Repeats" and "68% of the votes of **source 3**" in words(app)

    app = open_page("annotate")
    assert "Without it nothing is certified" in words(app.main.radio[0].set_value("audit").run())
    next(field for field in app.number_input if field.label == "Items to audit").set_value(100)
    click(app, "Start the audit")
    annotator = Annotator(workspace, identifier)
    answer(annotator, "audit", 100, annotator.data.truth)
    click(app.run(), "Close the audit")

    app = filled(open_page("labels"), "Python")
    monkeypatch.chdir(tmp_path)
    exec(app.code[0].value, script := {})
    record = record_of(*shlex.split(app.code[1].value)[3:-2])
    assert Path("again.csv").read_bytes() == Path("labels.csv").read_bytes()
    assert record["certified_error"] == script["result"].bound.certified < 0.5
    frozen = record_of("workspace:youtube", "--audit", 1)["certified_error"]
    shown = [each.value for each in app.metric if each.label == "Certified error"]
    assert shown == [f"{frozen:.1%}", f"{record['certified_error']:.1%}"]
    assert "Audit 1 of Auto found" in app.markdown[0].value and f"at most {frozen:.1%}" in app.markdown[0].value


def test_a_crowd_without_gold_gets_fifty_labels(open_page, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_FOLDER", str(folder := shared("data/files/crowd/dog")))
    said, identifier = kept(open_page, workspace, folder / "answer.csv")
    assert "807 items, 109 sources, 4 classes and no gold" in said
    annotator = Annotator(workspace, identifier)
    truth = pd.read_csv(folder / "truth.csv", index_col=0).iloc[:, 0].rename(str)[annotator.data.ids]
    answer(annotator, "random", 50, np.array(truth))

    app = open_page("annotate")
    app.main.radio[0].set_value("random").run()
    shared_refitter(str(workspace.root), identifier, "random", 0.95).refresh(120)
    assert "Is more gold worth it?** More gold" in words(app.run()) and "in an audit" in words(app)

    monkeypatch.chdir(tmp_path)
    (gold := Path("gold.csv")).write_bytes(table_bytes(gold_table(annotator.data), "csv"))
    certified = record_of(folder / "answer.csv", "--gold", gold)["certified_error"]
    assert certified == wsui.fit(annotator.data).bound.certified < 1
    assert f"{certified:.1%}" in figures(app)["Certified error"]
