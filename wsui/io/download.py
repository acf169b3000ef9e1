"""Saves one of torchvision's datasets as plain arrays: ``python -m wsui.io.download NAME FILE``."""

import os
import socket
import sys
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from torchvision import datasets

_CLASSES = {"mnist": "MNIST", "fashion-mnist": "FashionMNIST", "cifar-10": "CIFAR10", "cifar-100": "CIFAR100"}


def download(name: str, target: Path) -> None:
    """Write the arrays of both splits to ``target``. torchvision keeps its own files beside it."""
    arrays: dict[str, Any] = {}
    for split in ("train", "test"):
        if name == "svhn":
            part = datasets.SVHN(target.parent, split=split, download=True)
            images, labels = np.moveaxis(part.data, 1, 3), part.labels
        else:
            part = getattr(datasets, _CLASSES[name])(target.parent, train=split == "train", download=True)
            images, labels = part.data, part.targets
        arrays |= {f"x_{split}": np.asarray(images, np.uint8), f"y_{split}": np.asarray(labels, np.int16)}
    if name not in ("mnist", "svhn"):
        arrays["class_names"] = np.array(part.classes)
    unfinished = target.with_name(f".{os.getpid()}-{target.name}")
    np.savez(unfinished, **arrays)
    unfinished.replace(target)


if __name__ == "__main__":
    socket.setdefaulttimeout(30)
    with FileLock(f"{sys.argv[2]}.lock"):
        download(sys.argv[1], Path(sys.argv[2]))
