"""The layout of DomainNet: <domain>/<class>/<image>, with optional lists such as <domain>_train.txt."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wsui.errors import InputError
from wsui.io.access import Folders, checked, parsing
from wsui.io.images import images_under, relative_names


@dataclass(frozen=True, eq=False)
class Domains:
    """Per image: its file, class number, domain number, and whether its domain's test list has it."""

    domains: tuple[str, ...]
    classes: tuple[str, ...]
    paths: np.ndarray
    labels: np.ndarray
    domain_of: np.ndarray
    test: np.ndarray


def read_domains(folder: str | Path, within: Folders = None) -> Domains:
    """List a folder in this layout. No image is opened. A domain with a training list has only its listed images."""
    folder = checked(folder, within)
    paths = images_under(folder, within) if folder.is_dir() else []
    found = {
        name: path for name, path in zip(relative_names(folder, paths), paths, strict=True) if name.count("/") == 2
    }
    domains = {name.partition("/")[0] for name in found}
    train, test = (
        {domain: _listed(folder / f"{domain}_{split}.txt", within) for domain in domains} for split in ("train", "test")
    )
    names = [
        name
        for name in found
        if not train[domain := name.partition("/")[0]] or name in train[domain] or name in test[domain]
    ]
    if len({name.partition("/")[0] for name in names}) < 2:
        raise InputError(f"{folder.name!r} needs at least two domains, each laid out as <domain>/<class>/<image>.")
    parts = np.array([name.split("/")[:2] for name in names])
    (domain_names, domain_of), (classes, labels) = (np.unique(column, return_inverse=True) for column in parts.T)
    return Domains(
        tuple(domain_names.tolist()),
        tuple(classes.tolist()),
        np.array([str(found[name]) for name in names], object),
        labels.astype(np.int32),
        domain_of.astype(np.int32),
        np.array([name in test[name.partition("/")[0]] for name in names]),
    )


def is_list(path: Path) -> bool:
    """Whether a file is the training list of a domain beside it."""
    return path.name.endswith("_train.txt") and (path.parent / path.name.removesuffix("_train.txt")).is_dir()


def _listed(path: Path, within: Folders) -> set[str]:
    if not path.exists():
        return set()
    with parsing(path.name, "a list of 'path label'"):
        lines = checked(path, within).read_text("utf-8-sig").splitlines()
    return {line.rsplit(maxsplit=1)[0].strip().replace("\\", "/") for line in lines if line.strip()}
