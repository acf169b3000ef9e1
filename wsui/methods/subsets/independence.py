"""The error that a majority vote would have if its sources were wrong, and silent, independently of each other."""

import numpy as np

from wsui.analysis.voting import Subset, decide, tie_order
from wsui.data.dataset import Dataset
from wsui.methods.subsets.statistics import coverage, error_rates

DRAWS = 20_000


def independent_error(data: Dataset, subset: Subset) -> float | None:
    """At the measured error rates and coverages; None without gold. A source with no gold vote counts as guessing.

    It is exact for two classes. For more it is simulated, with a wrong vote equally likely for each other class.

    >>> data = Dataset.from_arrays([[0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1]], [0, 0, 0, 1])
    >>> independent_error(data, Subset((0, 1, 2)))
    0.15625
    """
    classes, order = len(data.classes), tie_order(data)
    if not len(data.gold_items) or classes < 2:
        return None
    shares = np.bincount(data.gold[data.gold_items], minlength=classes)[order] / len(data.gold_items)
    voting = coverage(data)[list(subset.members)]
    rates = error_rates(data, subset, unmeasured=1 - 1 / classes)
    chances = np.column_stack([voting * rates, 1 - voting, voting * (1 - rates)])
    if classes > 2:
        return _simulated(chances[np.lexsort(chances.T)], shares)
    margins = np.ones(1)
    for wrong_silent_right in chances:
        margins = np.convolve(margins, wrong_silent_right)
    return float(margins[: len(chances)].sum() + margins[len(chances)] * shares[1])


def _simulated(chances: np.ndarray, shares: np.ndarray) -> float:
    """``shares`` lists the classes in the order in which they win ties."""
    rng, classes = np.random.default_rng(0), len(shares)
    truth, counts = rng.choice(classes, DRAWS, p=shares), np.zeros((DRAWS, classes), np.int16)
    for wrong, silent, _ in chances:
        voters = rng.choice(DRAWS, round(DRAWS * (1 - silent)), replace=False) if silent else np.arange(DRAWS)
        slips = rng.random(len(voters)) * (1 - silent) < wrong
        counts[voters, (truth[voters] + slips * rng.integers(1, classes, len(voters))) % classes] += 1
    return float(np.mean(decide(counts, np.arange(classes)) != truth))
