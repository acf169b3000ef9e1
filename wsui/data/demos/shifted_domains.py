"""Five digits, and classifiers that each learned them in another domain."""

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.demos.digits import INK, linear_scores, split_digits

DIGITS = (5, 6, 7, 8, 9)
SHARPNESS = 6
"""Turns regression scores, which lie near 0 and 1, into logits."""


def _warped(images: np.ndarray, matrix: list[list[float]], shift: tuple[float, float] = (0, 0)) -> np.ndarray:
    """Resample bilinearly under an affine map about the centre."""
    grid = np.indices((8, 8)).reshape(2, -1) - 3.5
    read_at = np.array(matrix) @ grid + np.array(shift)[:, None]
    weights = np.clip(1 - abs(grid[:, :, None] - read_at[:, None, :]), 0, None).prod(axis=0)
    return (images.reshape(-1, 64) @ weights).reshape(images.shape)


def _domains(images: np.ndarray) -> dict[str, np.ndarray]:
    blur = np.exp(-(np.subtract.outer(range(8), range(8)) ** 2) / 3)
    blur /= blur.sum(axis=0)
    cos, sin = np.cos(np.radians(20)), np.sin(np.radians(20))
    return {
        "blurred": blur.T @ images @ blur,
        "slanted": _warped(images, [[1, 0], [0.4, 1]]),
        "rotated": _warped(images, [[cos, sin], [-sin, cos]]),
        "shifted": _warped(images, [[1, 0], [0, 1]], (0.7, 0.6)),
        "shrunk": _warped(images, [[1.35, 0], [0, 1.35]]),
        "bold": np.minimum(images + np.roll(images, 1, axis=2), INK),
    }


def shifted_domains() -> Dataset:
    """A linear model per domain, voting with probabilities on the undistorted digits."""
    known, items = (part.only(DIGITS) for part in split_digits())
    domains = _domains(known.images)
    scores = [linear_scores(images, known.digits - DIGITS[0], items.images) for images in domains.values()]
    odds = np.exp(SHARPNESS * np.stack(scores, axis=1))
    sources = [f"trained on {name}" for name in domains]
    return items.dataset(odds / odds.sum(2, keepdims=True), items.digits - DIGITS[0], sources=sources, classes=DIGITS)
