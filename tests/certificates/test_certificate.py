"""Each guarantee by simulation. A low confidence makes failures common enough to count."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binom

from tests.support import planted, true_error
from wsui import Dataset, fit
from wsui.analysis.voting import Subset, majority, with_flips
from wsui.certificates import anchors, evidence
from wsui.certificates.certificate import certify
from wsui.certificates.planning import labels_needed
from wsui.data.provenance import Annotation, Audit, Origin

CONFIDENCE = 0.8


def assert_rarely(broken):
    assert np.sum(broken) <= binom.ppf(0.99, len(broken), 1 - CONFIDENCE)


def breaks(data, result):
    return true_error(data, result.labels) > result.bound.certified + 1e-9


def conspiring(items=400, seed=0):
    """Six sources with 20% error each, whose mistakes are arranged to turn as many majorities as they can."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, items)
    wrong = (rng.random((items, 6)).argsort(axis=1) < 4) & (rng.random((items, 1)) < 0.3)
    return Dataset.from_arrays(truth[:, None] ^ wrong, truth=truth)


def answered(data, items, origin, **record):
    gold, origins = data.gold.copy(), data.origin.copy()
    fresh = items[gold[items] < 0]
    gold[fresh], origins[fresh] = data.truth[fresh], origin
    return data.with_gold(gold, origins, Annotation(**record, revealed=data.annotation.revealed))


def test_the_shares_add_up_to_at_most_one():
    assert sum(anchors.SHARES.values()) + sum(anchors.REFIT_SHARES.values()) <= 1 + 1e-12
    assert sum(map(evidence.share_of_try, range(10_000))) <= 1


def test_the_weights_of_all_subsets_and_flips_stay_within_their_shares():
    data = planted(items=30, sources=5, gold=10)
    subsets = [
        Subset(members, frozenset(flipped))
        for size in range(6)
        for members in combinations(range(5), size)
        for count in range(size + 1)
        for flipped in combinations(members, count)
    ]
    tie_rules = [2 - len(subset.members) % 2 for subset in subsets]
    spent = np.exp([anchors.subset_anchor(data, subset).log_weight for subset in subsets]) @ tie_rules
    assert spent <= sum(anchors.SHARES.values()) - anchors.SHARES["imitation"]


def test_it_holds_for_all_subsets_of_conspiring_sources_at_once():
    task, broken = conspiring(), []
    for seed in range(25):
        data = task.reveal(40, seed)
        subsets = [with_flips(data, members) for size in (1, 2, 3, 5) for members in combinations(range(6), size)]
        votes = [(majority(data, subset), subset) for subset in subsets]
        broken.append(any(true_error(data, v) > certify(data, v, CONFIDENCE, subset=s).certified for v, s in votes))
    assert_rarely(broken)


@pytest.mark.parametrize("method", ["best-source", "pgmv", "pgmv-certified", "auto"])
def test_it_holds_after_a_search_among_equal_sources(method):
    task = planted(items=500, sources=20, accuracy=(0.56, 0.56))
    draws = [task.reveal(40, seed) for seed in range(30)]
    assert_rarely([breaks(data, fit(data, method, confidence=CONFIDENCE)) for data in draws])


def test_it_holds_after_sources_are_dropped_for_their_record_on_the_gold():
    task, broken = planted(items=500, sources=400, accuracy=(0.5, 0.5)), []
    for seed in range(15):
        data = task.reveal(40, seed)
        right = (data.votes.dense(data.gold_items) == data.gold[data.gold_items, None]).sum(axis=0)
        kept = data.take_sources([data.sources[source] for source in np.argsort(-right)[:15]])
        broken.append(breaks(kept, fit(kept, "mv", confidence=CONFIDENCE)))
    assert_rarely(broken)


def test_it_holds_at_every_look_although_wrong_items_are_skipped():
    task, broken = planted(items=400, sources=1, accuracy=(0.8, 0.8), gold=0), []
    labels = task.votes.dense()[:, 0]
    for seed in range(30):
        rng = np.random.default_rng(seed)
        order, easy = rng.permutation(400), (labels == task.truth) | (rng.random(400) < 0.5)
        looks = [answered(task, order[:m][easy[order[:m]]], Origin.RANDOM, draws=order[:m]) for m in range(10, 200, 10)]
        bounds = [certify(data, labels, CONFIDENCE).certified for data in looks]
        broken.append(any(true_error(data, labels) > bound for data, bound in zip(looks, bounds, strict=True)))
        assert bounds[-1] < 0.6
    assert_rarely(broken)


def test_targeted_gold_alone_certifies_nothing():
    data = answered(planted(gold=0), np.arange(200), Origin.TARGETED)
    bound = fit(data, "mv").bound
    assert bound.certified == 1
    assert "drawn at random" in bound.reason


def test_errors_that_targeted_gold_has_corrected_leave_the_certificate():
    data = planted(sources=1, accuracy=(0.8, 0.8))
    labels = data.votes.dense()[:, 0]
    fixed = answered(data, np.flatnonzero((labels != data.truth) & (data.gold < 0))[:30], Origin.TARGETED)
    assert certify(fixed, labels).certified * 470 == pytest.approx(certify(data, labels).certified * 500 - 30)


def test_a_changed_answer_counts_as_the_worse_of_the_two():
    data = planted(sources=1, accuracy=(0.9, 0.9))
    labels = data.votes.dense()[:, 0]
    items = data.gold_items[labels[data.gold_items] != data.gold[data.gold_items]]
    gold = np.where(data.gold >= 0, labels, -1)
    swayed = data.with_gold(gold, data.origin, Annotation(superseded=np.c_[items, data.gold[items]], revealed=True))
    assert (
        certify(data.with_gold(gold, data.origin, data.annotation), labels).certified
        < certify(swayed, labels).certified
    )
    assert certify(swayed, labels).certified == certify(data, labels).certified


def test_an_audit_is_tightest_meets_its_plan_and_a_second_one_costs_more():
    task = planted(items=3000, gold=0)
    labels, met = fit(task, "mv").labels, []
    target = true_error(task, labels) + 0.06
    planned = labels_needed(task, true_error(task, labels), target)
    for seed in range(20):
        draws = np.random.default_rng(seed).permutation(3000)[:planned]
        audit, abandoned = Audit(labels, draws, planned, "mv"), Audit(labels, draws[:0], planned, "mv")
        first = certify(answered(task, draws, Origin.AUDIT, audits=(audit,)), labels).certified
        assert first < certify(answered(task, draws, Origin.AUDIT, audits=(abandoned, audit)), labels).certified
        assert first < certify(answered(task, draws, Origin.RANDOM, draws=draws), labels).certified
        met.append(first <= target)
    assert 0.5 <= np.mean(met) < 1


def test_an_open_audit_enters_no_fit():
    task, draws = planted(), np.arange(300)
    before = fit(task, "dawid-skene")
    data = answered(task, draws, Origin.AUDIT, audits=(Audit(before.labels, draws, 300, "dawid-skene"),))
    np.testing.assert_array_equal(fit(data, "dawid-skene").model.proba, before.model.proba)


def test_pgmv_certified_is_no_worse_than_any_small_subset():
    data = planted(sources=8, gold=150)
    subsets = [with_flips(data, members) for size in (1, 2, 3) for members in combinations(range(8), size)]
    least = min(certify(data, majority(data, subset), subset=subset).certified for subset in subsets)
    assert fit(data, "pgmv-certified").bound.certified <= least
