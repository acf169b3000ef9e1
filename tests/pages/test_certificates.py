"""On the Labels and Annotate pages a certificate is true or absent, however the gold came about."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import wsui
from tests.pages.test_annotate import button, metric, press, rerun, screen_of
from tests.pages.test_labels import filled, words
from tests.support import planted

IMPORT = "Import and export"


@pytest.fixture(autouse=True)
def fixed_queue_order(monkeypatch):
    monkeypatch.setattr("wsui.workspace.annotator.orders.new_secret", lambda: 0)


@pytest.fixture
def downloads(monkeypatch):
    """By the end of its file's name, what a click on each download button gives."""
    offered, draw = {}, st.download_button

    def note(label, data, name, *more, **options):
        offered[name] = data
        return draw(label, data, name, *more, **options)

    monkeypatch.setattr(st, "download_button", note)
    return lambda ending: next(make() for name, make in reversed(offered.items()) if name.endswith(ending))


def weak(items=600, gold=None, **options):
    """Three weak sources with no hidden truth, and that truth."""
    data = planted(items, 3, gold=0, accuracy=(0.65, 0.75))
    gold = np.where(np.isin(np.arange(items), [] if gold is None else gold(data.truth)), data.truth, -1)
    return wsui.Dataset.from_arrays(data.votes.dense(), gold, classes=data.classes, **options), data.truth


def memorised(data, truth):
    """The votes of a model that is right on the gold, and on 55% of the other items."""
    right = (data.gold >= 0) | (np.random.default_rng(1).random(len(data)) < 0.55)
    return np.where(right, truth, 1 - truth)[:, None]


def label(app, truth, count):
    for _ in range(count):
        press(app, "answer", int(truth[screen_of(app).shown[0]]))


def headline(app):
    return next(text.value for text in app.markdown if text.value.startswith("#####"))


def promised(app):
    return float(re.search(r"at most ([\d.]+)% are wrong", headline(app))[1]) / 100


def error_of(content, truth):
    rows = pd.read_csv(io.BytesIO(content))
    wrong = rows["label"] != [f"class {number}" for number in truth]
    return wrong[~rows["from"].str.startswith("gold")].mean()


def test_the_best_certified_labels_stand_beside_the_most_accurate(open_page, downloads):
    data = planted(600, 7, gold=100, accuracy=(0.6, 0.8), seed=1)
    app = filled(open_page("labels", data))
    board = wsui.leaderboard(data)
    assert board["certified"].idxmin() == "auto-certified"
    assert "**Most accurate:** Auto" in words(app)
    assert "**Best certified:** Auto (certified)" in words(app) and "Based on 100 random gold labels." in words(app)
    shown = [each.value for each in app.metric if each.label == "Certified error"]
    for method, name, value in zip(("auto", "auto-certified"), ("labels", "certified-labels"), shown, strict=True):
        result = wsui.fit(data, method)
        assert value == f"{result.bound.certified:.1%}"
        assert json.loads(downloads(f"-{method}-{name}.record.json"))["method"] == method
        assert pd.read_csv(io.BytesIO(downloads(f"-{method}-{name}.csv")))["label"].equals(result.to_frame()["label"])


def test_a_certificate_no_better_than_guessing_gives_way_to_the_estimate_and_an_audit(open_page):
    data = planted(600, 5, gold=6)
    assert 0.5 <= wsui.fit(data).bound.certified < 1
    app = filled(open_page("labels", data))
    assert re.search(r"about [\d.]+% of them right. Their error is not certified yet", headline(app))
    assert "Certified error" not in [each.label for each in app.metric]
    size, target = map(int, re.search(r"An audit of about (\d+) items .* at most (\d+)%", words(app)).groups())
    assert 10 < size < 300 and target < 50


def test_a_source_that_memorised_the_random_queue_is_not_tested_by_it(open_page, workspace, downloads):
    data, truth = weak()
    app = open_page("annotate", data).main.radio[0].set_value("random").run()
    label(app, truth, 150)
    identifier = app.session_state["open_dataset"]
    data = workspace.load(identifier)
    before = (wsui.fit(data).labels != truth)[data.gold < 0].mean()
    model = wsui.Dataset.from_arrays(memorised(data, truth), sources=["model"], classes=data.classes)
    workspace.replace(identifier, wsui.add_sources(data, model))
    app = filled(open_page("labels"))
    error = error_of(downloads("-auto-labels.csv"), truth)
    assert error <= min(promised(app), before + 0.005)
    assert "of them right" not in headline(app) and "older than 'model'" in words(app)


@pytest.mark.parametrize("random_gold", [None, True])
@pytest.mark.parametrize("chosen", ["the first rows of a sorted file", "known spam"])
def test_gold_of_one_class_certifies_nothing(open_page, downloads, chosen, random_gold):
    data, truth = weak()
    order = np.argsort(truth) if "sorted" in chosen else np.arange(len(truth))
    known = np.arange(100) if "sorted" in chosen else np.flatnonzero(truth == 1)[:60]
    gold = np.where(np.isin(np.arange(len(truth)), known), truth[order], -1)
    data = wsui.Dataset.from_arrays(data.votes.dense()[order], gold, classes=data.classes, random_gold=random_gold)
    app = filled(open_page("labels", data))
    assert headline(app).endswith(f"Auto labels {600 - len(known)} items. Their error is not certified yet.")
    assert "Certified error" not in [each.label for each in app.metric] + list(app.dataframe[0].value.columns)
    assert ("is no random sample" if random_gold else "say so on the Data page") in words(app)
    assert json.loads(downloads("-auto-labels.record.json"))["certified_error"] == 1


