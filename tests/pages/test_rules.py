import numpy as np
import pandas as pd
import pytest

import wsui
from tests.support import planted
from wsui import Dataset, Rule

TEXTS = ["Win CASH now", "cash <b>prize</b>", "see you soon", "cashew nuts for you", "free cash for you", "thank you"]


def comments(**more):
    columns = pd.DataFrame({"likes": [0, 1, 50, 7, 2, 9] * 4})
    return Dataset.from_arrays(None, classes=["ham", "spam"], texts=TEXTS * 4, columns=columns, **more)


def words(app):
    assert not app.exception, app.exception
    return " ".join(one.value for kind in (app.markdown, app.caption, app.info, app.error) for one in kind)


def cards(app):
    return [one.proto.body for one in app.get("html") if 'class="wsui-item' in one.proto.body]


def labeled(widgets, label, place=0):
    return [widget for widget in widgets if widget.label == label][place]


def keyed(widgets, ending, place=0):
    return [widget for widget in widgets if (widget.key or "").endswith(ending)][place]


def stored(workspace):
    return workspace.load(workspace.datasets()[-1].id)


def test_a_rule_is_previewed_added_edited_switched_off_and_deleted(open_page, workspace):
    app = open_page("rules", comments(gold=[1, 1, 0, 0, 0, 0] + [-1] * 18))
    assert "No item has a vote yet" in words(app)
    labeled(app.text_input, "Value 1").input("cash").run()
    assert "**It matches 12 items** (50.0%). Choose their class." in words(app)
    assert "Win <mark>CASH</mark> now" in cards(app)[0] and "&lt;b&gt;" in cards(app)[1]
    labeled(app.selectbox, "Class").select("spam").run()
    assert "right on **2 of 3** with gold" in words(app) and "give 12 items their first vote" in words(app)
    labeled(app.button, "Add the rule").click().run()
    assert "1 source votes on 50.0% of the items; 12 have no vote" in words(app)

    keyed(app.button, "-edit").click().run()
    labeled(app.button, "Add a condition").click().run()
    labeled(app.selectbox, "Column", 1).select("likes").run()
    labeled(app.selectbox, "Test", 1).select("<").run()
    labeled(app.text_input, "Value 2").input("2").run()
    assert "**It matches 8 items** (33.3%), against 12 before" in words(app)
    labeled(app.button, "Save the rule").click().run()
    assert stored(workspace).sources == ("cash",) and stored(workspace).votes.cast.tolist() == [8]

    app.toggle[0].set_value(False).run()
    assert stored(workspace).left_out == ("cash",)
    labeled(app.button, "Delete").click().run()
    assert not stored(workspace).all_sources and not app.toggle and not app.exception


def test_a_rule_from_python_is_unchanged_by_opening_and_saving_it(open_page, workspace):
    where = [[("likes", "not <", 7), ("text", "not contains", ["a, b", 'say "x"'])], [("id", "in", [0, 1])]]
    data = wsui.add_sources(comments(), [Rule("*odd* name", "ham", regex="you|c", where=where)])
    app = open_page("rules", data)
    keyed(app.button, "-edit").click().run()
    labeled(app.button, "Save the rule").click().run()
    assert not app.exception
    assert stored(workspace).fingerprint == data.fingerprint
    assert stored(workspace).all_sources[0].definition["values"]["where"][0][2][2] == ["a, b", 'say "x"']


def test_a_bad_pattern_is_explained_and_cannot_be_added(open_page):
    app = open_page("rules", comments())
    labeled(app.selectbox, "Test").select("matches").run()
    labeled(app.text_input, "Value 1").input("(cash").run()
    assert "is not valid: missing )" in words(app) and labeled(app.button, "Add the rule").disabled


def test_a_suggestion_is_added_with_a_click(open_page, workspace):
    app = open_page("rules", wsui.demo("sentences"))
    app.session_state["rules-tab"] = "Suggestions"
    labeled(app.run().button, "Add").click().run()
    data = stored(workspace)
    items, votes = data.votes.of_source(5)
    assert (data.truth[items] == votes).mean() > 0.6


@pytest.mark.parametrize("data", [comments(), planted(60, gold=5, features=np.arange(60)), wsui.demo()])
def test_an_item_on_another_page_becomes_a_rule_for_those_like_it(open_page, workspace, data):
    app = open_page("rules", data)
    keyed(app.button, "-like").click().run()
    app.main.select_slider[0].set_value(5)
    app.session_state["rules-tab"] = "Items like this one"
    labeled(app.selectbox, "Class").select(data.classes[1]).run()
    app.session_state["rules-tab"] = "Items like this one"
    labeled(app.button, "Add the rule").click().run()
    assert not app.exception and 4 <= stored(workspace).votes.cast[-1] <= 12


def test_the_browser_searches_filters_and_corrects_with_the_votes_seen(open_page, workspace):
    data = comments(gold=[1, 1, 0, 0, 0, 0] + [-1] * 18, random_gold=True)
    app = open_page("rules", wsui.add_sources(data, [Rule("all", "spam", regex="."), Rule("you", "ham", "you")]))
    labeled(app.text_input, "Search").input("CASHE").run()
    assert "4 of 24 items" in words(app) and all("<mark>cashe</mark>w" in card for card in cards(app))
    labeled(app.text_input, "Search").input("").run()
    labeled(app.selectbox, "Only where").select("The sources disagree").run()
    assert "16 of 24 items" in words(app)
    labeled(app.selectbox, "Only where").select(None).run()
    labeled(app.slider, "Confidence").set_range(90, 100).run()
    assert "8 of 24 items" in words(app)

    labeled(app.selectbox, "Gold of item 1").select("ham").run()
    labeled(app.selectbox, "Gold of item 7").select("spam").run()
    now = stored(workspace)
    assert now.gold[[0, 6]].tolist() == [0, 1] and now.origin[6] == 3
    assert now.annotation.superseded.tolist() == [[0, 1]]
    labeled(app.button, "Undo").click().run()
    assert stored(workspace).gold[6] == -1
