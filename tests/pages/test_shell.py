import pytest

from tests.support import planted
from wsui.data.demos import demo

PAGES = ["data", "sources", "subsets", "labels", "annotate", "train", "budgets", "figures"]


@pytest.mark.parametrize("name", PAGES)
def test_every_page_opens_on_a_fresh_install(open_page, name):
    app = open_page(name)
    assert app.title[0].value == name.title()
    assert app.sidebar.selectbox[0].options == [demo().name]
    assert not app.error


def test_the_link_names_the_dataset(open_page, workspace):
    first = workspace.add(planted(items=50, gold=10))
    workspace.add(planted(items=60, gold=10))
    app = open_page("figures", data=None)
    assert "60 items" in app.sidebar.caption[0].value
    app.sidebar.selectbox[0].set_value(first).run()
    assert "50 items" in app.sidebar.caption[0].value
    assert app.query_params["data"] == first


def test_a_tab_whose_dataset_was_deleted_saves_into_no_other(open_page, workspace):
    other = workspace.add(planted(gold=20))
    app = open_page("annotate", planted(gold=10))
    app.session_state["annotate-tab"] = "Import and export"
    app.run()
    before = workspace.revision(other)
    workspace.delete(app.session_state["open_dataset"])
    app.session_state["annotate-tab"] = "Import and export"
    next(button for button in app.button if button.label == "Set aside").click().run()
    assert not app.exception
    assert workspace.revision(other) == before
    assert "was deleted" in app.sidebar.warning[0].value
    assert app.run().sidebar.selectbox[0].value is None
    app.sidebar.selectbox[0].set_value(other).run()
    assert "20 gold" in app.sidebar.caption[0].value


def test_the_gold_budget_outlasts_the_tab(open_page):
    app = open_page("figures", planted())
    app.select_slider(key="gold_budget").set_value(25).run()
    assert "25 gold" in app.sidebar.caption[0].value
    assert "25 gold" in open_page("figures").sidebar.caption[0].value


def test_the_stored_gold_comes_back_after_another_budget(open_page, workspace):
    data = planted(gold=37, seed=5)
    app = open_page("figures", data)
    app.select_slider(key="gold_budget").set_value(200).run()
    app.select_slider(key="gold_budget").set_value(37).run()
    assert workspace.load(workspace.datasets()[0].id).fingerprint == data.fingerprint
