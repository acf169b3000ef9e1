"""Bayesian logistic regression on the gold, centred on what the views believe without it.

    logits = sum of coefficient x view  +  trust of each source that votes for the class  +  columns @ slopes

Every parameter has a normal prior. Its mode is found by Newton's method with conjugate gradients, and Laplace's
approximation gives the probability of the gold under each prior, by which several priors are then averaged.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from wsui.analysis.rows import Rows, below_top, probabilities, row_sums
from wsui.content.encoders import Matrix, dense

DENSE_UP_TO = 100_000


@dataclass(frozen=True, eq=False)
class Design:
    """What the regression reads about some rows: their votes, rows x classes ``views``, and ``blocks`` of columns."""

    votes: Rows
    views: list[Any]
    """Arrays or, in a large design, ``LazyLogits``, which are read only through ``take``."""
    blocks: list[Matrix]

    def take(self, rows: np.ndarray | slice) -> Design:
        """Some of the rows."""
        votes = self.votes.take(rows)
        blocks = [votes.mass if part is self.votes.mass else part[rows] for part in self.blocks]
        return Design(votes, [view[rows] for view in self.views], blocks)

    def joined(self, views: Sequence[np.ndarray], blocks: Sequence[Matrix]) -> Design:
        """The same rows with further views and blocks."""
        return Design(self.votes, [*self.views, *views], [*self.blocks, *blocks])


@dataclass(frozen=True, eq=False)
class Prior:
    """Means and standard deviations: per view, per source, and per column of each block."""

    means: np.ndarray
    spreads: np.ndarray
    trust: np.ndarray
    slopes: list[np.ndarray]


@dataclass(frozen=True, eq=False)
class Parameters:
    """The posterior's mode: a coefficient per view, and the ``trust`` that each source's vote adds to its class.

    ``slopes`` has, per block, the columns that the gold touches and their slopes.
    """

    coefficients: np.ndarray
    trust: np.ndarray
    slopes: list[tuple[np.ndarray, np.ndarray]]

    def logits(self, design: Design) -> np.ndarray:
        """Rows x classes."""
        logits, trusted = np.zeros((len(design.votes), design.votes.n_classes)), False
        for (columns, slopes), block in zip(self.slopes, design.blocks, strict=False):
            if len(columns) < block.shape[1] and block.shape[1] * logits.shape[1] > block.size:
                logits += block[:, columns] @ slopes
                continue
            every = np.zeros((block.shape[1], logits.shape[1]), block.dtype)
            every[columns] = slopes
            if block is design.votes.mass:  # The trust joins these slopes, which saves a pass over the votes.
                every, trusted = every + np.kron(self.trust[:, None], np.eye(logits.shape[1])), True
            logits += block @ every
        if not trusted and self.trust.any():
            logits += design.votes.weighted_votes(self.trust)
        for coefficient, view in zip(self.coefficients, design.views, strict=True):
            logits += coefficient * view
        return logits


class Regression:
    """The regression on a few rows, in coordinates where the prior is standard normal."""

    def __init__(self, design: Design) -> None:
        self.votes = design.votes
        self.shape = (len(design.votes), design.votes.n_classes)
        self.views = np.array(design.views, float).reshape(len(design.views), self.shape[0] * self.shape[1])
        self.used = [
            np.unique(block.indices) if isinstance(block, sp.csr_array) else np.arange(block.shape[1])
            for block in design.blocks
        ]
        parts = [block[:, used] for block, used in zip(design.blocks, self.used, strict=True)]
        cells, filled = self.shape[0] * sum(map(len, self.used)), sum(part.size for part in parts)
        if cells <= max(DENSE_UP_TO, 5 * filled):
            self.columns = np.hstack([dense(part) for part in parts], dtype=np.float64)
        else:
            self.columns = sp.hstack([sp.csr_array(part) for part in parts], format="csr", dtype=float)
        self.by_column = self.columns.T

    def scales(self, prior: Prior) -> np.ndarray:
        """The prior's standard deviation for each of ``columns``."""
        return np.concatenate([spread[used] for spread, used in zip(prior.slopes, self.used, strict=True)])

    def along(self, directions: np.ndarray, prior: Prior) -> np.ndarray:
        """Rows x (views + sources): how each parameter shared by the classes moves each row along its direction."""
        votes = self.votes.by_class
        cast = np.diff(votes.indptr)
        sources = np.flatnonzero(cast)
        rows, place = votes.indices // self.shape[1], np.repeat(np.arange(len(sources)), cast[sources])
        moves = votes.data * directions.ravel()[votes.indices] * prior.trust[sources][place]
        views = np.einsum("vrk,rk->rv", self.views.reshape(-1, *self.shape), directions) * prior.spreads
        trust = np.bincount(rows * len(sources) + place, moves, self.shape[0] * len(sources))
        return np.hstack([views, trust.reshape(self.shape[0], len(sources))])

    def gram(self, prior: Prior) -> np.ndarray:
        """Rows x rows: the prior covariance that the columns give to the logits of one class."""
        scaled = self.columns * self.scales(prior)
        return dense(scaled @ scaled.T)

    def solve(self, counts: np.ndarray, prior: Prior) -> tuple[Parameters, np.ndarray, float]:
        """Given the gold ``counts`` per row and class: the mode, its probabilities, and minus its log posterior."""
        # Written out, because the methods of scipy.optimize.minimize take two to three times as long on most real sets.
        n_classes, sizes = self.shape[1], row_sums(counts)
        scale = np.r_[prior.spreads, prior.trust, np.repeat(self.scales(prior), n_classes)]
        first_trust, first_slope = len(prior.spreads), len(prior.spreads) + len(prior.trust)

        def forward(point: np.ndarray) -> np.ndarray:
            point = point * scale
            logits = self.votes.weighted_votes(point[first_trust:first_slope])
            logits += (point[:first_trust] @ self.views).reshape(self.shape)
            logits += self.columns @ point[first_slope:].reshape(-1, n_classes)
            return logits

        def backward(pull: np.ndarray) -> np.ndarray:
            parts = (self.views @ pull.ravel(), self.votes.source_scores(pull), (self.by_column @ pull).ravel())
            return np.concatenate(parts) * scale

        def loss(logits: np.ndarray, point: np.ndarray) -> float:
            gaps = below_top(logits)
            return np.vdot(sizes, np.log(row_sums(np.exp(gaps)))) - np.vdot(counts, gaps) + point @ point / 2

        point, logits = np.zeros(len(scale)), (prior.means @ self.views).reshape(self.shape)
        value = loss(logits, point)
        for _ in range(50):
            proba = probabilities(logits)
            expected = sizes * proba
            residual = backward(counts - expected) - point
            remaining = residual @ residual
            if remaining < 1e-4:
                break
            step, moved, direction = np.zeros_like(point), np.zeros_like(logits), residual
            enough = max(remaining * min(0.05, np.sqrt(remaining) / 10), 1e-5)
            for _ in range(50):
                change = forward(direction)
                curved = backward(expected * (change - row_sums(proba * change))) + direction
                length = remaining / (direction @ curved)
                step += length * direction
                moved += length * change
                residual = residual - length * curved
                remaining, before = residual @ residual, remaining
                if remaining < enough:
                    break
                direction = residual + remaining / before * direction
            length = 1.0
            while (lower := loss(logits + length * moved, point + length * step)) > value and length > 1e-4:
                length /= 2
            point, logits, value = point + length * step, logits + length * moved, lower
        point = point * scale
        slopes = np.split(point[first_slope:].reshape(-1, n_classes), np.cumsum([len(used) for used in self.used])[:-1])
        parameters = Parameters(
            prior.means + point[:first_trust], point[first_trust:first_slope], list(zip(self.used, slopes, strict=True))
        )
        return parameters, probabilities(logits), value

    def complexity(self, proba: np.ndarray, sizes: np.ndarray, prior: Prior) -> float:
        """Half the log determinant of the Hessian: what a loose prior pays for its freedom.

        Exact for two classes. With more, each row's curvature is taken as equal in all directions for the columns,
        and as lying between its likeliest class and the rest for the shared parameters.
        """
        n_classes = self.shape[1]
        curvature = np.sqrt(sizes * np.maximum(1 - row_sums(proba * proba), 0) / (n_classes - 1))
        own = self.gram(prior) * curvature * curvature.T
        directions, top = leading_directions(proba), proba.max(axis=1, keepdims=True)
        leading = own * (directions @ directions.T)
        shared = self.along(directions, prior) * np.sqrt(sizes * top * (1 - top) * n_classes / (n_classes - 1))
        others = (n_classes - 1) * _half_log_determinant(own) - _half_log_determinant(leading) if n_classes > 2 else 0
        return _half_log_determinant(leading + shared @ shared.T) + others


def leading_directions(proba: np.ndarray) -> np.ndarray:
    """Per row: the unit change of logits that favours its likeliest class over its rivals."""
    leaders = np.eye(proba.shape[1])[proba.round(9).argmax(axis=1)]
    directions = leaders - proba + 1e-9 * (leaders - 1 / proba.shape[1])
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _half_log_determinant(matrix: np.ndarray) -> float:
    return np.log(np.linalg.cholesky(matrix + np.eye(len(matrix))).diagonal()).sum()
