import pandas as pd
import pytest

import wsui


@pytest.mark.parametrize("heading", ["title", "Subject"])
def test_a_title_is_read_with_its_text_unless_the_user_names_the_text(heading):
    titles, bodies = ["Win a free cruise now", "Notes from the meeting"], ["Click this link today", "See you at two"]
    table = pd.DataFrame({heading: titles, "body": bodies})
    assert wsui.load(table, classes=["ham", "spam"]).texts[0] == "Win a free cruise now\nClick this link today"
    assert wsui.load(table, classes=["ham", "spam"], roles={"body": "text"}).texts.tolist() == bodies
