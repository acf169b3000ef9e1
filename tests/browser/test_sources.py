from playwright.sync_api import expect

import wsui
from tests.live import settle
from wsui.analysis.behind import pair_items
from wsui.analysis.pairs import cluster_order
from wsui.analysis.sources import source_confusion


def click(page, point):
    """Plotly takes clicks through a layer above its points, and only once it has seen the mouse arrive."""
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.locator(".hovertext").first.wait_for()
    page.mouse.down()
    page.mouse.up()


def test_clicks_on_a_source_and_on_cells_show_their_items(workspace, server, page):
    data = wsui.demo()
    page.goto(f"{server.url}/sources?data={workspace.add(data)}")
    settle(page)
    plots, dialog = page.locator(".js-plotly-plot"), page.get_by_role("dialog")
    best = wsui.source_report(data)["accuracy"].idxmax()
    click(page, plots.nth(0).locator(".point").first)
    dialog.locator(".wsui-item img").first.wait_for()
    assert best in dialog.inner_text()
    settle(page)
    click(page, dialog.locator(".point").first)
    expect(dialog).to_contain_text(f"{source_confusion(data, best)[0, 0]} items", timeout=60_000)
    page.keyboard.press("Escape")
    settle(page)

    first, second = (data.sources[source] for source in cluster_order(data)[:2])
    click(page, plots.nth(1).locator(".point").nth(1))
    expect(dialog).to_contain_text(f"{len(pair_items(data, first, second)['disagree']):,} items", timeout=60_000)
    page.keyboard.press("Escape")
    settle(page)

    grid = page.get_by_test_id("stDataFrame")
    for _ in range(2):
        grid.hover(position={"x": 210, "y": 50})
        page.wait_for_timeout(500)
        grid.click(position={"x": 210, "y": 50})
        expect(dialog).to_contain_text(best, timeout=60_000)
        page.keyboard.press("Escape")
        settle(page)
        expect(dialog).to_have_count(0)
