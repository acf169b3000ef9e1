import io

import pandas as pd
from PIL import Image
from pptx import Presentation

from tests.experiments.test_papers import task_folder
from tests.live import settle
from wsui import jobs
from wsui.jobs.papers import reproduction_of


def test_table_1_goes_from_a_folder_of_tasks_to_a_slide(workspace, server, page, tmp_path):
    page.goto(f"{server.url}/budgets?view=The+papers")
    page.get_by_text("A folder or file").click()
    page.get_by_role("textbox", name="Path").fill(str(task_folder(tmp_path / "tasks")))
    page.keyboard.press("Enter")
    page.get_by_text("5 tasks with 1,000 items: about").wait_for()
    page.get_by_role("spinbutton", name="Repeats").fill("1")
    page.get_by_role("button", name="Run the experiment").click()
    page.get_by_role("button", name="Keep for a talk").click(timeout=240_000)
    page.get_by_text("Kept. Restyle it").click()
    page.get_by_role("textbox", name="Title").fill("My table")
    with page.expect_download() as deck:
        page.get_by_role("button", name="PowerPoint deck").click()
    settle(page)
    with page.expect_download() as numbers:
        page.get_by_role("button", name="CSV", exact=True).click()
    (slide,) = Presentation(str(deck.value.path())).slides
    assert slide.notes_slide.notes_text_frame.text.startswith("My table\nTable 1")
    assert Image.open(io.BytesIO(slide.shapes[0].image.blob)).size == (2560, 1440)
    (job,) = jobs.list_jobs(workspace, None, "paper")
    shown = pd.read_csv(numbers.value.path(), dtype=str, keep_default_na=False)
    assert shown.to_numpy().tolist() == reproduction_of(job).table.reset_index().to_numpy().tolist()
