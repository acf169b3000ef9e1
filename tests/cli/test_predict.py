import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.support import ROOT, planted
from wsui.cli import main
from wsui.io import blocks


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """A saved model, and new rows that fill several blocks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2**12)
    rows = planted(1500, 4, 3, coverage=0.8).to_frame().drop(columns="truth").assign(id=np.arange(1500) * 3)
    rows[:300].to_csv("old.csv", index=False)
    assert main(["label", "old.csv", "--save-model", "model"]) == 0
    return rows[300:].drop(columns="gold").astype(object).astype({"id": int}).reset_index(drop=True)


@pytest.mark.parametrize("kept", ["id|source", "source"])
@pytest.mark.parametrize(("given", "made"), [("csv", "csv"), ("parquet", "parquet"), ("csv", "xlsx")])
def test_blocks_give_what_python_gives(rows, kept, given, made, capsys):
    rows = rows.filter(regex=kept)
    getattr(rows, f"to_{given}")(f"new.{given}", index=False)
    model = wsui.load_model("model")
    assert len(list(blocks.read_blocks(f"new.{given}", blocks.Report(model.expected.options(model.classes))))) > 1
    capsys.readouterr()
    assert main(["predict", "model", f"new.{given}", "-o", f"labels.{made}", "--json"]) == 0
    found = getattr(pd, f"read_{made.replace('xlsx', 'excel')}")(f"labels.{made}")
    pd.testing.assert_frame_equal(found, model.to_frame(rows), check_dtype=False)
    assert json.loads(capsys.readouterr().out)["labels"] == found["label"].value_counts().to_dict()


def test_quoted_lines_a_byte_order_mark_and_a_late_id_of_another_type(rows):
    rows = rows.assign(id=[*rows["id"][:-1], "läst"], note='one; "two"\nthree')
    rows.to_csv("new.csv", index=False, sep=";", encoding="utf-8-sig")
    assert main(["predict", "model", "new.csv", "-o", "labels.parquet"]) == 0
    assert pd.read_parquet("labels.parquet")["id"].tolist() == list(map(str, rows["id"]))


@pytest.mark.parametrize(("last", "complaint"), [("9,eggs,,,\n", "'eggs'"), ("9,,\n", "has 3 cells")])
def test_a_fault_in_a_late_block_leaves_no_file(rows, last, complaint, capsys):
    Path("new.csv").write_text(rows.to_csv(index=False) + last)
    assert main(["predict", "model", "new.csv", "-o", "labels.csv"]) == 2
    assert complaint in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["model", "new.csv", "old.csv"]


def test_a_missing_source_is_asked_for_and_the_model_is_never_overwritten(rows, capsys):
    rows[:2].drop(columns="source 1").to_csv("new.csv", index=False)
    assert main(["predict", "model", "new.csv"]) == 2
    assert "lack the votes of 'source 1'. Add a column for each, or add --missing abstain" in capsys.readouterr().err
    assert main(["predict", "model", "new.csv", "--missing", "abstain"]) == 0
    assert [line.split(",")[0] for line in capsys.readouterr().out.splitlines()] == ["id", "900", "903"]
    Path("model").rename("model.csv")
    assert main(["predict", "model.csv", "new.csv", "-o", "model.csv", "--overwrite"]) == 2
    assert main(["export", "model.csv", "-o", "model.onnx"]) == 2
    assert "only a network exports" in capsys.readouterr().err


def test_a_label_model_needs_neither_torch_nor_streamlit(rows):
    rows.to_csv("new.csv", index=False)
    script = "import sys; from wsui.cli import main; main(sys.argv[1:]); print({'torch', 'streamlit'} & {*sys.modules})"
    words = ["predict", Path("model").resolve(), Path("new.csv").resolve()]
    printed = subprocess.check_output([sys.executable, "-c", script, *words], cwd=ROOT, text=True).splitlines()
    assert len(printed) == len(rows) + 2 and printed[-1] == "set()"
