"""The cheapest way to finish the test, if the model's doubts are right. A wrong design costs labels, never validity.

A design has a total bet, and a chance of being drawn for each item. The log wealth that it is expected to gain is
concave in the chances, so for each bet the best chances equate every item's marginal gain. Very doubtful items get the
chance 1: they are simply repaired. The others are sampled, roughly in proportion to the root of their doubt.
"""

from dataclasses import dataclass

import numpy as np

from wsui.certificates.betting import Wealth

BOLDEST = 0.7
"""The most of its wealth that the test may lose to one error."""
_OVERSHOOT = 0.05
_GROUPS = 30
_THRESHOLDS = np.geomspace(1.5, 1e-3, 36)[None, :, None]
_RISKS = np.geomspace(1e-6, BOLDEST, 300)
_MARGINAL_GAINS = _RISKS / (1 - _RISKS) + np.log1p(-_RISKS)


@dataclass(frozen=True)
class Design:
    """A ``bet``, as minus the log of 1 - stake, and the thresholds of doubt above which items are repaired."""

    cost: float
    """The expected number of draws."""
    bet: float = 0.0
    thresholds: tuple[float, float] = (0.0, 0.0)
    mix: float = 0.0
    """The chances lie this far from those of the first threshold to those of the second."""
    bets: float = 0.0
    """What an error has won in earlier rounds, which finding it brings in."""

    def chances(self, doubts: np.ndarray) -> np.ndarray:
        """Each item's chance of being drawn."""
        if not self.bet:
            return np.ones(len(doubts))
        more, fewer = (_chances(doubts, self.bet, threshold, self.bets) for threshold in self.thresholds)
        return more + self.mix * (fewer - more)


def cheapest_design(doubts: np.ndarray, won: Wealth, errors: int, level: float, shrinkage: float = 0.0) -> Design:
    """To raise the log wealth to a ``level`` wherever ``errors`` of some labels are wrong. Its cost may be infinite.

    The labels have these ``doubts``. Each that is labeled by hand lowers the errors to rule out by ``shrinkage``.
    """
    if errors <= 0:
        return Design(np.inf)
    if won.given(errors) >= level:
        return Design(0.0)
    earlier = max(float(np.average(won.adds, weights=doubts)), 0.0)
    sizes, means = _grouped(doubts)
    bets = np.geomspace(0.02 / errors, min(1000 / errors, 1.5), 32)[:, None]
    chances = _chances(means, bets[..., None], _THRESHOLDS, earlier)
    per_error = np.log1p(np.expm1(-bets[..., None]) / chances) + bets[..., None] + earlier
    costs = chances @ sizes
    gains = won.given(errors, bets) + (per_error * chances) @ (sizes * means)
    surplus = gains - (bets + earlier) * shrinkage * costs - level - _OVERSHOOT

    rows, after = np.arange(len(bets)), (surplus >= 0).argmax(axis=1)
    before = (after - 1).clip(0)
    step = surplus[rows, after] / np.maximum(surplus[rows, after] - surplus[rows, before], 1e-12) * (after > 0)
    needed = costs[rows, after] + step * (costs[rows, before] - costs[rows, after])
    needed[surplus[rows, after] < 0] = np.inf
    if np.isinf(needed[best := needed.argmin()]):
        return Design(np.inf)
    thresholds = _THRESHOLDS.item(after[best]), _THRESHOLDS.item(before[best])
    return Design(float(needed[best]), float(bets[best, 0]), thresholds, float(step[best]), earlier)


def _chances(doubts: np.ndarray, bet: np.ndarray | float, threshold: np.ndarray | float, bets: float) -> np.ndarray:
    """The risk of an item is the stake over its chance: the share of the wealth that is lost if it is found wrong."""
    stake = -np.expm1(-bet)
    risks = np.interp((bet + bets) * (threshold / doubts - 1), _MARGINAL_GAINS, _RISKS)
    return stake / np.maximum(risks, stake)


def _grouped(doubts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sizes and mean doubts of groups of similar items."""
    root = np.sqrt(doubts)
    group = (root * (_GROUPS / root.max())).astype(np.intp)
    sizes = np.bincount(group)
    return sizes[sizes > 0].astype(float), np.bincount(group, doubts)[sizes > 0] / sizes[sizes > 0]
