"""Every label model saves, loads and pickles, and a bad file gets a clear error."""

import json
import pickle
import subprocess
import sys
from dataclasses import dataclass, is_dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

import wsui
from tests.support import ROOT, planted
from wsui.content.text_embeddings import model_cache_file
from wsui.data.embeddings import Embeddings
from wsui.methods.files import FORMAT, from_record, read_arrays, to_record, write_arrays
from wsui.methods.majority import Constant
from wsui.methods.model import FixedLabels
from wsui.methods.stored_names import STORED_NAMES
from wsui.methods.table import LABEL_MODELS

FROZEN = Path(__file__).parent / "format-2"
"""Files as users hold them, never rewritten. They name fields, so a renaming must still open them."""
LOAD_ALL = """
import pickle, sys, pathlib, numpy as np, wsui
for folder in pathlib.Path(sys.argv[1]).iterdir():
    items = pickle.loads((folder / "items").read_bytes())
    for path in folder.glob("*.model"):
        np.save(path.with_suffix(".npy"), wsui.load_model(path).predict_proba(items))
print([name for name in ("torch", "streamlit", "cvxpy") if name in sys.modules])
"""


def datasets():
    """By name: 160 items, of which the last 40 are new."""
    rng, two, three = np.random.default_rng(0), planted(160, 5, 2, 40), planted(160, 5, 3, 40, coverage=0.7)

    def with_content(votes=None, **content):
        votes = three.votes.dense() if votes is None else votes
        return wsui.Dataset.from_arrays(votes, three.gold, classes=list("cab"), **content)

    truth = three.truth
    texts = [f"{'xyz'[label]} é{rng.integers(9)} {'pq'[rng.integers(2)]}" for label in truth]
    soft = rng.dirichlet(np.ones(3), (160, 4)) + np.eye(3)[truth][:, None] / 2
    return {
        "votes": two,
        "features and texts": with_content(features=rng.normal(size=(160, 4)) + truth[:, None], texts=texts),
        "texts": with_content(texts=texts),
        "soft votes and images": with_content(
            soft / soft.sum(axis=2, keepdims=True),
            images=(rng.integers(0, 99, (160, 5, 5, 3)) + 40 * truth[:, None, None, None]).astype(np.uint8),
        ),
    }


@pytest.fixture(scope="module")
def fitted():
    """The result of each method on each dataset that it applies to, with new items."""
    found = {}
    for name, data in datasets().items():
        old, new = data.take(np.arange(120)), data.take(np.arange(120, 160))
        methods = LABEL_MODELS if name == "votes" else [one for one in LABEL_MODELS if not one.startswith("pgmv")]
        found[name] = {method: wsui.fit(old, method) for method in methods}, new
    return found


def test_every_method_gives_the_same_in_a_fresh_process(fitted, tmp_path):
    for name, (results, new) in fitted.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "items").write_bytes(pickle.dumps(new))
        for method, result in results.items():
            result.save(tmp_path / name / f"{method}.model")
    assert subprocess.check_output([sys.executable, "-c", LOAD_ALL, tmp_path], cwd=ROOT, text=True).strip() == "[]"
    for name, (results, new) in fitted.items():
        for method, result in results.items():
            found = np.load(tmp_path / name / f"{method}.npy")
            np.testing.assert_allclose(found, result.predict_proba(new), atol=1e-12, err_msg=f"{method} on {name}")


def test_a_pickled_model_is_the_same_and_holds_no_dataset(fitted):
    for results, new in fitted.values():
        for result in results.values():
            pickled = pickle.dumps(result.model)
            assert b"Dataset" not in pickled
            np.testing.assert_allclose(pickle.loads(pickled).predict_proba(new), result.predict_proba(new), atol=1e-12)


