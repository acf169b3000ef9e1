from tests.io.files import write
from tests.live import settle


def test_an_upload_with_a_question_outlives_a_change_of_page_and_is_kept(server, page, workspace, tmp_path):
    page.goto(server.url)
    page.locator(".js-plotly-plot").wait_for()
    page.locator("input[type=file]").first.set_input_files(write(tmp_path / "signs.csv", "a,b\n1,-1\n-1,0\n"))
    page.get_by_text("One question").wait_for()
    for name in ("Figures", "Data"):
        page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        settle(page)
    page.get_by_text("FlyingSquid's coding").click()
    page.get_by_text("Read 2 items, 2 sources, 2 classes and no gold").wait_for()
    page.get_by_role("button", name="Keep this dataset").click()
    page.get_by_text("signs has 2 items").wait_for()
    settle(page)
    assert workspace.load(workspace.datasets()[-1].id).votes.dense().tolist() == [[1, 0], [0, -1]]


def test_raw_texts_get_their_classes_on_the_page(server, page, tmp_path):
    page.goto(server.url)
    page.locator(".js-plotly-plot").wait_for()
    table = "text,lang\nsee you very soon,en\nun prix pour vous,fr\nwin a prize now,en\n"
    page.locator("input[type=file]").first.set_input_files(write(tmp_path / "notes.csv", table))
    page.get_by_text("None: they describe the items").click()
    page.get_by_placeholder("Their names").fill("spam, ham")
    page.keyboard.press("Enter")
    page.get_by_text("Read 3 items, 2 classes and no gold").wait_for()

    page.get_by_role("button", name="Keep this dataset").click()
    page.get_by_text("notes has 3 items").wait_for()
