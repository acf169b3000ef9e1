from dataclasses import replace

import numpy as np
import pytest
import torch

import wsui
from tests.learning.cases import Stop, accuracy, blobs, patches, stop_after
from wsui.data.weak import with_bags, with_complementary, with_noisy_labels, with_positives
from wsui.learning import inputs, loop, steps
from wsui.learning.options import MODELS
from wsui.methods.table import TRAINING_METHODS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("method", TRAINING_METHODS)
def test_every_method_learns(method):
    data = with_complementary(with_bags(wsui.demo("shifted-domains"), 16))
    if "noisy" in TRAINING_METHODS[method].needs:
        data = with_noisy_labels(blobs(1000), 0.1)
    elif "positives" in TRAINING_METHODS[method].needs:
        data = with_positives(blobs(1000, classes=2), 250)
    model = wsui.train(data, method, model="mlp")
    assert "CUDA" in model.record["device"]
    assert accuracy(model, data) > (0.6 if method.startswith("ure") else 0.88)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_learns_and_opens_on_the_cpu(name, tmp_path):
    data = with_bags(patches(512), 4)
    model = wsui.train(data, "llp-vat", model=name, epochs=10, mirror=True)
    assert accuracy(model, data) > 0.9
    model.save(tmp_path / "model")
    on_cpu = wsui.load_model(tmp_path / "model", device="cpu")
    np.testing.assert_allclose(on_cpu.predict_proba(data), model.predict_proba(data), atol=0.02)


def test_replaying_the_graph_equals_taking_each_step(monkeypatch):
    data = with_complementary(blobs(1000))
    replayed = wsui.train(data, "scl-nl", model="linear", epochs=4)
    monkeypatch.setattr(steps, "STEPS_BEFORE_RECORDING", 10**9)
    stepped = wsui.train(data, "scl-nl", model="linear", epochs=4)
    np.testing.assert_allclose(replayed.predict_proba(data), stepped.predict_proba(data), atol=1e-4)


def test_no_step_waits_for_the_device(monkeypatch):
    replay = steps.Stepper._replay

    def watched(self, raw, batch):
        torch.cuda.set_sync_debug_mode("error" if self.graph else "default")
        try:
            replay(self, raw, batch)
        finally:
            torch.cuda.set_sync_debug_mode("default")
        replayed.append(self.graph is not None)

    replayed = []
    monkeypatch.setattr(steps.Stepper, "_replay", watched)
    wsui.train(with_bags(patches(512), 4), "llp-vat", model="cnn", epochs=2)
    assert replayed == [False] * 3 + [True] * 13


def test_data_left_on_the_host_trains_alike(monkeypatch):
    data = with_complementary(blobs(1000))
    resident = wsui.train(data, "scl-nl", model="linear", epochs=3)
    monkeypatch.setattr(inputs, "has_room", lambda device, size: False)
    streamed = wsui.train(data, "scl-nl", model="linear", epochs=3)
    np.testing.assert_allclose(streamed.predict_proba(data), resident.predict_proba(data), atol=1e-4)


def test_text_trains():
    data = blobs()
    data = replace(data, features=None, texts=np.array([f"about topic{label}" for label in data.truth], object))
    assert accuracy(wsui.train(with_complementary(data)), data) == 1


def test_a_run_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    data, settings = with_complementary(patches(512)), {"model": "cnn", "epochs": 10, "checkpoint": tmp_path / "kept"}
    with pytest.raises(Stop):
        wsui.train(data, report=stop_after(6), **settings)
    model = wsui.train(data, **settings)
    assert list(model.history["epoch"]) == list(range(1, len(model.history) + 1))
    assert accuracy(model, data) > 0.9


def test_running_out_of_memory_halves_the_batch():
    data = with_complementary(patches(4096, (32, 32, 3)))
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 2 * 2**30
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties(0).total_memory)
    try:
        model = wsui.train(data, "scl-nl", model="wide-resnet", epochs=4, batch_size=4096)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert any("out of memory" in note for note in model.record["notes"])
    assert model.history["loss"].iloc[-1] < model.history["loss"].iloc[0]
