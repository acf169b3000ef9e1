import subprocess
import sys

import numpy as np
import pytest
import torch

import wsui
from tests.learning.cases import blobs, patches
from tests.support import ROOT
from wsui.content import devices
from wsui.jobs.device import describe_device
from wsui.learning.inputs import LAYER_VALUES


def test_asking_for_the_device_loads_no_torch():
    script = "import sys, wsui.learning.embedding; from wsui.jobs.device import describe_device\n"
    script += "print(describe_device('cpu'), 'torch' in sys.modules)"
    answer = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT, check=True).stdout
    assert answer.startswith("CPU, ") and answer.endswith(" False\n")
    with pytest.raises(wsui.InputError, match="no device named 'tpu'"):
        describe_device("tpu")


def pretend(monkeypatch, cuda=False, mps=False, broken=(), nvidia_smi=None):
    def try_out(kind):
        if kind in broken:
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore advice")

    monkeypatch.setattr(devices, "_is_present", {"cuda": cuda, "mps": mps, "cpu": True}.get)
    monkeypatch.setattr("shutil.which", lambda name: nvidia_smi)
    monkeypatch.setattr(devices, "_try_out", try_out)


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_auto_takes_cuda_then_mps_then_the_cpu(cuda, mps, chosen, monkeypatch):
    pretend(monkeypatch, cuda, mps)
    assert devices.open_device().type == chosen
    assert devices.unused_gpus("auto", devices.open_device()) == []
    if not cuda:
        with pytest.raises(wsui.InputError, match="no CUDA device"):
            devices.open_device("cuda")


def test_a_card_without_kernels_is_passed_over_with_the_reason(monkeypatch):
    data = blobs().reveal(30)
    pretend(monkeypatch, cuda=True, broken=["cuda"])
    record = wsui.train(data, "supervised", epochs=1).record
    assert record["device"].startswith("CPU")
    assert record["notes"][0].endswith("no kernel image is available for execution on the device.")
    with pytest.raises(wsui.InputError, match="no kernel image"):
        devices.open_device("cuda")


def test_a_build_without_cuda_says_so_beside_an_nvidia_card(monkeypatch):
    pretend(monkeypatch, nvidia_smi="nvidia-smi.exe")
    monkeypatch.setattr("torch.version.cuda", None)
    assert "built without CUDA" in devices.unused_gpus("auto", devices.open_device())[0]
    assert devices.unused_gpus("cpu", devices.open_device("cpu")) == []


@pytest.mark.parametrize(
    "words",
    [
        "DefaultCPUAllocator: not enough memory: you tried to allocate 12884901888 bytes.",
        "DefaultCPUAllocator: can't allocate memory: you tried to allocate 12884901888 bytes.",
        "Invalid buffer size: 12.00 GB",
        "MPS backend out of memory (MPS allocated: 8.1 GB)",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
    ],
)
def test_each_systems_out_of_memory_halves_the_batch(words):
    def work(size):
        if size > 20:
            raise RuntimeError(words)
        return size

    assert devices.with_smaller_batches(work, 64) == 16
    words = "Another fault"
    with pytest.raises(RuntimeError, match=words):
        devices.with_smaller_batches(work, 64)


@pytest.mark.parametrize("name", ["cnn", "resnet", "wide-resnet", "densenet"])
def test_no_layer_of_a_prediction_batch_outgrows_the_limit(name, monkeypatch):
    model, limit = wsui.train(patches(4).reveal(4), "supervised", model=name, epochs=1), LAYER_VALUES // 256
    data, sizes = patches(40), []
    whole = model.predict_proba(data)
    monkeypatch.setattr("wsui.learning.inputs.LAYER_VALUES", limit)
    with torch.nn.modules.module.register_module_forward_hook(lambda layer, x, output: sizes.append(output.numel())):
        np.testing.assert_allclose(model.predict_proba(data), whole, atol=1e-3)
    assert limit / 10 < max(sizes) <= limit
