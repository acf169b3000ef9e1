"""The Data page on a kept dataset: the question about the gold, and changes to the sources."""

import numpy as np
import pytest

import wsui
from tests.certificates.test_ways_of_working import imported
from tests.pages.test_data import click, ran, said, widget
from tests.support import planted

HOW, WHICH = (
    "How were the items with gold chosen?",
    "Which sources were written, trained or picked with the help of this gold?",
)
TASK = planted()


def on_tab(app, name):
    app.session_state["data-tab"] = name
    return ran(app)


def submit(app, tab, label):
    app.session_state["data-tab"] = tab
    return on_tab(click(app, label), tab)


def stored(app, workspace):
    return workspace.load(app.session_state["open_dataset"])


def test_the_question_about_the_gold_is_asked_once_and_its_answer_can_be_changed(open_page, workspace):
    app, tab = open_page("data", imported(TASK, TASK.gold_items)), "How the gold was chosen"
    assert "One question about the gold" in said(app) and wsui.fit(stored(app, workspace)).bound.certified == 1
    assert "Choose how" in said(click(app, "Save the answer"))
    widget(app, "radio", HOW).set_value(True)
    widget(app, "multiselect", WHICH).select("source 0")
    assert "One question" not in said(click(app, "Save the answer"))
    data = stored(app, workspace)
    assert wsui.fit(data).bound.certified < 1 and data.seen_gold.tolist() == [100] + [0] * 6
    widget(on_tab(app, tab), "radio", HOW).set_value(False)
    submit(app, tab, "Save the answer")
    assert wsui.fit(stored(app, workspace)).bound.certified == 1 and "One question" not in said(app)


def test_gold_that_wsui_drew_raises_no_question(open_page):
    assert "One question" not in said(open_page("data", TASK))


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        (np.argsort(TASK.truth, kind="stable")[:100], "all of it is of the class"),
        (np.argsort(TASK.truth)[:330], "votes"),
    ],
)
def test_an_answer_that_is_plainly_false_gives_no_certificate(open_page, workspace, items, cause):
    app = open_page("data", imported(TASK, items))
    widget(app, "radio", HOW).set_value(True)
    assert "no random sample" in said(click(app, "Save the answer")) and cause in said(app)
    assert wsui.fit(stored(app, workspace)).bound.certified == 1


def test_a_full_column_of_labels_becomes_a_source(open_page, workspace):
    app = open_page("data", wsui.Dataset.from_arrays(TASK.votes.dense(), TASK.truth))
    assert "nothing is left to label or to check" in said(app)
    data = stored(click(app, "They may be wrong: treat them as a source"), workspace)
    assert not len(data.gold_items) and np.array_equal(data.votes.dense()[:, -1], TASK.truth)


def test_loaded_gold_becomes_a_source_and_the_answers_by_hand_stay(open_page, workspace):
    app, tab = open_page("data", imported(TASK, TASK.gold_items, random_gold=False)), "How the gold was chosen"
    annotator = wsui.Annotator(workspace, app.session_state["open_dataset"])
    annotator.answer("random", items := annotator.upcoming("random", 5), 0)
    submit(on_tab(app, tab), tab, "Treat the imported gold as a source")
    assert set(annotator.data.gold_items) == set(items) and annotator.data.votes.cast[-1] == 100


def test_a_refused_rename_keeps_its_source_for_the_next_try(open_page, workspace):
    app, tab = open_page("data", TASK), "Change the sources"
    widget(on_tab(app, tab), "selectbox", "Rename a source").set_value("source 3")
    widget(app, "text_input", "To").input("source 1")
    app.session_state["data-tab"] = tab
    assert "must differ" in said(click(app, "Rename source"))
    widget(on_tab(app, tab), "text_input", "To").input("best")
    data = stored(submit(app, tab, "Rename source"), workspace)
    assert data.sources[3] == "best" and data.source_ids == TASK.sources


def test_leaving_out_is_a_switch_on_the_dataset_itself(open_page, workspace):
    app, tab = open_page("data", TASK), "Change the sources"
    (entry,) = workspace.datasets()
    workspace.records(entry.id, "subsets").save("mine", {"sources": ["source 0"]})
    widget(on_tab(app, tab), "multiselect", "Sources left out").select("source 2")
    assert stored(submit(app, tab, "Apply"), workspace).left_out == ("source 2",)
    assert [found.id for found in workspace.datasets()] == [entry.id] and workspace.records(entry.id, "subsets").all()
    widget(app, "multiselect", "Sources left out").unselect("source 2")
    data = stored(submit(app, tab, "Apply"), workspace)
    assert data.sources == TASK.sources and np.array_equal(data.votes.dense(), TASK.votes.dense())
