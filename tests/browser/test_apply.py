import pandas as pd

import wsui
from tests.live import settle
from wsui.cli import notebook


def test_a_notebooks_dataset_labels_a_new_file_as_its_downloaded_model_does(workspace, page, tmp_path):
    rows = pd.DataFrame({"id": range(60), "text": ["Subscribe to me", "What a song", "First!"] * 20})
    rules = [wsui.Rule("asks", "spam", contains="subscribe"), wsui.Rule("music", "ham", contains="song")]
    new = pd.DataFrame({"id": range(100, 140), "text": ["Subscribe for crypto", "A crypto song"] * 20})
    new.to_csv(tmp_path / "june.csv", index=False)
    address = wsui.open_dashboard(wsui.add_sources(wsui.load(rows, classes=["ham", "spam"]), rules), browser=False)
    try:
        page.goto(address.replace("/?", "/apply?"))
        page.locator("input[type=file]").set_input_files(tmp_path / "june.csv")
        page.get_by_text("Check these labels").wait_for()
        settle(page)
        assert "They use 'crypto'" in page.get_by_test_id("stMain").inner_text()
        for name in ("Download new labels", "Download the model"):
            with page.expect_download() as download:
                page.get_by_role("button", name=name).click()
            download.value.save_as(tmp_path / name)
        page.get_by_role("button", name="Keep, and audit 40").click()
        page.get_by_text("0/40").wait_for()
    finally:
        server, _ = notebook._servers.pop(workspace.root)
        server.kill()
        server.wait()
    labels, again = pd.read_csv(tmp_path / "Download new labels"), wsui.load_model(tmp_path / "Download the model")
    pd.testing.assert_frame_equal(labels.drop(columns="from"), again.to_frame(new), check_dtype=False)
    assert labels["label"].tolist() == ["spam", "ham"] * 20
