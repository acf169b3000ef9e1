import numpy as np
from playwright.sync_api import expect

import wsui
from tests.live import settle
from tests.support import planted
from wsui.data.provenance import Origin


def press(page, *keys):
    """Press keys, wait for the server's answer, and give the id of the item that was on screen."""
    keyboard = page.locator(".keyboard")
    shown, serial = page.locator(".card").first.get_attribute("data-id"), int(keyboard.get_attribute("data-serial"))
    for key in keys:
        page.keyboard.press(key)
    expect(keyboard).to_have_attribute("data-serial", str(serial + 1), timeout=60_000)
    return shown


def visit(page, server, identifier):
    page.goto(f"{server.url}/annotate?data={identifier}")
    page.locator(".card").first.wait_for()
    settle(page)


def test_keys_undo_reload_second_tab_grid_and_class_search(workspace, server, page):
    identifier = workspace.add(wsui.demo("shifted-domains").reveal(0))

    def label_of(name):
        data = workspace.load(identifier)
        label = data.gold[data.ids.get_loc(name)]
        return data.classes[label] if label >= 0 else None

    visit(page, server, identifier)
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
    identifier = workspace.add(planted(classes=40, sources=3, gold=0, texts=texts))
    visit(page, server, identifier)
    assert page.locator(".text").inner_text().startswith("<img src=x> **")
    page.keyboard.type("ss 3")
    assert label_of(press(page, "ArrowDown", "Enter")) == "class 30"
    assert np.count_nonzero(workspace.load(identifier).origin == Origin.RANDOM) == 1
