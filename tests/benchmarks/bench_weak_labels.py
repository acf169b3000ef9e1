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
from wsui.plots.tables import markdown

EXPERIMENTS = {"complementary": "ure-scl", "bags": "bag-size"}
FROM_SCRATCH = {"epochs": 15, "mirror": True}


@cache
def mnist():
    return wsui.load(shared("data/images/mnist.npz"))


@cache
def cifar():
    with tarfile.open(shared("data/images/cifar10-jpeg.tar.gz")) as archive:
        files = {
            m.name: np.asarray(Image.open(io.BytesIO(archive.extractfile(m).read()))) for m in archive if m.isfile()
        }
    truth = np.unique([name.split("/")[1] for name in files], return_inverse=True)[1]
    gold = np.where([name.startswith("train") for name in files], truth, -1)
    return wsui.Dataset.from_arrays(None, gold, truth=truth, images=np.stack(list(files.values())), name="CIFAR-10")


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
        result = wsui.reproduce(EXPERIMENTS[labels], read(), training=settings)
        print(name, markdown(result.table), *result.notes, sep="\n", flush=True)


if __name__ == "__main__":
    main()
