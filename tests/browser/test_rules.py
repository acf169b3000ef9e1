"""The journey from a table of bare texts to downloaded labels, and the item browser under a confusion matrix."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import wsui
from tests.browser.test_annotate import press
from tests.browser.test_sources import click
from tests.live import settle


def go_to(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    settle(page)


def choose(page, box, option):
    """Typing opens the list again, where scrolling to the box has closed it."""
    box.scroll_into_view_if_needed()
    settle(page)
    box.click()
    box.press_sequentially(option, delay=30)
    page.get_by_role("option", name=option, exact=True).click()


def test_from_raw_texts_through_a_rule_zero_shot_and_30_answers_to_labels(server, page, workspace, tmp_path):
    demo = wsui.demo("sentences")
    items = np.flatnonzero(demo.truth >= 3)[:240]
    truth = pd.Series(np.array(demo.classes)[demo.truth[items]], [f"s{item}" for item in items])
    pd.DataFrame({"id": truth.index, "text": demo.texts[items]}).to_csv(tmp_path / "raw.csv", index=False)
    try:
        wsui.embed(demo.take(items), "minilm")
    except wsui.InputError as refusal:
        pytest.skip(str(refusal))

    page.goto(server.url)
    settle(page)
    page.locator("input[type=file]").first.set_input_files(tmp_path / "raw.csv")
    page.get_by_placeholder("Their names").fill("signal processing, statistics")
    page.keyboard.press("Enter")
    page.get_by_label("Description of statistics").fill("probability distributions and tests")
    page.keyboard.press("Enter")
    settle(page)
    assert not page.get_by_test_id("stAlertContentError").count()
    page.get_by_role("button", name="Keep this dataset").click()
    page.get_by_role("link", name="get votes from rules").click()

    page.get_by_label("Value 1").press_sequentially("FILTER*", delay=50)
    matches = int(pd.Series(demo.texts[items]).str.contains(r"\bfilter", case=False).sum())
    page.get_by_text(f"It matches {matches} items").wait_for()
    expect(page.locator(".wsui-item mark").first).to_contain_text("ilter")
    choose(page, page.get_by_role("combobox", name="Class").first, "signal processing")
    page.get_by_role("button", name="Add the rule").click()
    page.get_by_text("1 source votes on").wait_for()
    settle(page)
    page.get_by_role("tab", name="Zero-shot").click()
    page.get_by_role("button", name="Add the zero-shot source").click()
    page.get_by_text("2 sources vote on every item").wait_for(timeout=240_000)

    go_to(page, "Annotate")
    page.get_by_text("Choose the items another way").click()
    page.get_by_role("radiogroup").get_by_text("Random", exact=True).click()
    page.locator(".card").first.wait_for()
    settle(page)
    for _ in range(30):
        shown = page.locator(".card").first.get_attribute("data-id")
        press(page, "2" if truth[shown] == "statistics" else "1")
    go_to(page, "Labels")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    labels = pd.read_csv(download.value.path()).set_index("id")
    assert labels["from"].str.startswith("gold").sum() == 30
    assert (labels["label"] == truth).mean() > 0.75
    kept = workspace.load(workspace.datasets()[-1].id)
    assert kept.class_descriptions["statistics"] == "probability distributions and tests"
    assert wsui.fit(kept).bound.reason.startswith("Based on 30 random gold labels")


def test_a_cell_of_the_confusion_matrix_opens_its_items_whose_gold_can_be_set(server, page, workspace):
    identifier = workspace.add(data := wsui.demo())
    scored = wsui.estimate(wsui.fit(data, "mv"))
    cell = scored.items[(scored.truth == 0) & (scored.labels == 1)]
    page.goto(f"{server.url}/labels?data={identifier}&method=mv")
    page.get_by_role("tab", name="Mistakes").click()
    page.get_by_text(f"{(~scored.right).sum()} items", exact=True).wait_for()
    settle(page)
    click(page, page.locator('[class*="st-key-confusion"] .point').nth(1))
    page.get_by_text(f"{len(cell)} items", exact=True).wait_for()
    page.get_by_placeholder("Search the items").fill(data.ids[cell[0]])
    page.get_by_text(f"1 of {len(cell)} items").wait_for()
    settle(page)
    choose(page, page.get_by_role("combobox", name=f"Gold of item {cell[0] + 1}"), "even")
    page.get_by_text("now has the gold even").wait_for()
    assert workspace.load(identifier).gold[cell[0]] == 0
    page.get_by_text("Truly even, labeled odd").wait_for()