def test_a_loaded_model_keeps_its_findings_and_its_tie_rule(fitted, tmp_path):
    results, new = fitted["votes"]
    for result in results.values():
        result.save(tmp_path / "model")
        model, opened = result.model, wsui.load_model(tmp_path / "model")
        for name in ("sources", "classes", "tie_order", "subset", "plug_in", "details", "notes"):
            assert getattr(opened, name) == getattr(model, name)
        if model.trace is not None:
            pd.testing.assert_frame_equal(opened.trace, model.trace)
        assert opened.to_frame(new)["label"].tolist() == [new.classes[label] for label in result.predict(new)]
        assert opened.to_frame(new)["id"].tolist() == list(range(120, 160))


@pytest.mark.parametrize(("name", "lacking"), [("texts", "texts"), ("soft votes and images", "images")])
def test_missing_content_is_asked_for(fitted, name, lacking, tmp_path):
    results, new = fitted[name]
    results["auto"].save(tmp_path / "model")
    votes = new.votes.dense() if new.votes.soft is None else new.votes.soft
    with pytest.raises(wsui.InputError, match=f"reads {lacking}, which the new items lack"):
        wsui.load_model(tmp_path / "model").predict_proba(wsui.Dataset.from_arrays(votes, classes=new.classes))


def test_the_sources_that_a_model_does_not_ask_for_change_nothing(fitted):
    for results, new in fitted.values():
        for result in results.values():
            fewer = new.take_sources(result.model.needed)
            np.testing.assert_allclose(result.predict_proba(fewer), result.predict_proba(new), atol=1e-6)


def test_each_stored_name_has_a_class_and_a_frozen_file():
    records = " ".join(json.dumps(read_arrays(path, "model")[1]) for path in FROZEN.glob("*.model"))
    for name, home in STORED_NAMES.items():
        assert is_dataclass(resolve_name(home))
        assert f'{{"{name}": {{' in records
    assert "wsui." not in records


@pytest.mark.parametrize(("name", "expected"), json.loads((FROZEN / "expected.json").read_text()).items())
def test_stored_files_still_give_their_probabilities(name, expected):
    model = wsui.load_model(FROZEN / name, download=True)
    assert model.predict_proba(frozen_items(model))[:, 0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comments.model", [0.038118, 0.746586, 0.819036, 0.771741]),
        ("comments-network.model", [0.259817, 0.479875, 0.855462, 0.479245]),
    ],
)
def test_stored_files_still_read_raw_rows(name, expected):
    """Through their columns, spellings, rules and terms."""
    texts = ["SUBSCRIBE: what a song!", "Très belle, win $12", "好 订阅 https://x", "again"]
    rows = pd.DataFrame({"msg": texts, "author": ["ann", "bot", "ann", "ann"], "vendor": ["ok", "?", "ok", "junk"]})
    assert wsui.load_model(FROZEN / name, "cpu").to_frame(rows)["p_spam"].tolist() == pytest.approx(expected, abs=1e-5)


def frozen_items(model):
    """Two items with all that any of the stored models reads."""
    content = {"features": [[0, 1, 0, 2], [2, 2, 1, 3]], "texts": ["x p", "z é3"]}
    images = np.arange(150, dtype=np.uint8).reshape(2, 5, 5, 3)
    votes = np.array([[0, 1, 0, -1, 0], [1, 1, 1, 0, -1]])[:, : len(getattr(model, "sources", ()))]
    items = wsui.Dataset.from_arrays(votes, classes=model.classes, images=images, **content)
    for encoder in model.content_encoders:
        if encoder.backbone:
            items = items.with_embeddings(Embeddings(items.features, encoder.backbone, encoder.side))
    return items


def test_a_file_does_not_grow_with_the_items(tmp_path):
    for items in (200, 20_000):
        wsui.fit(planted(items, 5, 2, 40)).save(tmp_path / str(items))
    assert (tmp_path / "20000").stat().st_size < 1.2 * (tmp_path / "200").stat().st_size


def test_plain_values_come_back_as_they_went_in():
    value = {"a": (1, 2.5, None, True, "é\ud800"), "b": [frozenset({3})], "array": {"tuple": float("inf")}}
    assert from_record(json.loads(json.dumps(to_record(value, {}))), {}, None) == value


