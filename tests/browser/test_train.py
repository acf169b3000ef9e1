import pandas as pd
from filelock import FileLock
from playwright.sync_api import expect

import wsui
from tests.live import serve, settle
from wsui import jobs


def test_a_launch_is_followed_to_its_end_across_a_reload_and_a_restart(workspace, page, tmp_path):
    data = wsui.demo("shifted-domains")
    dataset_id = workspace.add(data)
    (line := workspace.root / "queues" / "device").mkdir(parents=True)

    busy_device = FileLock(line / "turn.lock")
    try:
        with busy_device, serve(workspace.root) as server:
            page.goto(f"{server.url}/train")
            page.get_by_role("combobox", name="Method").click()
            page.get_by_role("option", name="End model").click()
            settle(page)
            page.get_by_test_id("stMain").get_by_role("button", name="Train", exact=True).click()
            page.get_by_text("Queued").wait_for()
            page.reload()
            page.get_by_text("Run 1: End model").wait_for()
            page.get_by_role("button", name="Cancel").wait_for()
        with busy_device.acquire() as held, serve(workspace.root) as server:
            page.goto(f"{server.url}/train")
            page.get_by_text("Queued").wait_for()
            held.release(force=True)
            page.get_by_text("The best model so far").wait_for(timeout=240_000)
            settle(page)
            expect(page.locator(".js-plotly-plot")).to_have_count(2)
            for name in ("Predictions", "Model"):
                with page.expect_download() as download:
                    page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).last.click()
                download.value.save_as(tmp_path / name)
    finally:
        for job in jobs.list_jobs(workspace, dataset_id):
            jobs.cancel(job)
    labels = wsui.load_model(tmp_path / "Model").predict(data)
    assert pd.read_csv(tmp_path / "Predictions", dtype=str)["label"].tolist() == [data.classes[n] for n in labels]
    assert (labels == data.truth).mean() > 0.8
