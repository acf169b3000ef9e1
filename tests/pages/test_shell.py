import pytest

from tests.support import ROOT, planted
from wsui.data.dataset import Dataset
from wsui.data.demos import demo
from wsui.ui.navigation import STEPS, next_page


@pytest.mark.parametrize("name", STEPS)
def test_every_page_opens_on_a_fresh_install(open_page, name):
    app = open_page(name)
    assert app.title[0].value == name.title()
    assert app.sidebar.selectbox[0].options == [demo().name]
    assert not app.error
    assert not [metric for metric in app.metric if metric.value in ("no value", "no data", "")]
    *_, step, manual = (link.proto for link in app.get("page_link"))
    assert step.label.startswith("**Next:**")
    assert manual.query_string == f"topic=pages%2F{name}" and (ROOT / "docs" / "pages" / f"{name}.md").exists()


@pytest.mark.parametrize(
    ("data", "path"),
    [
        (demo(), "sources subsets labels annotate train apply budgets figures"),
        (demo("sentences"), "rules sources labels annotate train apply budgets figures"),
        (demo().reveal(0), "sources labels annotate train apply budgets figures"),
        (demo("noisy"), "labels annotate train apply budgets figures"),
        (demo("bags"), "train apply budgets figures"),
        (Dataset.from_arrays(None, texts=["a", "b"], classes=["x", "y"]), "rules annotate train apply budgets figures"),
    ],
)
def test_the_next_steps_pass_over_pages_with_nothing_to_do(data, path):
    steps = ["data", *path.split(), "data"]
    assert [next_page(name, data) for name in steps[:-1]] == steps[1:]


def test_the_first_screen_says_what_wsui_does_and_shows_items_and_three_ways_in(open_page):
    app = open_page("data")
    said = " ".join(part.value for part in app.markdown)
    assert all(words in said for words in ("wsui labels all your items", "Raw items", "**Votes**", "Weak labels"))
    assert sum("<img" in part.proto.body for part in app.get("html")) == 5
    assert "bags has 1,397 items" in " ".join(part.value for part in app.button(key="demo-bags").click().run().markdown)


def test_the_manual_shows_its_own_files_only_and_keeps_its_links_inside(open_page):
    text = open_page("manual", topic="pages/annotate").markdown[0].value
    assert text.startswith("# Annotate") and "](?topic=guarantees" in text and ".md" not in text
    assert open_page("manual", topic="../README").markdown[0].value.startswith("# Manual")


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
