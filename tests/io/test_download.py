"""The public image datasets, in their real layouts, from a stand-in on loopback through the real torchvision."""

import gzip
import hashlib
import pickle
import struct
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import scipy.io
from torchvision import datasets

from tests.io.files import load, write
from wsui.data.cache import cache_folder
from wsui.io.download import download

PIXELS = np.random.default_rng(0).integers(0, 256, (10, 32, 32, 3), np.uint8)
LABELS = list(range(10))


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The address at which ``tmp_path`` is served."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


def fetched(name):
    download(name, cache_folder("datasets") / f"{name}.npz")
    data = load(name)
    assert data.truth[:10].tolist() == LABELS == data.gold[:10].tolist() and (data.gold[-10:] == -1).all()
    return data


@pytest.mark.parametrize(
    ("name", "kind", "first"), [("mnist", "MNIST", "0"), ("fashion-mnist", "FashionMNIST", "T-shirt/top")]
)
def test_idx_files(tmp_path, site, monkeypatch, name, kind, first):
    kind, grey = getattr(datasets, kind), PIXELS[:, :28, :28, 0]
    images, labels = (
        struct.pack(">4i", 2051, *grey.shape) + grey.tobytes(),
        struct.pack(">2i", 2049, 10) + bytes(LABELS),
    )
    files = [
        write(tmp_path / file, gzip.compress(images if "images" in file else labels)) for file, _ in kind.resources
    ]
    monkeypatch.setattr(kind, "mirrors", [site])
    monkeypatch.setattr(kind, "resources", [(path.name, md5(path)) for path in files])
    data = fetched(name)
    assert data.classes[0] == first and np.array_equal(data.images[-10:], grey)


@pytest.mark.parametrize(
    ("name", "kind", "key"), [("cifar-10", "CIFAR10", "labels"), ("cifar-100", "CIFAR100", "fine_labels")]
)
def test_cifars_batches(tmp_path, site, monkeypatch, name, kind, key):
    kind, names = getattr(datasets, kind), [f"thing {number}" for number in range(int(name[6:]))]
    folder, batch = tmp_path / kind.base_folder, {"data": PIXELS.transpose(0, 3, 1, 2).reshape(10, -1), key: LABELS}
    for listing in ("train_list", "test_list"):
        files = [write(folder / file, pickle.dumps(batch)) for file, _ in getattr(kind, listing)]
        monkeypatch.setattr(kind, listing, [[path.name, md5(path)] for path in files])
    meta = write(folder / kind.meta["filename"], pickle.dumps({kind.meta["key"]: names}))
    with tarfile.open(tmp_path / kind.filename, "w:gz") as archive:
        archive.add(folder, kind.base_folder)
    monkeypatch.setattr(kind, "meta", kind.meta | {"md5": md5(meta)})
    monkeypatch.setattr(kind, "url", site + kind.filename)
    monkeypatch.setattr(kind, "tgz_md5", md5(tmp_path / kind.filename))
    data = fetched(name)
    assert list(data.classes) == names and np.array_equal(data.images[-10:], PIXELS)


def test_svhns_matlab_files_in_which_ten_is_the_digit_zero(tmp_path, site, monkeypatch):
    for split in ("train", "test"):
        path = tmp_path / f"{split}_32x32.mat"
        scipy.io.savemat(path, {"X": np.moveaxis(PIXELS, 0, 3), "y": np.array([[10], *np.c_[1:10]], np.uint8)})
        monkeypatch.setitem(datasets.SVHN.split_list, split, [site + path.name, path.name, md5(path)])
    assert np.array_equal(fetched("svhn").images[-10:], PIXELS)
