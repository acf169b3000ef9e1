"""An exported network gives the same probabilities in ONNX Runtime, in a process without wsui or torch."""

import subprocess
import sys

import numpy as np
import pytest

import wsui
from tests.support import ROOT
from wsui.cli import main

RUN = """
import collections, json, re, sys, numpy as np, onnxruntime
for name, given in np.load("inputs.npz").items():
    session = onnxruntime.InferenceSession(f"{name}.onnx")
    about = {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}
    assert about["classes"] == ["no", "yes"]
    if "terms" in about:
        rows = [re.findall(about["token_pattern"], re.sub("[1-9]", "0", text.lower())) for text in given]
        counts = [collections.Counter([*row, *map(" ".join, zip(["", *row], row))]) for row in rows]
        given = [[count[term] for term in about["terms"]] for count in counts]
    np.save(name, session.run(["probabilities"], {"input": np.array(given, np.float32)})[0])
assert not {"wsui", "torch"} & set(sys.modules)
"""


def test_each_kind_of_input(tmp_path):
    pytest.importorskip("onnxruntime")
    rng, gold = np.random.default_rng(0), np.arange(40) % 2
    content = {
        "features": (rng.normal(5, 3, (40, 3)) + gold[:, None]).astype(np.float32),
        "images": (rng.integers(0, 99, (40, 8, 8, 3)) + 50 * gold[:, None, None, None]).astype(np.uint8),
        "texts": np.array([f"{'Win win $25' if label else 'Hello'} {'xyz'[rng.integers(3)]}" for label in gold]),
    }
    expected = {}
    for (kind, values), network in zip(content.items(), ("mlp", "cnn", "linear"), strict=True):
        data = wsui.Dataset.from_arrays(None, gold, classes=["no", "yes"], **{kind: values})
        model = wsui.train(data, "supervised", model=network, epochs=5)
        model.save(tmp_path / kind)
        assert main(["export", str(tmp_path / kind), "-o", str(tmp_path / f"{kind}.onnx")]) == 0
        assert str(ROOT).encode() not in (tmp_path / f"{kind}.onnx").read_bytes()
        expected[kind] = model.predict_proba(values)
    np.savez(tmp_path / "inputs", **content | {"images": content["images"].transpose(0, 3, 1, 2)})
    subprocess.run([sys.executable, "-I", "-c", RUN], cwd=tmp_path, check=True)
    for kind, proba in expected.items():
        assert np.load(tmp_path / f"{kind}.npy") == pytest.approx(proba, abs=1e-5) and proba.std() > 0.001
