"""The journey from a file of votes to downloaded labels."""

import numpy as np
import pandas as pd

import wsui
from tests.live import settle
from tests.support import planted
from wsui.methods.table import LABEL_MODELS


def test_from_upload_to_downloaded_labels(server, page, tmp_path):
    data, names, path = planted(300, 5, coverage=0.8, gold=80), np.array(["ham", "spam", ""]), tmp_path / "mail.csv"
    columns = {"id": [f"{number:04}" for number in range(300)], "gold": names[data.gold]}
    pd.DataFrame(names[data.votes.dense()], columns=list("abcde")).assign(**columns).to_csv(path, index=False)

    page.goto(server.url)
    settle(page)
    page.locator("input[type=file]").first.set_input_files(path)
    page.get_by_role("button", name="Keep this dataset").click()
    page.get_by_text("At random, from all of these items").click()
    page.get_by_role("button", name="Save the answer").click()
    page.get_by_text("One question about the gold").wait_for(state="detached")
    settle(page)
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Labels").click()
    page.get_by_text("Leaderboard, cross-validated on 80 random gold labels").first.wait_for()
    page.get_by_text("Why 1 label model could not be scored").wait_for()
    page.get_by_test_id("stProgress").wait_for(state="detached")
    settle(page)
    assert page.locator(".js-plotly-plot .ytick").count() == len(LABEL_MODELS) - 1

    expected = wsui.fit(wsui.load(path, random_gold=True))
    lowest = wsui.leaderboard(expected.data)["certified"].min()
    assert page.get_by_test_id("stMetricValue").first.inner_text() == f"{wsui.estimate(expected).accuracy:.1%}"
    assert f"{lowest:.1%}" in page.get_by_test_id("stMetric").filter(has_text="Certified error").last.inner_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    assert download.value.suggested_filename == "mail-auto-labels.csv"
    downloaded = pd.read_csv(download.value.path(), dtype={"id": str})
    pd.testing.assert_frame_equal(downloaded, expected.to_frame(), check_dtype=False)
    assert (downloaded["label"] == names[data.truth]).mean() > 0.8

    table = page.get_by_test_id("stDataFrame")
    last_row = {"x": 50, "y": table.bounding_box()["height"] - 15}
    table.hover(position=last_row)
    settle(page)
    table.click(position=last_row, delay=50)
    page.get_by_text("Constant guess labels 220 items").wait_for()
    settle(page)
    page.reload()
    page.get_by_text("Constant guess labels 220 items").wait_for()
