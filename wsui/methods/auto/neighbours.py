"""Views of the content: each item gets the class that the other items with similar content are believed to have."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from wsui.analysis.rows import probabilities, row_sums, systematic
from wsui.content.encoders import Encoder, Matrix
from wsui.content.fitting import Content
from wsui.data.votes import row_blocks

COMPONENTS = 100
FINE_COMPONENTS = 800
FINE_ITEMS_EACH = 10
FINE_CELLS = 40_000_000
"""A fine view has up to this many components, if there are this many items for each and memory for all."""
RIDGE_ITEMS = 4_000
"""The ridge penalty of a fine view is worth at most this many items, so that more labels teach finer detail."""
COMPONENT_SAMPLE = 4_000
LANDMARKS = 500
NEAREST = 4


@dataclass(frozen=True, eq=False)
class Similarity:
    """Two items are as similar as the product of their rows in ``matrix``, with the columns weighted by ``rarity``."""

    name: str
    matrix: Matrix
    rarity: np.ndarray

    @cached_property
    def to_itself(self) -> np.ndarray:
        return ((self.matrix * self.matrix) @ self.rarity)[:, None]

    def view(self, proba: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Logits of unit size for each item from the ``counted`` other items, and the slopes that give a new item's."""
        balance = (counted @ proba + 1) / (counted.sum() + proba.shape[1])
        lifts = (proba - balance) * counted[:, None] / np.sqrt(balance)
        lifts = (lifts - row_sums(lifts) / lifts.shape[1]).astype(self.matrix.dtype)
        slopes = (self.matrix.T @ lifts) * self.rarity[:, None]
        logits = self.matrix @ slopes - self.to_itself * lifts
        size = np.sqrt(np.square(logits).sum(dtype=float) / len(logits))
        scale = 1 / float(size) if size > 1e-6 else 0.0
        return logits * scale, slopes * scale


@dataclass(frozen=True, eq=False)
class Projection:
    """From an encoder's vectors to the matrices of their similarities. Sparse vectors are used as they are."""

    encoder: Encoder
    axes: np.ndarray | None = None
    landmarks: np.ndarray | None = None

    def matrices(self, vectors: Matrix) -> list[Matrix]:
        """For dense vectors: their principal components, and their nearest landmarks."""
        if self.axes is None or self.landmarks is None:
            return [vectors.astype(float)]
        components = _projected(vectors, self.axes)
        return [components, _nearest(components[:, -self.landmarks.shape[1] :], self.landmarks)]


def similarities(content: Content, fine: bool = False) -> tuple[Projection, list[Similarity]]:
    """The ways in which this content makes items similar, and how to get the same matrices for new items.

    Texts share terms. Dense rows share principal components, as in ridge regression, and nearest landmarks.
    ``fine`` keeps more components, which pays where nearly every item has a label of its own.
    """
    if isinstance(content.matrix, sp.csr_array):
        projection = Projection(content.encoder)
        return projection, [_by_sharing(content.kind, *projection.matrices(content.matrix))]
    hashes = np.einsum("ij,j->i", content.matrix, np.sin(np.arange(1, content.matrix.shape[1] + 1, dtype=np.float32)))
    sample = content.matrix[systematic(hashes, np.ones(len(hashes)), COMPONENT_SAMPLE)[0]].astype(float)
    affordable = min(FINE_COMPONENTS, len(hashes) // FINE_ITEMS_EACH, FINE_CELLS // len(hashes))
    axes = _principal_axes(sample, max(COMPONENTS, affordable * fine))
    if fine:  # Ridge regression needs axes that are uncorrelated on all the items, and the minor ones are not yet.
        components = _projected(content.matrix, axes)
        axes = axes @ np.linalg.eigh(components.T @ components)[1]
    landmarks = sample[:: max(10, len(sample) // LANDMARKS)] @ axes[:, -COMPONENTS:]
    projection = Projection(content.encoder, axes, landmarks)
    components, nearest = projection.matrices(content.matrix)
    energy = np.einsum("ij,ij->j", components, components)
    penalty = energy.mean() * (min(RIDGE_ITEMS / len(components), 1) if fine else 1)
    linear = Similarity(content.kind, components, 1 / (energy + penalty))
    return projection, [linear, _by_sharing(f"nearby {content.kind}", nearest)]


def agreement(view: np.ndarray, proba: np.ndarray) -> float:
    """The factor that makes ``view`` the best predictor of ``proba``: 0 for content that is noise."""
    if not len(view):
        return 0.0
    balance = (np.ones(len(proba)) @ proba + 1e-9) / len(proba)
    base, factor = np.log(balance), 0.0
    for _ in range(8):
        fitted = probabilities(base + factor * view)
        spread = np.vdot(fitted * view, view) - np.square(row_sums(fitted * view)).sum()
        factor += np.clip((np.vdot(proba - fitted, view) - factor) / (spread + 1), -0.5, 0.5)
        base += np.log(balance * len(proba) / (np.ones(len(proba)) @ fitted + 1e-9)) / 2
    return max(factor, 0.0)


def _by_sharing(name: str, matrix: sp.csr_array) -> Similarity:
    return Similarity(name, matrix, 1 / (matrix.sum(axis=0) + 1.5))


def _projected(vectors: Matrix, axes: np.ndarray) -> np.ndarray:
    return np.vstack([vectors[block] @ axes for block in row_blocks(vectors.shape[0])])


def _principal_axes(sample: np.ndarray, count: int) -> np.ndarray:
    """Columns x components. Wide rows are first narrowed by two rounds of subspace iteration."""
    # scikit-learn's PCA is about as quick, but importing it takes a second, several times a small dataset's whole fit.
    basis = np.eye(sample.shape[1]) if sample.shape[1] <= 3 * count else None
    if basis is None:
        basis = np.random.default_rng(0).standard_normal((sample.shape[1], count + 20))
        for _ in range(2):
            basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    narrow = sample @ basis
    energy, axes = np.linalg.eigh(narrow.T @ narrow)
    return basis @ axes[:, energy >= 1e-9 * energy[-1]][:, -count:]


def _nearest(points: np.ndarray, landmarks: np.ndarray) -> sp.csr_array:
    """Points x landmarks, with rows of length 1: the nearest few, each by how much nearer it is than the next."""
    # NearestNeighbors is left out for the same reason as PCA.
    count, parts = min(NEAREST, len(landmarks) - 1), []
    across, half_lengths = landmarks.T.copy(), np.square(landmarks).sum(axis=1) / 2
    for block in row_blocks(len(points)):
        closeness = points[block] @ across - half_lengths
        rows, found, values = np.arange(len(closeness)), [], []
        for _ in range(count + 1):
            found.append(closeness.argmax(axis=1))
            values.append(closeness[rows, found[-1]])
            closeness[rows, found[-1]] = -np.inf
        leads = np.transpose(values)[:, :count] - values[-1][:, None]
        leads /= np.linalg.norm(leads, axis=1, keepdims=True) + 1e-9
        entries = (leads.ravel(), np.transpose(found)[:, :count].ravel(), np.arange(len(rows) + 1) * count)
        parts.append(sp.csr_array(entries, shape=closeness.shape))
    return sp.vstack(parts, format="csr")
