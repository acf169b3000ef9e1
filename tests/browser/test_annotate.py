import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import wsui
from tests.live import free_port, serve, settle
from tests.support import planted
from wsui.data.provenance import Origin
from wsui.experiments.target.drawing import is_finished


def press(page, *keys):
    """Press keys, wait for the server's answer, and give the id of the item that was on screen."""
    keyboard = page.locator(".keyboard")
    shown, serial = page.locator(".card").first.get_attribute("data-id"), int(keyboard.get_attribute("data-serial"))
    for key in keys:
        page.keyboard.press(key)
    expect(keyboard).to_have_attribute("data-serial", str(serial + 1), timeout=60_000)
    return shown


def visit(page, server, identifier, queue=None):
    page.goto(f"{server.url}/annotate?data={identifier}")
    if queue:
        page.get_by_text("Choose the items another way").click()
        page.get_by_role("radiogroup").get_by_text(queue, exact=True).click()
    page.locator(".card").first.wait_for()
    settle(page)


def test_a_whole_run_to_done_across_a_restart(workspace, page):
    data, port = planted(items=300, accuracy=(0.9, 0.95), gold=0), free_port()
    identifier = workspace.add(data)

    def key():
        return str(data.truth[int(page.locator(".card").get_attribute("data-id"))] + 1)

    with serve(workspace.root, port=port) as server:
        page.goto(f"{server.url}/annotate?data={identifier}")
        page.get_by_role("spinbutton").first.fill("15")
        page.keyboard.press("Enter")
        expect(page.get_by_text("To get at most 15% of all the labels wrong")).to_be_visible(timeout=60_000)
        page.get_by_role("button", name="Start labeling").click()
        page.locator(".card").wait_for()
        settle(page)
        first = press(page, key())
        page.mouse.click(1200, 850)
        press(page, "ArrowLeft")
        assert press(page, key()) == first
    with serve(workspace.root, port=port):
        for count in range(3, 300):
            page.keyboard.press(key())
            page.get_by_text(re.compile(rf"\b{count - 1} labeled")).wait_for()
            now = workspace.load(identifier)
            assert len(now.gold_items) == count - 1
            if is_finished(now):
                break
            expect(page.locator(".keyboard.waiting")).to_have_count(0, timeout=60_000)
        expect(page.get_by_text("Done. With 95% confidence")).to_be_visible(timeout=60_000)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download labels").click()
        table = pd.read_csv(download.value.path())
    assert table["accepted"].all() and (table["label"] != np.array(data.classes)[data.truth]).mean() <= 0.15
    assert (now.gold == data.truth)[now.gold_items].all()


def test_keys_undo_reload_second_tab_grid_and_class_search(workspace, server, page):
    identifier = workspace.add(wsui.demo("shifted-domains").reveal(0))

    def label_of(name):
        data = workspace.load(identifier)
        label = data.gold[data.ids.get_loc(name)]
        return data.classes[label] if label >= 0 else None

    visit(page, server, identifier, "Random")
    assert "Votes" not in page.locator(".card").inner_text()
    first = press(page, "7")
    assert label_of(first) == "7"
    press(page, "ArrowLeft")
    assert label_of(first) is None and press(page, "8") == first and label_of(first) == "8"
    skipped, negated = press(page, " "), press(page, "-", "5")
    data = workspace.load(identifier)
    assert data.ids[data.annotation.draws].tolist() == [first, skipped, negated]
    assert data.complementary[data.ids.get_loc(negated), 0] and not len(data.annotation.superseded)
    expect(page.get_by_text("2 items skipped")).to_be_visible(timeout=60_000)

    expect(page.get_by_test_id("stSidebar")).to_contain_text("1 gold label", timeout=60_000)
    assert page.locator(".undo").is_enabled()

    waiting = page.locator(".card").get_attribute("data-id")
    visit(page, server, identifier)
    other = page.context.new_page()
    visit(other, server, identifier)
    assert press(other, "9") == waiting == press(page, "9")
    other.close()
    assert len(workspace.load(identifier).gold_items) == 2

    page.get_by_text("Grid", exact=True).click()
    expect(page.locator(".card")).to_have_count(24, timeout=60_000)
    tiles = page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.id)")
    page.locator(".card").nth(2).click()
    page.locator(".card").nth(4).click(modifiers=["Shift"])
    press(page, "6")
    press(page, "5")
    assert [label_of(name) for name in tiles[:6]] == ["5", None, "6", "6", "6", None]

    page.get_by_role("tab", name="Review").click()
    page.get_by_role("button", name="Remove the gold").wait_for()
    settle(page)
    count = len(workspace.load(identifier).gold_items)
    page.locator(".status").click()
    assert label_of(press(page, "Delete")) is None and len(workspace.load(identifier).gold_items) == count - 1

    texts = [f"<img src=x> **{number}**" for number in range(600)]
    data = wsui.rename_classes(planted(classes=40, sources=3, gold=0, texts=texts), {"class 5": "réseau"})
    visit(page, server, identifier := workspace.add(data), "Random")
    assert page.locator(".text").inner_text().startswith("<img src=x> **")
    page.keyboard.type("ss 3")
    assert label_of(press(page, "ArrowDown", "Enter")) == "class 30"
    page.keyboard.type("rese")
    assert label_of(press(page, "Enter")) == "réseau"
    assert np.count_nonzero(workspace.load(identifier).origin == Origin.RANDOM) == 2
