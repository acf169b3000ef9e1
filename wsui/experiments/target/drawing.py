"""From a plan to its next round: how much of it to do now, and the tossing of the coins."""

from math import ceil, expm1, sqrt
from zlib import crc32

import numpy as np

from wsui.certificates.betting import target_outcome
from wsui.data.dataset import Dataset
from wsui.data.rounds import ALL, Round, Target, asked_items
from wsui.experiments.target.plans import Plan, Planner

LEAST_ROUND = 8
GROWTH, PART = 0.3, 0.25
"""A round is at most this share of the gold so far, and of the labels that are still needed."""
EARLY, SPREAD = 0.2, 0.25
"""Nothing is bet until the gold is this share of the labels still needed. The second share of those draws is random."""
LEARNING = 4
"""Before it gives up on accepting n labels, it learns from this many times the root of n answers."""


def next_round(
    data: Dataset,
    proba: np.ndarray,
    target: Target,
    seed: int,
    skipped: np.ndarray | None = None,
    size: int | None = None,
) -> Round | None:
    """The next round, of about ``size`` draws. None if the target is met, or only unanswered draws are in its way.

    A round may have no draws. ``proba`` is any model's, however old: a poor one costs labels, never validity.
    """
    rounds, unlabeled = data.annotation.rounds, data.gold < 0
    last = rounds[-1] if rounds and rounds[-1].target == target else None
    if last and is_finished(data):
        return None
    # The gold is part of the seed, so that a second run on what a first has left does not toss the same coins.
    random = np.random.default_rng([seed, len(rounds), data.annotation.next_place, crc32(data.gold.tobytes())])
    plan = Planner(data, proba, skipped).plan(target)
    to_learn, tested = labels_to_learn(data, plan), np.isin(np.arange(len(data)), plan.items)
    cost = plan.design.cost + to_learn if np.isfinite(plan.design.cost) else 0
    if not cost and last and not last.forecast and _is_same(plan, tested, last, unlabeled):
        return None

    size = max(LEAST_ROUND, int(min(GROWTH * len(data.gold_items), PART * cost))) if size is None else size
    chances, stake = np.zeros(len(data)), 0.0
    if size and to_learn:
        free = np.setdiff1d(np.flatnonzero(unlabeled), asked_items(rounds))
        weights = np.sqrt(1.01 - proba[free].max(axis=1))
        chances[free] = np.minimum(min(size, to_learn) * weights / weights.sum(), 1)
    elif size and _is_early(data, target, cost, size):
        chances[plan.items] = _to_teach(plan.doubts, size, random)
    elif size and cost:
        chances[plan.items], stake = _part_of(plan, size, random)
    drawn, offset = random.random(len(data)) < chances, 0.0
    if stake:
        chances[plan.items], offset = _priced(chances[plan.items], drawn[plan.items], stake * plan.doubts)
    draws = random.permutation(np.flatnonzero(drawn))
    doubts = (1 - proba[draws, plan.labels[draws]]).clip(0, 1).astype(float)
    return Round(target, plan.labels, tested, stake, draws, chances[draws], doubts, offset, ceil(cost), plan.place)


def is_finished(data: Dataset) -> bool:
    """Whether the latest target is met and, if it is on accepted labels, no answer would be worth its gain."""
    last = data.annotation.rounds[-1]
    return (last.target.among == ALL or not last.forecast) and target_outcome(data).reached


def labels_to_learn(data: Dataset, plan: Plan) -> int:
    """How many answers should still go to the model alone, in the hope that more of its labels can be accepted."""
    if data.annotation.has_tested and len(plan.items):
        return 0
    known = len(np.union1d(data.gold_items, asked_items(data.annotation.rounds)))
    return min(max(int(LEARNING * sqrt(plan.rejected)) - known, 0), plan.rejected)


def _is_early(data: Dataset, target: Target, cost: float, size: int) -> bool:
    """Whether the model still has much to learn. A bet would then hold on to labels that it corrects for nothing."""
    known = len(np.union1d(data.gold_items, asked_items(data.annotation.rounds)))
    return target.among == ALL and not data.annotation.has_tested and known < EARLY * cost and cost > 4 * size


def _to_teach(doubts: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Chances that draw the most doubtful items, and a few of the others to check the model's doubts."""
    chances = np.minimum(SPREAD * size * np.sqrt(doubts) / np.sqrt(doubts).sum(), 1)
    chances[np.lexsort((random.random(len(doubts)), -doubts))[: ceil((1 - SPREAD) * size)]] = 1
    return chances


def _is_same(plan: Plan, tested: np.ndarray, last: Round, unlabeled: np.ndarray) -> bool:
    return not ((plan.labels != last.labels) | (tested != last.tested))[unlabeled].any()


def _part_of(plan: Plan, size: int, random: np.random.Generator) -> tuple[np.ndarray, float]:
    """The chances and the stake that carry out ``size`` draws of a plan.

    The most doubtful items are repaired first, as they teach the model most, and the test speeds up as they run out.
    """
    chances, stake = plan.design.chances(plan.doubts), -expm1(-plan.design.bet)
    repairs = np.flatnonzero(chances >= 1)
    share = min(size / chances.sum(), 1.0)
    if share < 1 or not stake:
        share *= 1 - len(repairs) / chances.sum()
        count = round(min(size, plan.design.cost) - share * chances.sum())
        repairs = random.permutation(repairs)
        repairs = repairs[np.argsort(-plan.doubts[repairs], kind="stable")[: max(count, 1)]]
    chances *= share
    chances[repairs] = 1
    return chances, stake * share


def _priced(chances: np.ndarray, drawn: np.ndarray, expected_losses: np.ndarray) -> tuple[np.ndarray, float]:
    """Raised chances with their log likelihood ratio, which repays what each draw is expected to lose.

    That is a control variate: the wealth then varies only with the errors that the model did not expect.
    """
    gains = 1 / (1 - expected_losses / chances)
    means = 1 - chances + chances * gains
    return np.minimum(chances * gains / means, 1), float(np.log(gains[drawn]).sum() - np.log(means).sum())
