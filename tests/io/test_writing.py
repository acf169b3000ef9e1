import io
import json

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from wsui.errors import InputError
from wsui.io import read_frame
from wsui.io.writing import table_bytes

RISKY = ["=1+1", "+a", "-2+3", "@SUM(A1)", "\t=1", " =1"]


def test_no_cell_or_heading_of_a_csv_file_is_a_formula():
    frame = pd.DataFrame({"=name": RISKY, "kind": pd.Categorical(RISKY), "number": -1.5})
    cells = pd.read_csv(io.BytesIO(table_bytes(frame, "csv")), header=None, dtype=str)
    assert cells[0].tolist() == ["'=name", *(f"'{text}" for text in RISKY)] and cells[1][1:].equals(cells[0][1:])
    assert set(cells[2][1:]) == {"-1.5"}


def test_no_cell_of_a_workbook_is_a_formula():
    content = table_bytes(pd.DataFrame({"=name": [*RISKY, "{=1}", None]}), "xlsx", {"method": "=mv"})
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s"} and {"=1+1", "=mv"} <= {cell.value for cell in cells}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.text("'=+-@01., \"\néa;_x\t", min_size=1).filter(lambda text: text == text.strip()), min_size=1, max_size=5
    )
)
@example(texts=["@,\t0"])
def test_text_reads_back_as_it_went_in(kind, texts):
    frame = pd.DataFrame({"label": texts[::-1]}, pd.Index(texts, name="id"))
    read = read_frame(f"a.{kind}", table_bytes(frame, kind, {"seed": 0}))
    assert read.to_dict("list") == {"id": texts, "label": texts[::-1]}


def test_parquet_carries_the_record_and_mixed_columns():
    table = pq.read_table(io.BytesIO(table_bytes(pd.DataFrame({"a": [1, "x"]}), "parquet", {"seed": 3})))
    assert json.loads(table.schema.metadata[b"wsui"]) == {"seed": 3} and table["a"].to_pylist() == ["1", "x"]


def test_what_a_sheet_cannot_hold_is_refused():
    with pytest.raises(InputError, match="too long"):
        table_bytes(pd.DataFrame({"text": ["a" * 40_000]}), "xlsx")
