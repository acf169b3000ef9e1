import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import wsui
from tests.support import planted
from wsui.data.dataset import Dataset
from wsui.io.writing import RECORD_SHEET
from wsui.workspace.export import label_new, label_record, save_labels


@pytest.fixture(scope="module")
def result():
    data = planted(120, 4, gold=40)
    names = {"ids": [f"{number:04}" for number in range(120)], "classes": ["007", "spåm"], "sources": list("abcd")}
    return wsui.fit(Dataset.from_arrays(data.votes.dense(), data.gold, **names), "amcl-cc", risk_confidence=0.8)


def read_back(path):
    as_text = {"dtype": {"id": str, "label": str}}
    if path.suffix == ".csv":
        return pd.read_csv(path, **as_text), json.loads(path.with_suffix(".record.json").read_text())
    if path.suffix == ".parquet":
        return pd.read_parquet(path), json.loads(pq.read_schema(path).metadata[b"wsui"])
    record = pd.read_excel(path, RECORD_SHEET, index_col=0, dtype=str)["value"]
    return pd.read_excel(path, **as_text), {**record, "settings": json.loads(record["settings"])}


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_every_format_has_the_ids_classes_probabilities_and_record(result, kind, tmp_path):
    frame, record = read_back(save_labels(result, tmp_path / f"labels.{kind}")[0])
    assert frame["id"].tolist() == list(result.data.ids)
    assert frame["label"].tolist() == [result.data.classes[label] for label in result.labels]
    assert frame[["p_007", "p_spåm"]].to_numpy() == pytest.approx(result.proba)
    assert (record["method"], record["settings"]) == ("amcl-cc", {"risk_confidence": 0.8})
    assert float(record["certified_error"]) == result.bound.certified


def test_an_unknown_format_is_refused(result, tmp_path):
    with pytest.raises(wsui.InputError, match="must end in"):
        save_labels(result, tmp_path / "labels.txt")
    assert not list(tmp_path.iterdir())


def test_new_votes_are_matched_by_name_and_carry_no_certificate(result):
    rest = np.flatnonzero(result.data.gold < 0)
    swapped = 1 - result.data.votes.dense(rest, [3, 2, 1, 0, 0])
    labeled = label_new(result, Dataset.from_arrays(swapped, classes=["spåm", "007"], sources=list("dcbaz")))
    assert labeled.to_frame()["label"].tolist() == result.to_frame()["label"][rest].tolist()
    record = label_record(labeled)
    assert (record["certified_error"], record["plug_in_worst_case"], record["gold"]) == (1, None, 0)
    assert "does not know 'z'" in record["notes"][-1]
    assert "lack" in label_new(result, result.data.take_sources(result.sources[:1])).notes[-1]
