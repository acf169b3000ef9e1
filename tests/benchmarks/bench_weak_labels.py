"""Test accuracy from complementary labels and from bags, on MNIST and CIFAR-10, for the tables of docs/training.md.

Name the tables to make: mnist-complementary, mnist-bags (minutes on a CPU), cifar-complementary, cifar-bags (a GPU).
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


def mnist_complementary():
    training, test = mnist()
    methods = ("ure", "ure-nn", "ure-ga", "scl-nl", "scl-exp", "auto")
    for model in ("linear", "mlp"):
        row(f"MNIST, {model}", with_complementary(training), test, methods, model=model)


def mnist_bags():
    training, test = mnist()
    for size in BAG_SIZES:
        row(
            f"MNIST, mlp, bags of {size}",
            with_bags(training, size),
            test,
            ("llp", "llp-vat", "llp-ot", "auto"),
            model="mlp",
        )


def cifar_complementary():
    training, test = cifar()
    for model in ("resnet", "densenet"):
        row(f"CIFAR-10, {model}", with_complementary(training), test, ("ure", "scl-exp"), model=model, **FROM_SCRATCH)


def cifar_bags():
    training, test = cifar()
    for size in BAG_SIZES:
        name = f"CIFAR-10, wide-resnet, bags of {size}"
        row(name, with_bags(training, size), test, ("llp", "llp-vat"), model="wide-resnet", **FROM_SCRATCH)


def main():
    tables = {
        table.__name__.replace("_", "-"): table
        for table in (mnist_complementary, mnist_bags, cifar_complementary, cifar_bags)
    }
    for name in sys.argv[1:] or ["mnist-complementary"]:
        tables[name]()


if __name__ == "__main__":
    main()
