"""Ten digits, and rules that each vote for one of them or abstain."""

from itertools import combinations

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.demos.digits import split_digits

RULES_PER_DIGIT = 3
ROWS = {"1": np.s_[:2], "2": np.s_[2:4], "3": np.s_[4:6], "4": np.s_[6:]}
COLUMNS = {"L": np.s_[:3], "M": np.s_[3:5], "R": np.s_[5:]}
ZONES = {side + row: np.s_[:, ROWS[row], COLUMNS[side]] for row in ROWS for side in COLUMNS}
TESTS = [f"{zone} {state}" for state in ("blank", "inked") for zone in ZONES]


def _ink(images: np.ndarray) -> np.ndarray:
    return np.column_stack([images[zone].sum(axis=(1, 2)) for zone in ZONES.values()])


def pixel_rules() -> Dataset:
    """For each digit, the triples of tests on a zone's ink that picked it out best in training."""
    known, items = split_digits()
    low, high = np.quantile(_ink(known.images), [0.4, 0.6], axis=0)
    in_training, on_items = (np.hstack([ink <= low, ink >= high]) for ink in map(_ink, (known.images, items.images)))
    rules = np.array(list(combinations(range(len(TESTS)), 3)))
    fired = np.logical_and.reduce(in_training[:, rules], axis=2)
    votes = {}
    for digit in range(10):
        merit = fired[known.digits == digit].sum(axis=0) / (fired.sum(axis=0) + 15)
        for _ in range(RULES_PER_DIGIT):
            rule = rules[merit.argmax()]
            name = f"{digit} if " + ", ".join(TESTS[test] for test in rule)
            votes[name] = np.where(on_items[:, rule].all(axis=1), digit, -1)
            merit[np.isin(rules, rule).sum(axis=1) > 1] = -1
    return items.dataset(np.column_stack(list(votes.values())), items.digits, sources=list(votes), classes=range(10))
