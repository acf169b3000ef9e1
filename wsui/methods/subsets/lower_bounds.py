"""Proves in bulk that pairwise programs have a value above a ceiling, by finding a feasible point above it.

Each Newton step projects the masses onto the constraints, in a metric that changes small masses little. Masses that
it would make negative shrink instead. A few steps usually reach a point, at a third of the cost of solving.
Without this, searches of large AwA2 tasks take up to five times as long.
"""

from functools import cache

import numpy as np

from wsui.data.votes import row_blocks
from wsui.methods.subsets.pairwise import outcome_moments, vote_fails

RESIDUAL = 1e-8
MARGIN = 1e-5
"""The point exceeds the ceiling by this, which is far more than its residual can be worth."""
MOST_STEPS = 10
CHUNK = 128


def exceed(size: int, moments: np.ndarray, ceiling: float) -> np.ndarray:
    """Per row of moments: True only if the program's value is above the ceiling."""
    totals = np.column_stack([moments, np.full(len(moments), ceiling + MARGIN)])
    typical = np.full((1, 2**size + 1), 0.5**size)
    for _ in range(MOST_STEPS):
        typical *= np.maximum(1 + _step(size, typical, totals.mean(axis=0, keepdims=True)), 0.3)
    return np.concatenate([_find_points(size, typical, totals[block]) for block in row_blocks(len(totals), CHUNK)])


def _find_points(size: int, start: np.ndarray, totals: np.ndarray) -> np.ndarray:
    matrix = _system(size)[0]
    masses, left, found = np.tile(start, (len(totals), 1)), np.arange(len(totals)), np.zeros(len(totals), bool)
    for _ in range(MOST_STEPS):
        growth = 1 + _step(size, masses, totals[left])
        reached = np.abs((masses * np.maximum(growth, 0)) @ matrix.T - totals[left]).max(axis=1) < RESIDUAL
        found[left[reached]] = True
        masses, left = (masses * np.clip(growth, 0.05, 50))[~reached], left[~reached]
        if not len(left):
            break
    return found


def _step(size: int, masses: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The relative change of each mass that meets the totals."""
    matrix, products, place = _system(size)
    normal = (masses @ products).take(place, axis=1)
    normal.reshape(len(masses), -1)[:, :: len(matrix) + 1] *= 1 + 1e-11
    return np.linalg.solve(normal, (totals - masses @ matrix.T)[:, :, None])[:, :, 0] @ matrix


@cache
def _system(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The constraints with a row for the error and its surplus; the distinct products of two rows, and their places."""
    rows = np.vstack([outcome_moments(size), vote_fails(size)])
    matrix = np.column_stack([rows, -np.eye(len(rows))[-1]])
    products = (matrix[:, None].astype(np.int8) * matrix.astype(np.int8)).reshape(len(rows) ** 2, -1)
    _, first, place = np.unique(products.view(f"V{products.shape[1]}"), return_index=True, return_inverse=True)
    return matrix, products[first].T.astype(float, order="C"), place.reshape(len(rows), -1)
