"""Test accuracy from complementary labels and from bags, on MNIST and CIFAR-10, for the tables of docs/training.md.

Give "complementary" or "bags", then names from SET_UPS. CIFAR-10 from scratch needs a GPU.
"""

import io
import sys
import tarfile
from functools import cache

import numpy as np
from PIL import Image

import wsui
from tests.support import shared
from wsui.data.weak import with_bags, with_complementary

BAG_SIZES = (16, 32, 64, 128, 256)
FROM_SCRATCH = {"epochs": 15, "mirror": True}


@cache
def mnist():
    arrays = np.load(shared("data/images/mnist.npz"))
    return [wsui.Dataset.from_arrays(None, images=arrays[f"x_{s}"], truth=arrays[f"y_{s}"]) for s in ("train", "test")]


@cache
def cifar():
    with tarfile.open(shared("data/images/cifar10-jpeg.tar.gz")) as archive:
        files = {
            m.name: np.asarray(Image.open(io.BytesIO(archive.extractfile(m).read()))) for m in archive if m.isfile()
        }
    splits = [[name for name in files if name.startswith(split)] for split in ("train", "test")]
    labels = [np.unique([name.split("/")[1] for name in names], return_inverse=True)[1] for names in splits]
    images = [np.stack([files[name] for name in names]) for names in splits]
    return [wsui.Dataset.from_arrays(None, images=x, truth=y) for x, y in zip(images, labels, strict=True)]


def row(name, weak, test, methods, **settings):
    for method in methods:
        model = wsui.train(weak, method, **settings)
        accuracy = (model.predict(test) == test.truth).mean()
        print(f"{name:32} {method:8} {100 * accuracy:5.1f}%  {model.record['seconds']:4.0f} s", flush=True)


SET_UPS = {
    "mnist-linear": (mnist, {"model": "linear"}),
    "mnist-mlp": (mnist, {"model": "mlp"}),
    "cifar-dinov2": (cifar, {"backbone": "dinov2"}),
    **{f"cifar-{name}": (cifar, {"model": name, **FROM_SCRATCH}) for name in ("resnet", "densenet", "wide-resnet")},
}


def main():
    labels, *names = sys.argv[1:] or ["complementary", "mnist-linear", "mnist-mlp"]
    for name in names:
        read, settings = SET_UPS[name]
        training, test = read()
        if labels == "complementary":
            row(name, with_complementary(training), test, ("ure", "scl-exp"), **settings)
        for size in BAG_SIZES if labels == "bags" else ():
            row(f"{name}, bags of {size}", with_bags(training, size), test, ("llp", "llp-vat"), **settings)


if __name__ == "__main__":
    main()
