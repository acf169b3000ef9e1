"""The betting test against brute force: over every way that the coins can fall, and every possible truth."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from wsui.certificates import betting
from wsui.certificates.evidence import share_of_try
from wsui.data.dataset import Dataset
from wsui.data.provenance import Annotation, Origin
from wsui.data.rounds import Round, Target
from wsui.experiments.target.drawing import _priced


def tossed(labels, tested, stake, chances, drawn, doubts):
    priced, offset = _priced(chances, drawn, stake * doubts)
    draws = np.flatnonzero(drawn)
    return Round(Target(0.1), labels, tested, stake, draws, priced[draws], doubts[draws], offset).check(len(labels), 3)


def dataset(gold, rounds, superseded=()):
    record = Annotation(rounds=tuple(rounds), superseded=np.array(superseded, np.intp).reshape(-1, 2))
    return Dataset.from_arrays(None, gold, classes="abc").with_gold(gold, np.full(len(gold), Origin.TARGETED), record)


def literal_wealth(rounds, truth):
    wealth = 1.0
    for one in rounds:
        wealth *= np.exp(one.offset)
        chance_of = dict(zip(one.draws.tolist(), one.chances, strict=True))
        for item in np.flatnonzero(one.tested & (one.labels != truth)):
            wealth *= (1 - one.stake / chance_of[item] if item in chance_of else 1) / (1 - one.stake)
    return wealth


@pytest.mark.parametrize("seed", range(4))
def test_the_wealth_of_the_truth_has_mean_one(seed):
    rng = np.random.default_rng(seed)
    truth, labels = rng.integers(0, 3, (2, 6))
    tested, chances, doubts, mean = rng.random(6) < 0.8, np.r_[rng.uniform(0.3, 1, 5), 1], rng.random(6), 0.0
    for drawn in map(np.array, product([False, True], repeat=6)):
        one = tossed(labels, tested, 0.25, chances, drawn, doubts)
        wealth = np.exp(betting.wealth(dataset(truth, [one]), labels, (one,)).base)
        assert wealth == pytest.approx(literal_wealth([one], truth))
        mean += np.where(drawn, chances, 1 - chances).prod() * wealth
    assert mean == pytest.approx(1)


@pytest.mark.parametrize("seed", range(12))
def test_the_limit_is_that_of_the_worst_truth_which_is_not_ruled_out(seed):
    """With labels that change between rounds, a changed answer, and other labels to bound than the tested ones."""
    rng, size, rounds = np.random.default_rng(seed), 9, []
    truth, free = rng.integers(0, 3, size), np.ones(size, bool)
    for drawn in np.eye(size, dtype=bool)[:3]:
        labels = np.where(rng.random(size) < 0.85, truth, rng.integers(0, 3, size))
        rounds.append(tossed(labels, free.copy(), 0.3, rng.uniform(0.4, 1, size), drawn, rng.random(size) / 4))
        free &= ~drawn
    earlier, among = (truth[0] + 1) % 3, free & (rng.random(size) < 0.8)
    data, level = dataset(np.where(free, -1, truth), rounds, [(0, earlier)]), 1 / (0.3 * share_of_try(0))
    truths = np.array(list(product([truth[0], earlier], truth[1:2], truth[2:3], *[range(3)] * 6)))
    plausible = truths[[literal_wealth(rounds, one) < level for one in truths]]
    labels = np.where(rng.random(size) < 0.9, labels, 0)
    assert betting.most_wrong(data, labels, 0.7, among) == (plausible != labels)[:, among].sum(axis=1).max()


def test_a_round_that_could_not_have_been_drawn_is_refused():
    one = tossed(np.zeros(3, int), np.ones(3, bool), 0.2, np.full(3, 0.5), np.arange(3) < 1, np.zeros(3))
    for change in ({"stake": 0.6}, {"draws": np.array([3])}, {"offset": np.nan}, {"labels": np.full(3, 3)}):
        with pytest.raises(ValueError, match="round"):
            replace(one, **change).check(3, 3)
