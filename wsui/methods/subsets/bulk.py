"""Thousands of distribution programs for two classes at once, by a dual simplex method on stacked arrays.

Each has a row per source, so a few pivots solve it, and calling a solver would cost ten times more than they do.
The ratio test takes long steps: it passes over a pattern by moving all of its items.
Without this, searches of AwA2 tasks take 5 to 25 times as long.
"""

import numpy as np

from wsui.data.votes import row_blocks

TOLERANCE = 1e-8
NUDGE = 1e-8
"""The gains differ by this much, so that no step is empty and the method cannot cycle."""
MOST_PIVOTS = 60
CELLS = 40_000


def maxima(matrix: np.ndarray, sizes: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Per row of ``sizes`` and ``room``: the greatest ``x.sum()`` with ``0 <= x <= sizes``, ``matrix @ x <= room``.

    Infeasible programs give infinity, and any left unsolved NaN.

    >>> maxima(np.array([[1.0, 2.0]]), np.array([[3.0, 3.0], [1.0, 1.0]]), np.array([[5.0], [-1.0]])).tolist()
    [4.0, inf]
    """
    step = max(1, CELLS // sum(matrix.shape))
    parts = [_solve(matrix, sizes[block], room[block]) for block in row_blocks(len(room), step)]
    return np.concatenate([np.empty(0), *parts])


def _solve(matrix: np.ndarray, sizes: np.ndarray, room: np.ndarray) -> np.ndarray:
    (rows, patterns), count = matrix.shape, len(room)
    columns = np.hstack([matrix, np.eye(rows)])
    most = np.hstack([sizes, np.full((count, rows), 1e18)])
    gain = np.r_[1 + NUDGE * (np.arange(patterns) * 0.6180339887 % 1), np.zeros(rows)]
    reduced, inverse = np.tile(gain, (count, 1)), np.tile(np.eye(rows), (count, 1, 1))
    basis = np.tile(patterns + np.arange(rows), (count, 1))
    side = np.tile(np.sign(gain), (count, 1))  # 1 at the upper limit, -1 at the lower, 0 in the basis
    result = np.full(count, np.nan)
    left: np.ndarray = np.arange(count)

    for _ in range(MOST_PIVOTS):
        each, at_limit = np.arange(len(left)), most * (side > 0)
        basic = (inverse @ (room - at_limit @ columns.T)[:, :, None])[:, :, 0]
        breach = np.maximum(-basic, basic - most[each[:, None], basis])
        row = (breach * np.abs(breach) / np.einsum("bij,bij->bi", inverse, inverse)).argmax(axis=1)
        breach, below = breach[each, row], basic[each, row] < 0
        solved = breach <= TOLERANCE
        result[left[solved]] = at_limit[solved].sum(axis=1) + (basic * (basis < patterns))[solved].sum(axis=1)

        pivot_row = inverse[each, row] @ columns
        entering, passed, stuck = _long_step(pivot_row * side * np.where(below, 1, -1)[:, None], reduced, most, breach)
        result[left[stuck & ~solved]] = np.inf
        going = np.flatnonzero(~(solved | stuck))
        if not len(going):
            break
        if len(going) < len(left):
            left, most, room, reduced, inverse, basis, side = _kept(
                going, left, most, room, reduced, inverse, basis, side
            )
            pivot_row, row, below, entering, passed = _kept(going, pivot_row, row, below, entering, passed)
            each = np.arange(len(left))

        pivot = pivot_row[each, entering]
        reduced -= (reduced[each, entering] / pivot)[:, None] * pivot_row
        side *= 1 - 2 * passed.view(np.int8)
        side[each, basis[each, row]], side[each, entering], basis[each, row] = np.where(below, -1, 1), 0, entering
        column, lead = inverse @ columns.T[entering][:, :, None], inverse[each, row] / pivot[:, None]
        inverse -= column * lead[:, None, :]
        inverse[each, row] = lead
    return result


def _kept(programs: np.ndarray, *parts: np.ndarray) -> list[np.ndarray]:
    return [part[programs] for part in parts]


def _long_step(
    relief: np.ndarray, reduced: np.ndarray, most: np.ndarray, breach: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The column that enters, those that move to their other limit, and where all of them cannot mend the breach."""
    each, helps = np.arange(len(breach)), relief > 1e-9
    price = np.abs(reduced) / np.maximum(relief, 1e-200)
    order = np.argsort(price, axis=1)
    flat = order + (each * price.shape[1])[:, None]
    short = np.cumsum((relief * helps * most).ravel()[flat], axis=1) < (breach - TOLERANCE)[:, None]
    passed = np.empty(price.shape, bool)
    passed.ravel()[flat] = short
    return order[each, short.argmin(axis=1)], passed & helps, short[:, -1]
