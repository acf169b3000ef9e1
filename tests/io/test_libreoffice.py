"""Sheets that a spreadsheet has opened and saved again."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.io.files import load, votes, write
from wsui import Dataset
from wsui.io import read_frame
from wsui.io.writing import table_bytes
from wsui.workspace.annotator import Annotator
from wsui.workspace.sheets import import_labels, sheet_bytes

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
IDS = ["007", "008", "a,b", "=1+1"]
TEXTS = ["café, 5 € only", "=SUM(A1:A2)", 'two\nlines with "quotes"', "猫 @home"]
SEMICOLONS = "csv:Text - txt - csv (StarCalc):59,34,76"


@pytest.fixture(scope="module")
def saved_again(tmp_path_factory):
    """Open a file in LibreOffice and save it in a format."""
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert(path, to):
        folder, opening = path.parent / "saved", ["--infilter=CSV:44,34,76"] * (path.suffix == ".csv")
        command = ["soffice", profile, "--headless", *opening, "--convert-to", to, "--outdir", folder, path]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return folder / path.with_suffix(f".{to.partition(':')[0]}").name

    return convert


@pytest.mark.parametrize(("kind", "to"), [("xlsx", "xlsx"), ("xlsx", SEMICOLONS), ("csv", SEMICOLONS)])
def test_a_table_of_votes_reads_back(tmp_path, saved_again, kind, to):
    frame = pd.DataFrame({"id": list("pqrs"), "text": TEXTS, "a": [1, 0, None, 1], "b": [True, False, False, True]})
    data = load(saved_again(write(tmp_path / f"votes.{kind}", table_bytes(frame, kind)), to))
    assert (data.texts.tolist(), votes(data)) == (TEXTS, [[1, 1], [0, 0], [-1, 0], [1, 1]])


@pytest.mark.parametrize(("kind", "to"), [("xlsx", "xlsx"), ("xlsx", SEMICOLONS), ("csv", "xlsx"), ("csv", SEMICOLONS)])
def test_a_sheet_for_labeling_comes_back(workspace, tmp_path, saved_again, kind, to):
    data = Dataset.from_arrays(None, ids=IDS, texts=TEXTS, classes=["ham", "spam"])
    annotator = Annotator(workspace, workspace.add(data))
    annotator.lend("random", 4)
    sheet = read_frame(f"sheet.{kind}", sheet_bytes(annotator, kind))
    sheet["label"] = np.where(sheet["id"] == IDS[0], "spam", "ham")
    path = saved_again(write(tmp_path / f"sheet.{kind}", table_bytes(sheet, kind)), to)
    assert import_labels(annotator, read_frame(path.name, path.read_bytes())).from_sheets == 4
    assert annotator.data.gold.tolist() == [1, 0, 0, 0]