@pytest.fixture
def saved(tmp_path):
    wsui.fit(planted(60, 3, 2, 10), "mv").save(path := tmp_path / "model")
    return path


@pytest.mark.parametrize("damage", [lambda raw: raw[:-9], lambda raw: raw[:-9] + b"?" + raw[-8:], lambda raw: b""])
def test_a_damaged_file_is_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(wsui.InputError, match="damaged"):
        wsui.load_model(saved)


def test_a_newer_file_is_refused(saved):
    save_file({}, saved, {"wsui": json.dumps({"kind": "model", "format": FORMAT + 1})})
    with pytest.raises(wsui.InputError, match="written by a newer wsui"):
        wsui.load_model(saved)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"majority vote"', '"collections:OrderedDict"'),
        ('"majority vote"', '"wsui.methods.majority:MajorityVote"'),
        ('"majority vote"', '"a future model"'),
        ('"majority vote"', '"pixels"'),
        ('"majority vote"', '"part"'),
        ('"subset": {"part"', '"subset": {"constant"'),
        ('"plug_in"', '"unknown"'),
    ],
)
def test_a_file_names_only_the_parts_of_a_model(saved, old, new):
    arrays, record, _ = read_arrays(saved, "model")
    assert old in json.dumps(record)
    write_arrays(saved, "model", arrays, json.loads(json.dumps(record).replace(old, new)))
    with pytest.raises(wsui.InputError, match="damaged, or has parts that only a newer wsui knows"):
        wsui.load_model(saved)


def test_what_cannot_be_opened_again_is_not_saved(tmp_path):
    @dataclass(frozen=True)
    class Mine(Constant):
        pass

    result = wsui.fit(planted(60, 3, 2, 10), "constant")
    with pytest.raises(wsui.InputError, match="only wsui's own classes"):
        replace(result, model=Mine(shares=np.ones(2))).save(tmp_path / "model")
    with pytest.raises(wsui.InputError, match="cannot be written"):
        result.save(tmp_path / "no folder" / "model")
    assert not list(tmp_path.iterdir())


def test_fixed_labels_neither_predict_nor_save(tmp_path):
    data = planted(60, 3, 2, 10)
    model = FixedLabels.of(data, data.truth)
    assert np.array_equal(model.decide(model.proba), data.truth)
    for use, argument in ((model.predict, data), (model.save, tmp_path / "model")):
        with pytest.raises(wsui.InputError, match="keeps its labels, not the model"):
            use(argument)


@pytest.mark.parametrize("part", ["encoder", "zero-shot", "entailment", "similar"])
def test_a_file_fetches_no_network_unasked(part, tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_CACHE", str(tmp_path))
    model, name = wsui.load_model(FROZEN / "text-embedding.model", download=True), "stranger/network"
    if part == "encoder":
        arrays, record, _ = read_arrays(FROZEN / "text-embedding.model", "model")
        record = json.loads(json.dumps(record).replace(f'"{model.pretrained[0]}"', f'"{name}"'))
        write_arrays(tmp_path / "model", "model", arrays, record)
    else:
        source = {
            "zero-shot": wsui.ZeroShot(model=name),
            "entailment": wsui.ZeroShot(entailment=name),
            "similar": wsui.Similar("like", "0", "0", by="texts", model=name),
        }[part]
        stored = {"kind": source.kind, "classes": {}, "values": source.to_values()}
        replace(wsui.fit([[0], [1]], "mv").model, definitions={"source 0": stored}).save(tmp_path / "model")
    with pytest.raises(wsui.InputError, match=rf"'{name}', which has not been used on this machine.*download=True"):
        wsui.load_model(tmp_path / "model")
    assert wsui.load_model(tmp_path / "model", download=True).pretrained == [name]
    model_cache_file(name).touch()
    assert wsui.load_model(tmp_path / "model").pretrained == [name]
