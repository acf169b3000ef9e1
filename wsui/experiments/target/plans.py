"""Which labels to test, and how: the cheapest of a few ways to reach a target from where the test stands."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wsui.analysis.voting import decide, tie_order
from wsui.certificates.betting import Wealth, changed_answers, latest_test, ruling_out, wealth
from wsui.data.dataset import Dataset
from wsui.data.rounds import ALL, Target, asked_items
from wsui.experiments.target.design import Design, cheapest_design
from wsui.experiments.target.doubts import calibration

ANSWERS_PER_ACCEPTED = 0.5
"""With a target on the accepted labels, an answer is asked for if it lets two more labels be accepted."""
PERSISTENCE, HOPELESS = 0.25, 2.0
"""Nearly all labels are given up only after this share was asked, or if the safest seem this many targets wrong."""
RELUCTANCE = 1.1
"""A new test uses up failure probability, so it must be this much cheaper than going on."""
SURELY_WRONG = 0.3
"""A tested label with less probability than this is considered for a change by itself."""
_MARGINS = np.array([0.3, 0.5, 0.65, 0.8, 0.9])
"""The expected errors of the sets that are considered for acceptance, as shares of the target."""

_Ways = Iterator[tuple[np.ndarray, Design, int]]


@dataclass(frozen=True, eq=False)
class Plan:
    """For the test at a ``place`` to bet on the ``labels`` of some ``items``, and to give up on ``rejected`` others."""

    place: int
    labels: np.ndarray
    items: np.ndarray
    doubts: np.ndarray
    design: Design
    rejected: int


class Planner:
    """Plans from a model's probabilities. Draws that are unanswered are expected back, unless they were ``skipped``.

    A label that changes loses what the test has won on it. So it weighs these courses: to keep the tested labels and
    ask for those that now look wrong; to change the worst of them, or all; and to change all and start a new test.
    """

    def __init__(self, data: Dataset, proba: np.ndarray, skipped: np.ndarray | None = None) -> None:
        record, self._data, self._items = data.annotation, data, np.flatnonzero(data.gold < 0)
        self._free = ~np.isin(self._items, asked_items(record.rounds))
        self._skipped = ~self._free & np.isin(self._items, [] if skipped is None else skipped)
        test, newest = latest_test(record.rounds), decide(proba, tie_order(data.for_fit())).astype(np.int16)
        self._place = test[0].place if test else record.next_place
        courses = [(self._place, newest, test)]
        if staked := [one.tested for one in test if one.stake]:
            kept = np.where(np.logical_or.reduce(staked), test[-1].labels, newest)
            doubted = proba[np.arange(len(data)), kept] < SURELY_WRONG
            for labels in (np.where(doubted, newest, kept), kept):
                if (labels != courses[0][1])[self._items].any():
                    courses.insert(0, (self._place, labels, test))
            courses.append((record.next_place, newest, ()))
        calibrated, expected, self._courses = calibration(data), ~self._free & ~self._skipped, []
        for place, labels, rounds in courses:
            doubts, won = calibrated(self._items, labels, proba), wealth(data, labels, rounds)
            won = Wealth(won.base + doubts[expected] @ won.adds[expected], np.where(expected, 0, won.adds))
            self._courses.append((place, labels, doubts, won))

    def plan(self, target: Target) -> Plan:
        """The cheapest plan. Its cost is infinite if too many items were skipped."""
        plan, asked = self._cheapest(target, 1.0), len(asked_items(self._data.annotation.rounds))
        if plan.rejected <= 4 * len(plan.items) or asked > PERSISTENCE * len(self._data):
            return plan
        # One surprising error can darken all the doubts, and giving up is final. So hope that it was chance.
        doubts = np.sort(self._courses[0][2][self._free])
        safest = doubts[: len(doubts) // 4 + 1].mean()
        if safest > HOPELESS * target.max_error:
            return plan
        hopeful = self._cheapest(target, scale := min(_MARGINS[0] * target.max_error / safest, 1.0))
        return hopeful if len(hopeful.items) else self._cheapest(target, scale / 2)

    def _cheapest(self, target: Target, scale: float) -> Plan:
        ways = self._for_all if target.among == ALL else self._for_accepted
        plans = (
            Plan(place, labels, self._items[chosen], scale * doubts[chosen], design, rejected)
            for place, labels, doubts, won in self._courses
            for chosen, design, rejected in ways(target, scale * doubts, won, ruling_out(place, target.confidence))
        )
        return min(plans, key=self._cost)

    def _cost(self, plan: Plan) -> float:
        cost = plan.design.cost + (ANSWERS_PER_ACCEPTED if len(plan.items) else 1) * plan.rejected
        return cost if plan.place == self._place else RELUCTANCE * cost + 5

    def _for_all(self, target: Target, doubts: np.ndarray, won: Wealth, level: float) -> _Ways:
        """Test the free items, or label all but as many as may be wrong. A skipped item uses up one of those."""
        free, skipped = self._free, self._skipped
        allowed = max(target.allowed(len(self._data), 0) - changed_answers(self._data), 0) - int(skipped.sum())
        won = Wealth(won.base + won.adds[skipped].clip(max=won.adds[free].min(initial=np.inf)).sum(), won.adds[free])
        yield free, cheapest_design(doubts[free], won, allowed + 1, level), 0
        if allowed >= 0:
            yield free, Design(max(int(free.sum()) - allowed, 0)), 0

    def _for_accepted(self, target: Target, doubts: np.ndarray, won: Wealth, level: float) -> _Ways:
        """Go on with the candidates so far; or take the least doubtful labels, up to each of a few margins; or none."""
        order = np.flatnonzero(self._free)[np.argsort(doubts[self._free], kind="stable")]
        means = np.cumsum(doubts[order]) / np.arange(1, len(order) + 1)
        rank = np.full(len(doubts), len(doubts))
        rank[order] = np.arange(len(order))
        sets = [rank < size for size in np.unique(np.r_[0, np.searchsorted(means, _MARGINS * target.max_error)])]
        so_far = [one.tested[self._items] & self._free for one in self._data.annotation.rounds[-1:]]
        for chosen in [*so_far, *(one & before for one in sets[1:] for before in so_far), *sets]:
            size = int(np.count_nonzero(chosen))
            errors = target.allowed(len(self._data), size) + 1
            design = cheapest_design(doubts[chosen], won.among(chosen), errors, level, target.max_error)
            yield chosen, design, len(order) - size
