"""HiGHS, called directly: a search solves thousands of programs, each sooner than cvxpy could compile it."""

import highspy
import numpy as np

SOLVED = highspy.HighsModelStatus.kOptimal
INFEASIBLE = (highspy.HighsModelStatus.kInfeasible, highspy.HighsModelStatus.kUnboundedOrInfeasible)

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The rows, columns and values of a matrix's non-zero entries."""


def entries_of(matrix: np.ndarray) -> Entries:
    """The non-zero entries of a dense matrix."""
    rows, columns = np.nonzero(matrix)
    return rows, columns, matrix[rows, columns]


class Solver:
    """Maximises ``gain @ x`` over ``0 <= x <= most`` and ``matrix @ x <= high``. Not for several threads.

    >>> solver = Solver().load(np.array([2.0, 1.0]), np.ones(2), [entries_of(np.ones((1, 2)))], np.array([1.5]))
    >>> solver.maximum(), solver.solution.tolist()
    (2.5, [1.0, 0.5])
    """

    def __init__(self) -> None:
        self._highs = highspy.Highs()
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")

    def load(self, gain: np.ndarray, most: np.ndarray, blocks: list[Entries], high: np.ndarray) -> "Solver":
        """Replace the program. The matrix is the sum of ``blocks``, which do not overlap."""
        rows, columns, values = (np.concatenate(part) for part in zip(*blocks, strict=True))
        order = np.argsort(columns, kind="stable")
        starts = np.searchsorted(columns[order], np.arange(len(gain)))
        sizes = (len(gain), len(high), len(values))
        form = (int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMaximize), 0.0)
        limits = (np.zeros(len(gain)), most, np.full(len(high), -np.inf), high)
        matrix = (starts.astype(np.int32), rows[order].astype(np.int32), values[order].astype(float))
        self._highs.passModel(*sizes, *form, gain, *limits, *matrix, np.zeros(len(gain), np.int32))
        return self

    def require(self, totals: np.ndarray) -> None:
        """Make each row equal its total. The next solve starts from the last basis."""
        rows = np.arange(len(totals), dtype=np.int32)
        self._highs.changeRowsBounds(len(totals), rows, totals, totals)  # type: ignore[attr-defined]

    def maximum(self) -> float | None:
        """The optimal value, or None where the program is infeasible."""
        self._highs.run()
        if self._highs.getModelStatus() not in (SOLVED, *INFEASIBLE):
            self._highs.clearSolver()
            self._highs.run()
        status = self._highs.getModelStatus()
        if status in INFEASIBLE:
            return None
        if status != SOLVED:
            raise RuntimeError(f"HiGHS did not solve a linear program: {status.name}.")
        return self._highs.getObjectiveValue()

    @property
    def solution(self) -> np.ndarray:
        return np.array(self._highs.getSolution().col_value)
