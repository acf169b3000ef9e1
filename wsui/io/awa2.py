"""The layout of Animals with Attributes 2: a folder of images per class, and each class's attributes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wsui.errors import InputError, listed
from wsui.io.access import Folders, checked, parsing
from wsui.io.images import images_under

IMAGES = "JPEGImages"
MATRIX = "predicate-matrix-binary.txt"


@dataclass(frozen=True, eq=False)
class AwA2:
    """``matrix`` is classes x attributes. ``paths`` and ``labels`` give each image's file and class number."""

    classes: tuple[str, ...]
    attributes: tuple[str, ...]
    matrix: np.ndarray
    unseen: tuple[str, ...]
    paths: np.ndarray
    labels: np.ndarray


def read_awa2(folder: str | Path, within: Folders = None) -> AwA2:
    """List a folder in this layout. No image is opened."""
    folder = checked(folder, within)
    needed = (IMAGES, "classes.txt", "predicates.txt", MATRIX, "testclasses.txt")
    if missing := [name for name in needed if not (folder / name).exists()]:
        raise InputError(f"{folder.name!r} lacks {listed(missing)}, which the AwA2 layout needs.")
    classes, attributes, unseen = (_names(checked(folder / name, within)) for name in (*needed[1:3], needed[4]))
    with parsing(MATRIX, "a matrix of 0 and 1"):
        matrix = np.loadtxt(checked(folder / MATRIX, within), ndmin=2, encoding="utf-8-sig")
    if matrix.shape != (len(classes), len(attributes)) or not np.isin(matrix, (0, 1)).all():
        raise InputError(
            f"{MATRIX!r} needs a row of {len(attributes)} 0s and 1s for each of the {len(classes)} classes."
        )
    paths = images_under(checked(folder / IMAGES, within), within)
    folders = [path.parent.name for path in paths]
    if strange := sorted({*folders, *unseen} - set(classes)):
        raise InputError(
            f"classes.txt lacks {listed(strange)}, which {IMAGES} or testclasses.txt has. Add or remove them."
        )
    if not paths:
        raise InputError(f"{IMAGES!r} holds no images. It needs a folder of them for each class.")
    number = {name: place for place, name in enumerate(classes)}
    labels = np.array([number[name] for name in folders], np.int32)
    return AwA2(
        classes, attributes, matrix.astype(bool), unseen, np.array([str(path) for path in paths], object), labels
    )


def _names(path: Path) -> tuple[str, ...]:
    """A name on each line, after its number where the lines are numbered."""
    with parsing(path.name, "a list of names"):
        lines = [line.split(maxsplit=1) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    if all(len(line) == 2 and line[0].isdecimal() for line in lines):
        return tuple(name.strip() for _, name in sorted(lines, key=lambda line: int(line[0])))
    return tuple(" ".join(line).strip() for line in lines)
