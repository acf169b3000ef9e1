import subprocess
import sys

import pytest

import wsui
from tests.learning.cases import blobs, patches
from tests.support import ROOT, planted
from wsui.data.weak import with_bags
from wsui.learning import devices, options


def test_what_applies():
    demo = wsui.demo("shifted-domains")
    assert options.methods_for(demo) == ["auto", "end-model", "amcl", "supervised"]
    assert options.methods_for(demo.reveal(0)) == ["auto", "end-model"]
    assert options.methods_for(planted()) == options.methods_for(blobs()) == []
    assert options.models_for(blobs()) == options.models_for(patches(), "dinov2") == ["mlp", "linear"]
    assert options.models_for(patches())[0] == "cnn"
    assert [options.models_for(with_bags(patches(), size))[0] for size in (16, 96)] == ["cnn", "mlp"]


def test_votes_without_content_are_refused():
    with pytest.raises(wsui.InputError, match="images, features or text"):
        options.check(planted())


def test_asking_for_the_device_loads_no_torch():
    script = "import sys, wsui.learning.embedding, wsui.learning.options as options\n"
    script += "print(options.describe_device('cpu'), 'torch' in sys.modules)"
    answer = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT, check=True).stdout
    assert answer.startswith("CPU, ") and answer.endswith(" False\n")


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_auto_takes_cuda_then_mps_then_the_cpu(cuda, mps, chosen, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: cuda)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: mps)
    assert devices.open_device().type == chosen
    if not cuda:
        with pytest.raises(wsui.InputError, match="no CUDA device"):
            devices.open_device("cuda")
