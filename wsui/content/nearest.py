"""Embeddings made ready for comparing items: centred, averaged with their neighbours, and partly whitened."""

import numpy as np

from wsui.data.votes import row_blocks

NEIGHBOURS = 10
WHITENING = 3.0
"""Directions with more than this multiple of the mean variance are damped, so that no one topic decides all."""


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row at length 1, or 0."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def nearest(points: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """Points x count: the rows of ``among`` with the largest products, in no order."""
    count = min(count, len(among))
    blocks = (points[block] @ among.T for block in row_blocks(len(points), 512))
    return np.vstack([np.argpartition(products, -count, axis=1)[:, -count:] for products in blocks])


def smoothed(points: np.ndarray) -> np.ndarray:
    """Each point plus the mean of its nearest neighbours."""
    near = nearest(points, points, NEIGHBOURS + 1)
    return unit(points + (sum(points[column] for column in near.T) - points) / max(near.shape[1] - 1, 1))


def whitening(points: np.ndarray) -> np.ndarray:
    """The matrix by which to multiply centred points."""
    energy, axes = np.linalg.eigh(points.T @ points)
    return axes / np.sqrt(np.maximum(energy, 0) + WHITENING * energy.mean() + 1e-9)
