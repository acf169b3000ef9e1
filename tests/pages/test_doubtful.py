"""The Labels page's doubtful labels, and its warning where Auto overrules the vote."""

import pandas as pd

import wsui
from tests.methods.test_auto import sources_around, two_classes
from tests.methods.test_noisy_labels import noisy
from tests.pages.test_journeys import click
from tests.pages.test_labels import filled, words
from wsui.data.dataset import Dataset

TAB = "Doubtful labels"


def test_the_tab_lists_the_table_of_python_under_its_estimate(open_page):
    data, _ = noisy(items=300)
    app = filled(open_page("labels", data), TAB)
    issues, wrong = wsui.label_issues(data), wsui.label_issues(data, 0)["p_wrong"].sum()
    assert f"**{wrong:.0f} of the 300 given labels** are wrong" in words(app)
    assert app.dataframe[0].value["id"].tolist() == issues["id"].tolist()
    assert len(app.get("plotly_chart")) == 1


def test_a_file_with_a_noisy_column_is_asked_about_and_opens_on_its_corrections(open_page, workspace, tmp_path):
    data, given = noisy(items=300)
    pd.DataFrame(data.features).add_prefix("x").assign(label=given).to_csv(tmp_path / "noisy.csv", index=False)
    app = open_page("data")
    app.text_input(key="data-path").set_value(str(tmp_path / "noisy.csv")).run()
    assert next(button for button in app.button if button.label == "Keep this dataset").disabled
    assert not [link for link in app.get("page_link") if "Next" in link.proto.label]
    click(app.radio[0].set_value("Some may be wrong").run(), "Keep this dataset")

    assert "of the 300 given labels** are wrong" in words(open_page("labels"))
    corrected = wsui.fit(workspace.load(workspace.datasets()[-1].id)).labels
    assert (corrected != data.truth).sum() < (given != data.truth).sum() / 2


def test_a_column_that_was_loaded_as_gold_is_checked_too(open_page):
    data, given = noisy(items=300)
    app = filled(open_page("labels", Dataset.from_arrays(None, given, features=data.features)), TAB)
    assert set(app.dataframe[0].value["Given by"]) == {"gold"} and app.session_state["doubtful-order"] == "Gold"


def test_a_lone_source_without_content_is_not_said_to_be_checked(open_page):
    app = filled(open_page("labels", Dataset.from_arrays(two_classes(100)[:, None])), TAB)
    assert "Nothing here can check" in words(app) and "estimated" not in words(app)


def test_a_wide_difference_from_the_vote_leads_to_its_items_in_random_order(open_page):
    votes = sources_around(two_classes(600), [0.95, 0.9, 0.55, 0.55, 0.55, 0.55, 0.55])
    app = filled(open_page("labels", Dataset.from_arrays(votes)), "Weights")
    assert "overrule the majority vote" in app.warning[0].value
    next(button for button in app.button if button.label == "Check them").click().run()
    assert (app.session_state["view"], app.session_state["doubtful-order"]) == (TAB, "In random order")
