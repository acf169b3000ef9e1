"""torchvision's image datasets, by name. A child process downloads each once, so that this one loads no torch."""

from pathlib import Path

from wsui.data.cache import cache_folder
from wsui.errors import InputError
from wsui.io.access import run_module
from wsui.io.names import plain

NAMED = {
    "mnist": "MNIST",
    "fashion-mnist": "Fashion-MNIST",
    "cifar-10": "CIFAR-10",
    "cifar-100": "CIFAR-100",
    "svhn": "SVHN",
}


def dataset_named(text: str) -> str | None:
    """The key of the dataset that a name such as "CIFAR10" stands for."""
    return next((name for name in NAMED if plain(name) == plain(text) and "/" not in text), None)


def downloaded(name: str) -> Path:
    """The dataset's arrays in the cache, fetched first if they are not there."""
    path = cache_folder("datasets") / f"{name}.npz"
    if not path.exists():
        try:
            run_module("wsui.io.download", name, path)
        except ChildProcessError as error:
            raise InputError(
                f"{NAMED[name]} could not be downloaded ({error}). It needs the internet once. Offline, put "
                f"torchvision's files into {str(path.parent)!r}, or load a folder of images instead."
            ) from error
    return path
