"""The handwritten digits that scikit-learn ships, and two small classifiers to train on them."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from wsui.data.dataset import Dataset

TRAINING = 400
INK = 16
ITEMS = (
    "The items are 8 x 8 handwritten digits from the UCI optical recognition dataset (E. Alpaydin and C. Kaynak), as "
    "shipped with scikit-learn."
)
CREDIT = f"{ITEMS} The sources were trained on its first {TRAINING} digits, which are not items."


@dataclass(frozen=True)
class Digits:
    """Images with ink from 0 to ``INK``, the digit each shows, and its row in the file."""

    images: np.ndarray
    digits: np.ndarray
    rows: np.ndarray

    def only(self, digits: tuple[int, ...]) -> "Digits":
        kept = np.isin(self.digits, digits)
        return Digits(self.images[kept], self.digits[kept], self.rows[kept])

    def dataset(self, votes: np.ndarray | None, truth: np.ndarray, **names: Any) -> Dataset:
        """These digits as items, drawn dark on white."""
        images = (255 - self.images * (255 / INK)).round().astype(np.uint8)
        ids = [f"image {row:04d}" for row in self.rows]
        return Dataset.from_arrays(votes, truth=truth, images=images, ids=ids, notes=[CREDIT], **names)


def split_digits() -> tuple[Digits, Digits]:
    """The digits that train the sources, and those they vote on.

    The file is read directly, as importing scikit-learn would add a second to the dashboard's start.
    """
    package = find_spec("sklearn")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("The demos need scikit-learn, which holds their digits.")
    table = np.loadtxt(Path(package.origin).parent / "datasets/data/digits.csv.gz", delimiter=",", dtype=np.int64)
    columns = (table[:, :-1].reshape(-1, 8, 8).astype(float), table[:, -1], np.arange(len(table)))
    return Digits(*(part[:TRAINING] for part in columns)), Digits(*(part[TRAINING:] for part in columns))


def nearest_neighbour(known: np.ndarray, labels: np.ndarray, images: np.ndarray) -> np.ndarray:
    """For each image, the label of the closest known one."""
    known, images = known.reshape(len(known), -1), images.reshape(len(images), -1)
    return labels[((known**2).sum(axis=1) - 2 * images @ known.T).argmin(axis=1)]


def linear_scores(known: np.ndarray, labels: np.ndarray, images: np.ndarray) -> np.ndarray:
    """Images x classes: ridge regression of each class's indicator on the pixels."""
    known, images = known.reshape(len(known), -1) / INK, images.reshape(len(images), -1) / INK
    centre, targets = known.mean(axis=0), np.eye(labels.max() + 1)[labels]
    known = known - centre
    weights = np.linalg.solve(known.T @ known + np.eye(known.shape[1]), known.T @ targets)
    return (images - centre) @ weights + targets.mean(axis=0)
