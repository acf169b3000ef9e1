"""Any dataset reads back equal from every form, and a damaged file raises InputError and nothing else."""

import contextlib
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.files import load, write
from tests.support import planted
from wsui import Dataset, InputError
from wsui.data.spelling import folded
from wsui.io.names import is_known
from wsui.io.writing import table_bytes

AWKWARD = ["NA", "None", "007", "=1+1", "-x", "@home", "'=a", "a, b", "a;b", 'say "hi"', "é", "猫", "two\nlines", "<b>"]
TEXT = (st.sampled_from(AWKWARD) | st.text("abXY01 _'é", min_size=1, max_size=6)).filter(
    lambda text: text == text.strip()
)


@st.composite
def datasets(draw):
    """Each class has a vote and a gold label, and each source votes, so that no form loses one."""
    classes = draw(
        st.lists(TEXT.map("{}c".format) | st.sampled_from(["NA", "None"]), min_size=2, max_size=4, unique_by=folded)
    )
    sources = draw(
        st.lists(TEXT.map("{}s".format).filter(lambda name: not is_known(name)), min_size=1, max_size=4, unique=True)
    )
    ids = draw(st.lists(TEXT, min_size=len(classes), max_size=12, unique=True))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    labels = rng.integers(-1, len(classes), (len(ids), len(sources) + 1))
    labels[: len(classes), 0] = labels[: len(classes), -1] = range(len(classes))
    labels[0] = 0
    return Dataset.from_arrays(labels[:, :-1], labels[:, -1], classes=classes, sources=sources, ids=ids)


def frames(data):
    names = np.array([*data.classes, None], object)
    wide = pd.DataFrame({"id": data.ids, **dict(zip(data.sources, names[data.votes.dense().T], strict=True))})
    long = wide.rename(columns={"id": "task"}).melt("task", var_name="worker", value_name="label")
    return wide.assign(gold=names[data.gold]), long, pd.DataFrame({"id": data.ids, "truth": names[data.gold]})[::-1]


def saved(save, *args, **arrays):
    save(file := io.BytesIO(), *args, **arrays)
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, value in members.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(value))
    return file.getvalue()


def label_studio(data, wide):
    def answer(label, **about):
        return {"result": [] if pd.isna(label) else [{"from_name": "kind", "value": {"choices": [label]}}], **about}

    return [
        {
            "id": row["id"],
            "data": {},
            "annotations": [answer(row["gold"], ground_truth=True, completed_by=1)],
            "predictions": [answer(row[source], model_version=source) for source in data.sources],
        }
        for row in wide.to_dict("records")
    ]


def content(data, form):
    """The bytes of a dataset in one form, and those of its gold file if it needs one."""
    wide, long, gold = frames(data)
    layout, suffix = form.split(".")
    names = {"class_names": list(data.classes), "source_names": list(data.sources), "ids": list(data.ids)}
    arrays = {"votes": data.votes.dense(), "gold": data.gold, **names}
    mturk = long.set_axis(["HITId", "WorkerId", "Answer.kind"], axis=1).assign(AssignmentStatus="Approved")
    entries = {
        name: {"label": int(label), "weak_labels": row}
        for name, label, row in zip(data.ids, data.gold, data.votes.dense().tolist(), strict=True)
    }
    special = {
        "wide.jsonl": lambda: wide.to_json(orient="records", lines=True).encode(),
        "studio.json": lambda: json.dumps(label_studio(data, wide)).encode(),
        "arrays.npz": lambda: saved(np.savez_compressed, **arrays),
        "arrays.mat": lambda: saved(scipy.io.savemat, arrays),
        "sparse.mat": lambda: saved(scipy.io.savemat, arrays | {"votes": data.votes.to_sparse().astype(float)}),
        "soft.npz": lambda: saved(np.savez, **arrays | {"votes": np.eye(len(data.classes) + 1)[arrays["votes"], :-1]}),
        "wrench.zip": lambda: zipped({"valid.json": entries, "label.json": dict(enumerate(data.classes))}),
        "votes.npy": lambda: saved(np.save, arrays["votes"]),
        "sparse.npz": lambda: saved(sp.save_npz, data.votes.to_sparse()),
    }
    if form in special:
        return special[form](), None
    return table_bytes(
        {"wide": wide, "long": long, "mturk": mturk}[layout], suffix
    ), None if layout == "wide" else table_bytes(gold, "csv")


NAMED_FORMS = [
    "wide.csv",
    "wide.xlsx",
    "wide.parquet",
    "wide.jsonl",
    "long.csv",
    "long.parquet",
    "mturk.csv",
    "studio.json",
    "arrays.npz",
    "soft.npz",
]


def as_names(data):
    names = np.array([*data.classes, None], object)
    rows = zip(data.ids, names[data.votes.dense()], names[data.gold], strict=True)
    return {name: (dict(zip(data.sources, row, strict=True)), gold) for name, row, gold in rows}


@pytest.mark.parametrize("form", NAMED_FORMS)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(data=datasets())
def test_a_dataset_reads_back_equal(tmp_path_factory, form, data):
    assert_reads_back(tmp_path_factory.mktemp("form"), form, data)


@settings(max_examples=4, derandomize=True, deadline=None, database=None)
@given(data=datasets(), form=st.sampled_from(["arrays.mat", "sparse.mat"]))
def test_a_dataset_reads_back_equal_from_matlab(tmp_path_factory, form, data):
    assert_reads_back(tmp_path_factory.mktemp("form"), form, data)


def assert_reads_back(folder, form, data):
    main, gold = content(data, form)
    read = load(write(folder / form, main), gold=gold and write(folder / "gold.csv", gold), abstain=[])
    assert as_names(read) == as_names(data) and list(read.ids) == list(data.ids)


@pytest.mark.parametrize("form", ["wrench.zip", "votes.npy", "sparse.npz"])
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(data=datasets())
def test_votes_read_back_equal_from_forms_without_names(tmp_path_factory, form, data):
    read = load(write(tmp_path_factory.mktemp("form") / form, content(data, form)[0]))
    assert np.array_equal(read.votes.dense(), data.votes.dense())


def damaged(whole, rng):
    start, end = np.sort(rng.integers(0, len(whole), 2))
    changed = bytearray(whole)
    for place in rng.integers(0, len(whole), rng.integers(1, 4)):
        changed[place] = rng.choice([*rng.integers(0, 256, 4), *b',"\n-9{ '])
    return [whole[:end], bytes(changed), whole[:start] + whole[end:], whole[:end] + whole[start:]]


@pytest.mark.parametrize("form", [*NAMED_FORMS, "wrench.zip", "votes.npy", "sparse.npz", "arrays.mat"])
def test_a_damaged_file_raises_only_input_errors(tmp_path, form):
    whole, rng = content(planted(12, 3, gold=6, coverage=0.8), form)[0], np.random.default_rng(0)
    for _ in range(1 if form.endswith(".mat") else 12):
        for variant in damaged(whole, rng):
            with contextlib.suppress(InputError):
                load(write(tmp_path / form, variant))
    if not form.endswith((".csv", ".jsonl")):  # Text that is cut at the end of a line is simply shorter.
        with pytest.raises(InputError):
            load(write(tmp_path / form, whole[:-9]))
