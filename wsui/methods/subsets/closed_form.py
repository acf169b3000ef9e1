"""The pairwise program for three and for five sources, without a solver.

A program's value is the least value of the vertices of its dual, each a linear function of the moments. For these
sizes there are 4 and 1,920 vertices. The tables list one of each set that a renumbering of the sources maps onto each
other, in sixths. The tests derive them afresh, by the double description method.
Without this, searches of AwA2 tasks take two to seven times as long.
"""

from functools import cache
from itertools import permutations

import numpy as np

from wsui.data.votes import row_blocks
from wsui.methods.subsets.pairwise import pairs

VERTICES = {
    3: """
          0   0   0   0   6   6   6
          0   0   0  12   6  -6  -6
    """,
    5: """
          0   0   0   0   0   0   0   0   0   0   6   6   6   6   6   6
          0   0   0   0   0   0   0   0   6   0   6   0   6   0   6   0
          0   0   0   0   0   0   2   2   2   2   2   2   2   2   2   2
          0   0   0   0   0   0   6   0   0   6   6   0   0   6   0   6
          0   0   0   0   0  12  12  12   6 -12   6   0  -6   0  -6   0
          0   0   0   0  12   0   0   0   0   0   6  -6   6  -6   6  -6
          0   0   0   0  12   0   2   2  -4   2   2  -4   2  -4   2  -4
          0   0   0   0  12   0   6   0   0   0   0   0   0  -6   6  -6
          0   0   0   0  16   0   2   2  -2   0   2  -6   4  -6   4  -8
          0   0   0   0  18  18   0  12  -6  -6  12  -6  -6 -18 -18   6
          0   0   0   6   6   0   0   0  -6   6   6   6   0   0  -6   0
          0   0   0   6   6   0   6   6  -6   0   6   0   0  -6  -6   6
          0   0   0   6   6   6   0   0   0   0   0   0   0   0  -6  -6
          0   0   0   6  12   0   0   0  -3   3   0  -3   3  -3  -3  -6
          0   0   0   6  12   0   0   0   0   0   0  -6   6  -6   0  -6
          0   0   0   6  18   0   0   0  -6   6   0  -6   6   0  -6 -12
          0   0   0  12   6   6   0   0   6  -6   0  -6   6  -6  -6  -6
          0   0   0  18   0   0   0  -6   6   0  -6   0   6  -6  -6   0
          0   0   0  24   0   0   0 -12   6   6   0   0   0 -12 -12   6
          0   0   3   3   6   3   0   0   0   0   0  -3   0  -3   0  -3
          0   0   3   9   0   3   0  -3   3   0  -3   0   0  -3  -3   0
          0   0   4   0  12   0   0   2  -4   2   0  -4   0  -4   2  -4
          0   0   6   0   0   6  -6   0  12  -6   6  -6   6   0   6  -6
          0   0   6   0   0   6  -6  12  12  -6  -6  -6   6  12  -6  -6
          0   0   6   0   0   6   6  12   0  -6   6  -6  -6   0  -6   6
          0   0   6   6   0   6  -6  -6  12  -6   6  -6   6  -6   6  -6
          0   0   6   6   0   6  -3  -3   6  -3   0  -3   0  -3   0  -3
          0   0   6   6   0   6   6   6   0  -6   6  -6  -6  -6  -6   6
          0   0   6  12   0   6  -6  -6  12  -6   0  -6   6  -6   0  -6
          0   0   6  12   0   6   0   0   6  -6   0  -6   0  -6  -6   0
          0   0   6  12   0  12   0 -12  12 -12   0  -6   0  -6   6  -6
          0   0   9   9   0   3  -3  -3   6  -3   0  -6   0  -6   0   0
          0   0   9   9   0   3   0   0   3  -3   0  -6  -3  -6  -3   3
          0   0  12   6   0   6  -6   0   6  -6   0  -6   0  -6   0   0
          0   0  12   6   0   6   0  -6  12  -6  -6   0  -6  -6   6  -6
          0   0  12   6   0   6   0   6   0  -6   0  -6  -6  -6  -6   6
          0   0  12  12   0   6   0   0   6  -6   6 -12  -6 -12  -6   6
          0   0  12  12   0  12 -12 -12  24 -12   6 -12   6 -12   6 -12
          0   0  12  12   0  12  -6 -12  18 -12   6 -12   0 -12   6  -6
          0   0  12  12   0  12   6 -12   0   6 -12 -12   6  12 -12 -12
          0   2   2   2   6   2   0   0  -2   0   0  -2   0  -2   0  -2
          0  12  12   0   0   0   0   0  -6  -6   0  -6  -6   0   0   6
          6  -6  -6  -6  -6  -6   6   6   6   6   6   6   6   6   6   6
          6  -6  -6  -6  -6  36   6   6   6 -12   6   6 -12   6 -12 -12
          6  -6  -6  -6  18  -6   6   6  -6   6   6  -6   6  -6   6  -6
          6  -6  -6  -6  18  -6  18   6  -6   6  18 -18  18  -6   6  -6
          6  -6  -6   6   6  -6   6   6  -6   6   6   6   6  -6  -6   6
          6  -6   0  -6  -6  30   6   6   6 -12   6   0 -12   6 -12  -6
          6  -6   6  -6  18  -6   0   6  -6   6   0  -6   0  -6   6  -6
          6   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0
          6  18  18  -6  -6  -6   0  -6  -6  -6  -6  -6  -6   6   6   6
         42 -42 -18 -18 -18 -18  18  18  18  18   6   6   6   6   6   6
    """,
}


@cache
def vertices(size: int) -> np.ndarray:
    """Every vertex of the dual program, as a row of weights on the moments."""
    listed = np.array(VERTICES[size].split(), np.int8).reshape(-1, 1 + size * (size + 1) // 2)
    (first, second), orders = pairs(size), np.array(list(permutations(range(size))))
    place = np.zeros((size, size), int)
    place[first, second] = place[second, first] = 1 + size + np.arange(len(first))
    columns = np.column_stack([np.zeros(len(orders), int), 1 + orders, place[orders[:, first], orders[:, second]]])
    rows = np.ascontiguousarray(listed[:, columns]).reshape(-1, listed.shape[1])
    return rows[np.unique(rows.view(f"V{rows.shape[1]}"), return_index=True)[1]] / 6


def values(size: int, moments: np.ndarray) -> np.ndarray:
    """The program's value for each row of moments, all of which must be feasible."""
    weights = vertices(size).T
    chunks = [(moments[block] @ weights).min(axis=1) for block in row_blocks(len(moments), 64)]
    return np.maximum(np.concatenate([np.empty(0), *chunks]), 0)
