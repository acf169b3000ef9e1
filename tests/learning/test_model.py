import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import wsui
from tests.learning.cases import blobs, patches
from tests.support import ROOT, planted
from wsui.learning.files import write_tensors
from wsui.methods.table import TRAINING_METHODS


def trained(data, **settings):
    return wsui.train(data.reveal(len(data) // 2), "supervised", device="cpu", **{"epochs": 2} | settings)


TEXTS = wsui.Dataset.from_arrays(None, texts=["a b", "a c", "d é", "d e"] * 4, truth=[0, 0, 1, 1] * 4)


@pytest.mark.parametrize(("data", "name"), [(blobs(40), "mlp"), (patches(16), "cnn"), (TEXTS, "linear")])
def test_a_saved_model_predicts_the_same(data, name, tmp_path):
    model = trained(data, model=name)
    model.save(tmp_path / "model.safetensors")
    opened = wsui.load_model(tmp_path / "model.safetensors", device="cpu")
    for copy in (opened, pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(copy.predict_proba(data), model.predict_proba(data), atol=1e-6)
    assert (opened.classes, opened.record) == (model.classes, model.record)
    assert opened.history["loss"].equals(model.history["loss"])
    assert [path.name for path in tmp_path.iterdir()] == ["model.safetensors"]


LOAD_ALL = """
import pathlib, sys, numpy as np, wsui
for path in pathlib.Path(sys.argv[1]).glob("*.model"):
    np.save(path.with_suffix(".npy"), wsui.load_model(path, "cpu").predict_proba(np.eye(8)))
"""


def test_every_method_gives_the_same_in_a_fresh_process(tmp_path):
    data, expected = blobs(60, 2), {}
    supervised = {
        "votes": replace(planted(60, 3, 2, 30), features=data.features, feature_names=data.feature_names),
        "bags": wsui.with_bags(data, 4),
        "complementary": wsui.with_complementary(blobs(60)),
        "noisy": wsui.with_noisy_labels(data),
        "positives": wsui.with_positives(data, 12),
    }
    for name, method in TRAINING_METHODS.items():
        given = supervised.get(method.supervision, data.reveal(30))
        model = wsui.train(given, name, model="linear", epochs=1, device="cpu")
        model.save(tmp_path / f"{name}.model")
        expected[name] = model.predict_proba(np.eye(8))
    subprocess.run([sys.executable, "-c", LOAD_ALL, tmp_path], cwd=ROOT, check=True)
    for name, proba in expected.items():
        np.testing.assert_allclose(np.load(tmp_path / f"{name}.npy"), proba, atol=1e-6, err_msg=name)


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "model"
    with pytest.raises(wsui.InputError, match="no model file"):
        wsui.load_model(path)
    path.write_bytes(pickle.dumps({"weights": 1}))
    with pytest.raises(wsui.InputError, match="not a model that wsui wrote"):
        wsui.load_model(path)
    write_tensors(path, "checkpoint", {}, {})
    with pytest.raises(wsui.InputError, match="holds a checkpoint"):
        wsui.load_model(path)
    model = trained(blobs(40))
    replace(model, encoder=replace(model.encoder, shape=(10**9,))).save(path)
    with pytest.raises(wsui.InputError, match="damaged"):
        wsui.load_model(path)


def test_named_features_are_matched_by_name():
    data = blobs(40)
    table = pd.DataFrame(data.features, columns=list("abcdefgh"))
    model = trained(wsui.Dataset.from_arrays(None, features=table, truth=data.truth))
    expected = model.predict_proba(data.features)
    np.testing.assert_allclose(model.predict_proba(table.iloc[:, ::-1].assign(note="text")), expected, atol=1e-6)
    with pytest.raises(wsui.InputError, match="lack the features 'a'"):
        model.predict(table.rename(columns={"a": "z"}))
    with pytest.raises(wsui.InputError, match="reads 8 features, not 3"):
        model.predict(data.features[:, :3])
    with pytest.raises(wsui.InputError, match="reads features"):
        model.predict(TEXTS)


def test_images_of_another_size_or_colour_or_in_files(tmp_path):
    data = patches(60, (16, 16))
    model = trained(data, model="mlp", epochs=20)
    larger = np.stack([data.images.repeat(2, axis=1).repeat(2, axis=2)] * 3, axis=3)
    paths = [tmp_path / f"{number}.png" for number in range(60)]
    for path, image in zip(paths, larger, strict=True):
        Image.fromarray(image).save(path)
    for items in (data.images, larger, paths):
        assert (model.predict(items) == data.truth).mean() > 0.9
    with pytest.raises(wsui.InputError, match="cannot be read: 'moved"):
        model.predict([*paths, tmp_path / "moved.png"])


def test_to_frame():
    data = blobs(10)
    model = trained(data)
    frame = model.to_frame(data)
    assert list(frame.columns) == ["id", "label", "p_0", "p_1", "p_2"]
    assert frame["label"].tolist() == [str(label) for label in model.predict(data)]


@pytest.mark.parametrize(
    ("kind", "items", "expected"),
    [
        ("texts", ["a b b", "a c", "d é", "d e e e"], [0.57278, 0.562867, 0.420987, 0.41188]),
        ("images", np.arange(144, dtype=np.uint8).reshape(4, 6, 6) * 7, [0.535535, 0.502787, 0.470003, 0.459147]),
        ("features", [[0, 1], [1, 3], [5, 2], [7, 2]], [0.515505, 0.523974, 0.47811, 0.45967]),
    ],
)
def test_a_network_of_format_1_predicts_as_it_did_and_saves_again(kind, items, expected, tmp_path):
    model = wsui.load_model(Path(__file__).parent / "format-1" / f"{kind}.safetensors", "cpu")
    model.save(tmp_path / "model")
    for copy in (model, wsui.load_model(tmp_path / "model", "cpu")):
        assert copy.predict_proba(items)[:, 0] == pytest.approx(expected, abs=2e-6)
        assert (copy.record["method"], len(copy.history)) == ("supervised", 3)