def test_an_audit_that_refutes_a_certificate_leads_the_page_and_the_record(open_page, downloads):
    data, truth = weak(1500, lambda truth: np.random.default_rng(0).permutation(1500)[:200])
    votes = np.c_[data.votes.dense(), memorised(data, truth)]
    data = wsui.Dataset.from_arrays(votes, data.gold, classes=data.classes, random_gold=True)
    assert promised(filled(open_page("labels", data), "Python")) < 0.2

    app = open_page("annotate")
    app.main.radio[0].set_value("audit").run()
    app.number_input[-1].set_value(119)
    button(app, "Start the audit").click().run()
    label(app, truth, 119)
    audit = screen_of(app).annotator.audit
    errors = int((audit.labels != truth)[audit.draws].sum())
    screen_of(app).annotator.close_audit()

    app = filled(open_page("labels"), "Python")
    assert f"Audit 1 of Auto found {errors} of 119 labels wrong" in headline(app)
    assert "withdrawn" in app.warning[0].value
    for name in ("-auto-audited-labels", "-auto-labels"):
        record = json.loads(downloads(f"{name}.record.json"))
        assert record["audit"] == {"number": 1, "size": 119, "errors": errors, "finished": True}
        assert record["certified_error"] >= error_of(downloads(f"{name}.csv"), truth) > 0.2
        assert "withdrawn" in record["withdrawn"]


def test_the_latest_finished_audit_leads_beside_the_lowest_certificate(open_page, workspace):
    annotator = wsui.Annotator(workspace, workspace.add(data := planted(800, 7, gold=0)))
    for planned, answered in ((150, 150), (40, 40), (90, 5)):
        annotator.start_audit(wsui.fit(annotator.data, "mv"), planned)
        annotator.answer("audit", items := annotator.upcoming("audit", answered), data.truth[items])
    app = filled(open_page("labels"), "Python")
    assert re.search(r"Audit 2 of Majority vote found \d+ of 40 labels wrong. With 95%", headline(app))
    assert app.metric[0].label == "Wrong in the audit" and app.metric[0].delta.endswith("of 150")


def test_where_every_item_has_gold_nothing_was_checked(open_page):
    app = filled(open_page("labels", weak(60, lambda truth: np.arange(60), random_gold=True)[0]))
    assert "nothing was checked" in headline(app) and not app.metric
    assert "treat them as a source" in app.main.get("page_link")[0].proto.label
    assert not {"Certified error", "Plug-in"} & set(app.dataframe[0].value.columns)


def import_file(app, name, content):
    rerun(app, IMPORT).file_uploader[0].set_value((name, content, "application/octet-stream"))
    button(rerun(app, IMPORT), "Import").click()
    return rerun(app, IMPORT)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_the_downloaded_labels_add_no_gold_when_read_in(open_page, workspace, downloads, kind):
    app = open_page("labels", data := replace(planted(200, 4, gold=40), truth=None))
    app.main.segmented_control[0].set_value(kind).run()
    app = import_file(open_page("annotate"), f"labels.{kind}", downloads(f"-auto-labels.{kind}"))
    assert "Left out 160 labels that a model gave" in app.warning[0].value
    assert np.array_equal(workspace.load(app.session_state["open_dataset"]).gold, data.gold)


def test_an_import_is_undone_on_a_later_visit(open_page, workspace):
    data = planted(200, 4, gold=40)
    content = f"id,label\n{data.ids[data.gold < 0][0]},class 1\n{data.ids[data.gold == 0][0]},class 1\n".encode()
    app = rerun(open_page("annotate", data), IMPORT)
    app.checkbox[0].check()
    identifier = import_file(app, "extra.csv", content).session_state["open_dataset"]
    assert np.count_nonzero(workspace.load(identifier).gold != data.gold) == 2
    app = rerun(open_page("annotate"), IMPORT)
    assert "2 labels from extra.csv" in [text.value for text in app.text]
    button(app, "Undo this import").click()
    assert "Undo this import" not in [each.label for each in rerun(app, IMPORT).button]
    assert np.array_equal(workspace.load(identifier).gold, data.gold)


def test_a_gold_label_is_removed_and_brought_back(open_page):
    app = rerun(open_page("annotate", data := planted(200, 4, gold=40)), "Review")
    (item,) = screen_of(app).shown
    press(app, "remove")
    assert screen_of(app).annotator.data.gold[item] == -1 and metric(rerun(app, "Review"), "Gold") == "39"
    press(app, "undo")
    assert np.array_equal(screen_of(app).annotator.data.gold, data.gold)
