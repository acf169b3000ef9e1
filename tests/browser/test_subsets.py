import json
from dataclasses import replace

import pandas as pd

import wsui
from tests.live import settle
from tests.support import planted
from wsui.experiments.subsets import assess


def test_tick_go_back_reload_and_download(workspace, server, page):
    data = planted()
    identifier, start = workspace.add(data), ["source 1", "source 2"]
    certified = page.get_by_test_id("stMetricValue").first

    def shows(names):
        settle(page)
        return certified.inner_text() == f"{wsui.bound(data, names).certified:.1%}"

    page.goto(f"{server.url}/subsets?data={identifier}&source=source+1&source=source+2")
    assert shows(start)
    box = page.get_by_test_id("stCheckbox").filter(has_text="source 5").locator("label")
    place = box.bounding_box()
    box.click()
    assert shows([*start, "source 5"]) and box.bounding_box() == place
    page.go_back()
    assert shows(start)
    page.go_forward()
    page.reload()
    assert shows([*start, "source 5"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    expected = assess(data, [*start, "source 5"]).result().to_frame()
    assert pd.read_csv(download.value.path())["label"].tolist() == expected["label"].tolist()
    with page.expect_download() as download:
        page.get_by_role("button", name="Certificate").click()
    assert set(json.loads(download.value.path().read_text())["settings"]["sources"]) == {*start, "source 5"}

    workspace.add(replace(planted(sources=3, seed=1), name="other"))
    page.reload()
    settle(page)
    page.get_by_test_id("stSidebar").get_by_role("combobox").click()
    page.get_by_role("option", name="other").click()
    page.get_by_text("of 3 ticked").wait_for()
    settle(page)
    page.go_back()
    page.get_by_text("3 of 7 ticked").wait_for()
    assert shows([*start, "source 5"])
