import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import wsui
from tests.support import planted
from wsui.data.gold_table import gold_table
from wsui.data.provenance import Origin
from wsui.io import read_frame
from wsui.io.writing import table_bytes
from wsui.workspace.annotator import Annotator
from wsui.workspace.sheets import import_labels, sheet_bytes

DATA = planted(items=400, gold=0, ids=[f"={number:03d}" for number in range(400)], texts=["=1+1"] * 400)


def opened(workspace, data=DATA):
    return Annotator(workspace, workspace.add(data))


def certified(annotator):
    return wsui.fit(annotator.data, "mv").bound.certified


@pytest.fixture
def worked(workspace):
    """Imported gold, random and targeted answers, two skips and a reviewed answer."""
    annotator = opened(workspace, DATA.reveal(20))
    items = annotator.upcoming("random", 82)
    annotator.skip("random", items[:2])
    annotator.answer("random", items[2:], DATA.truth[items[2:]])
    annotator.answer("review", items[5], 1 - DATA.truth[items[5]])
    targeted = annotator.upcoming("random", 200)[-3:]
    annotator.answer("targeted", targeted, DATA.truth[targeted])
    return annotator


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("budget", [0, 20])
def test_exported_gold_comes_back_with_its_origins_and_its_certificate(workspace, worked, kind, budget):
    table = read_frame(f"gold.{kind}", table_bytes(gold_table(worked.data), kind)).sample(frac=1, random_state=0)
    copy = opened(workspace, DATA.reveal(budget))
    assert import_labels(copy, table).restored
    assert np.array_equal(copy.data.gold, worked.data.gold) and np.array_equal(copy.data.origin, worked.data.origin)
    assert np.array_equal(copy.data.annotation.draws, worked.data.annotation.draws)
    if not budget:  # Imported gold certifies only on the user's word.
        workspace.update(copy.dataset_id, lambda data: wsui.describe_gold(data, random=True))
    assert certified(copy) == certified(worked) < 1
    for annotator in (copy, worked):
        before = annotator.data.fingerprint
        assert import_labels(annotator, table).repeated == 103 and annotator.data.fingerprint == before
    assert not np.isin(copy.upcoming("random", 50), copy.data.gold_items).any()


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table[table["label"] != ""],
        lambda table: table.assign(earlier=""),
        lambda table: table.replace({"origin": {"targeted": "random"}}),
        lambda table: table.assign(label=table["label"].replace("", "class 0")),
        lambda table: table[["id", "label"]].assign(origin="imported"),
    ],
)
def test_an_edited_record_gives_labels_but_no_certificate(workspace, worked, edit):
    copy = opened(workspace)
    outcome = import_labels(copy, edit(gold_table(worked.data)))
    assert outcome.others >= 103 and "certifies nothing" in str(outcome)
    assert set(copy.data.origin) == {Origin.NONE, Origin.TARGETED} and certified(copy) == 1


def test_a_sample_of_some_items_certifies_nothing_about_more(workspace):
    part = DATA.take(np.arange(200)).reveal(80)
    whole = opened(workspace)
    assert not import_labels(whole, gold_table(part)).restored and certified(whole) == 1


def test_loading_exported_gold_beside_the_votes_keeps_its_record(worked, tmp_path):
    votes = pd.DataFrame(np.array(DATA.classes)[DATA.votes.dense()], DATA.ids.rename("id"), DATA.sources)
    (tmp_path / "votes.csv").write_bytes(table_bytes(votes, "csv"))
    (tmp_path / "gold.csv").write_bytes(table_bytes(gold_table(worked.data), "csv"))
    loaded = wsui.load(tmp_path / "votes.csv", gold=tmp_path / "gold.csv")
    assert wsui.fit(loaded, "mv").bound.certified == 1
    assert wsui.fit(wsui.describe_gold(loaded, random=True), "mv").bound.certified == certified(worked)


def test_differing_gold_is_kept_unless_asked_and_then_counts_as_changed(worked):
    item = worked.data.gold_items[0]
    before = worked.data.gold[item]
    table = pd.DataFrame({"ID": [DATA.ids[item], "nobody"], "Label": DATA.classes[1 - before].upper()})
    outcome = import_labels(worked, table)
    assert (outcome.conflicts, outcome.unknown_ids) == ((DATA.ids[item],), ("nobody",))
    assert worked.data.gold[item] == before
    assert import_labels(worked, table, overwrite=True).changed == 1
    assert [item, before] in worked.data.annotation.superseded.tolist()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": ["=001", "=002"], "label": ["class 0", "cat"]}, "none of the classes"),
        ({"id": ["=001", "=001"], "label": ["class 0", "class 1"]}, "several labels"),
        ({"name": ["=001"], "label": ["class 0"]}, "needs one column 'id'"),
    ],
)
def test_a_bad_table_imports_nothing(workspace, columns, message):
    annotator = opened(workspace)
    with pytest.raises(wsui.InputError, match=message):
        import_labels(annotator, pd.DataFrame(columns))
    assert not len(annotator.data.gold_items)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_sheet_goes_out_and_its_answers_join_the_queue(workspace, kind):
    annotator = opened(workspace)
    lent = annotator.lend("random", 30)
    assert not np.isin(annotator.upcoming("random", 10), lent).any()
    sheet = read_frame(f"sheet.{kind}", sheet_bytes(annotator, kind))
    assert sheet["id"].tolist() == DATA.ids[lent].tolist() and set(sheet["text"]) == {"=1+1"}
    sheet["label"] = np.array(DATA.classes)[DATA.truth[lent]]
    sheet.loc[3, "label"] = ""
    assert import_labels(annotator, sheet.iloc[::-1]).from_sheets == 29
    assert np.array_equal(annotator.data.annotation.draws, lent)
    assert (annotator.data.origin[np.delete(lent, 3)] == Origin.RANDOM).all()
    annotator.recall("random")
    assert annotator.upcoming("random") == lent[3]


def test_a_workbook_has_the_images_and_no_formula(workspace):
    annotator = opened(workspace, replace(wsui.demo(), classes=("=even", "odd"), texts=np.full(1397, "=A1", object)))
    annotator.lend("random", 4)
    book = load_workbook(io.BytesIO(sheet_bytes(annotator)))
    assert len(book.worksheets[0]._images) == 4
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
