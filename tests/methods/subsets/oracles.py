"""The programs and the search, stated literally from their definitions. They share no code with wsui's."""

import itertools
from collections import Counter

import cvxpy as cp
import numpy as np

from wsui.data.dataset import Dataset


def dependent(items=300, sources=7, classes=2, gold=120, coverage=1.0, seed=0):
    """Sources that share mistakes on hard items. With two classes, some are worse than chance."""
    rng = np.random.default_rng(seed)
    truth, hard = rng.integers(0, classes, items), rng.random((items, 1)) < 0.2
    wrong = rng.random((items, sources)) < rng.uniform(0.1, 0.3, sources) + 0.3 * hard
    if classes == 2:
        wrong ^= rng.random(sources) < 0.25
    votes = (truth[:, None] + wrong * rng.integers(1, classes, wrong.shape)) % classes
    votes[rng.random(votes.shape) >= coverage] = -1
    return Dataset.from_arrays(votes, truth=truth, classes=[f"c{n}" for n in range(classes)]).reveal(gold, seed)


def hiding(data, sources, share=1):
    """The same data without these sources' votes on a share of the gold items."""
    votes = data.votes.dense()
    votes[np.ix_(data.gold_items[: int(share * len(data.gold_items))], sources)] = -1
    return Dataset.from_arrays(votes, data.gold, classes=data.classes, truth=data.truth)


def measured(data, members, unmeasured=1.0):
    """The members' votes on the items without gold, after flips, and their error rates."""
    votes, known, rates = data.votes.dense()[:, list(members)], data.gold >= 0, []
    for column in votes.T:
        judged = known & (column >= 0)
        rate = (column[judged] != data.gold[judged]).mean() if judged.any() else None
        if len(data.classes) == 2 and rate is not None and rate > 0.5:
            column[column >= 0], rate = 1 - column[column >= 0], 1 - rate
        rates.append(unmeasured if rate is None else rate)
    return votes[~known], np.array(rates)


def solve(objective, constraints):
    problem = cp.Problem(cp.Maximize(objective), constraints)
    problem.solve(solver=cp.SCIPY)
    return problem.value if problem.status == cp.OPTIMAL else None


def pairwise(data, members, minimax=False):
    """Thesis section 4.2, with a tie counted as an error."""
    votes, rates = measured(data, members, unmeasured=np.nan)
    right = np.array(list(itertools.product([False, True], repeat=len(rates))))
    mass = cp.Variable(len(right), nonneg=True)
    constraints = [
        cp.sum(mass) == 1,
        *(~right[:, i] @ mass == rate for i, rate in enumerate(rates) if not np.isnan(rate)),
    ]
    if pairs := list(itertools.combinations(range(len(rates)), 2)):
        differ = np.array([right[:, i] != right[:, j] for i, j in pairs])
        constraints.append(differ @ mass == [np.mean(votes[:, i] != votes[:, j]) for i, j in pairs])
    if minimax:
        return solve(cp.sum(cp.minimum(mass, mass[::-1])) / 2, constraints)
    return solve((right.sum(axis=1) <= len(rates) / 2) @ mass, constraints)


def distribution(data, members, labels=None):
    """A variable per pattern and class. With `labels` their worst error, and without, the minimax error."""
    votes, rates = measured(data, members)
    sizes = Counter(map(tuple, votes))
    patterns, shares = np.array(list(sizes)), np.array(list(sizes.values())) / len(votes)
    mass, classes = cp.Variable((len(sizes), len(data.classes)), nonneg=True), np.arange(len(data.classes))
    constraints = [cp.sum(mass, axis=1) == shares]
    for column, rate in zip(patterns.T, rates, strict=True):
        wrong = (column[:, None] != classes) & (column[:, None] >= 0)
        constraints.append(cp.sum(cp.multiply(wrong, mass)) <= rate * shares[column >= 0].sum())
    if labels is None:
        return solve(1 - cp.sum(cp.max(mass, axis=1)), constraints)
    label_of = dict(zip(map(tuple, votes), labels[data.gold < 0], strict=True))
    return solve(cp.sum(cp.multiply(np.array([label_of[row] != classes for row in sizes]), mass)), constraints)


def greedy(value, sources, largest=9):
    """The least value that the literal search reaches. `value` is infinite for an infeasible subset."""
    best = np.inf
    for start in range(sources):
        subset, current = (start,), np.inf
        while len(subset) + 2 <= min(largest, sources):
            pairs = itertools.combinations(sorted(set(range(sources)) - set(subset)), 2)
            grown = min((tuple(sorted(subset + pair)) for pair in pairs), key=value)
            if value(grown) >= current - 1e-9:
                break
            subset, current = grown, value(grown)
        best = min(best, current)
    return best
