"""Embeddings made ready for comparing items: centred, averaged with their neighbours, and partly whitened."""

import numpy as np
import scipy.sparse as sp

from wsui.data.votes import row_blocks

NEIGHBOURS = 9
"""An item that is among those searched is one of them."""
SAMPLE = 5_000
"""The most items that centres are fitted on, and that neighbours are sought among."""
WHITENING = 12.0
"""Directions with more than this multiple of the mean variance are damped, so that no one topic decides all."""


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row at length 1, or 0."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def neighbour_graph(points: np.ndarray) -> sp.csr_array:
    """Points x points, with rows that sum to 1: the nearest of a sample, and those to whom the point is nearest."""
    stride = 1 + (len(points) - 1) // SAMPLE
    among = points[::stride].T.copy()
    count = min(NEIGHBOURS, among.shape[1])
    blocks = row_blocks(len(points), 512)
    near = np.vstack([np.argpartition(points[block] @ among, -count)[:, -count:] * stride for block in blocks])
    starts = np.arange(len(points) + 1) * count
    links = sp.csr_array((np.ones(near.size, np.float32), near.ravel(), starts), shape=(len(points),) * 2)
    links += links.T
    return sp.csr_array(links / links.sum(axis=1)[:, None])


def attracted(points: np.ndarray, pulls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dimensions x classes centres, from how hard each point pulls each; and each point's closeness to them.

    That closeness leaves the point's own pull out, and has a spread of 1.
    """
    lifts = pulls - np.outer(pulls.sum(axis=1), pulls.sum(axis=0) / pulls.sum())
    sums = points.T @ lifts
    lengths = np.linalg.norm(sums, axis=0) + 1e-9
    from_others = (points @ sums - lifts) / lengths
    size = spread(from_others)
    return sums / lengths / size, from_others / size


def spread(logits: np.ndarray) -> float:
    """The typical standard deviation within a row."""
    return float(np.sqrt(logits.var(axis=1).mean())) + 1e-9


def whitening(points: np.ndarray, above: float = WHITENING) -> np.ndarray:
    """The matrix by which to multiply centred points."""
    energy, axes = np.linalg.eigh(points.T @ points)
    return axes / np.sqrt(np.maximum(energy, 0) + above * energy.mean() + 1e-9)
