from math import log

import numpy as np
import pytest
import torch

import wsui
from tests.learning.cases import accuracy, blobs
from wsui.data.weak import with_bags, with_positives
from wsui.learning.positives import nnpu, upu
from wsui.learning.supervision import methods_for

QUICK = {"model": "linear", "device": "cpu", "epochs": 15, "learning_rate": 0.05}
KINDS = torch.tensor([[0.0, 1], [0, 1], [1, 0], [1, 0], [0, 0]])
"""Two labeled items, two unlabeled ones, and one that is held out."""


def margins(*proba):
    return torch.tensor([log(p / (1 - p)) for p in proba], requires_grad=True)


def rare(items=1500, share=0.2, seed=0):
    rng = np.random.default_rng(seed)
    truth = (rng.random(items) < share).astype(int)
    return wsui.Dataset.from_arrays(None, features=rng.normal(size=(items, 8)) + 1.8 * truth[:, None], truth=truth)


def test_the_risks_agree_while_the_negatives_part_is_above_zero():
    by_hand = 0.4 * 0.2 + (0.9 * 0.4 - 0.3 * 0.8)
    for loss in (upu, nnpu):
        assert loss(margins(0.9, 0.7, 0.6, 0.2, 0.99), KINDS, 0.4, 0.1).item() == pytest.approx(by_hand, abs=1e-6)


def test_nnpu_clips_the_negatives_part_and_climbs_back():
    overfitted = margins(0.9, 0.7, 0.1, 0.1, 0.99)
    assert upu(overfitted, KINDS, 0.4, 0.1).item() == pytest.approx(0.4 * 0.2 + (0.9 * 0.1 - 0.3 * 0.8), abs=1e-6)
    clipped = nnpu(overfitted, KINDS, 0.4, 0.1)
    clipped.backward()
    assert clipped.item() == pytest.approx(0.4 * 0.2, abs=1e-6)
    slopes = [0.3 * 0.09 / 2, 0.3 * 0.21 / 2, -0.9 * 0.09 / 2, -0.9 * 0.09 / 2, 0]
    assert overfitted.grad.tolist() == pytest.approx(slopes, abs=1e-6)


def test_upu_is_unbiased_over_the_labeled_items_and_the_batches_and_nnpu_is_not():
    rng = np.random.default_rng(0)
    truth = np.arange(400) < 120
    scores = torch.tensor(np.where(truth, 2.5, -2.5) + rng.normal(size=400))
    true_risk = np.where(truth, 1 - scores.sigmoid(), scores.sigmoid()).mean()
    kinds, risks = torch.eye(2)[[1] * 4 + [0] * 12].double(), []
    for _ in range(3000):
        labeled = rng.permutation(120)[:40]
        rows = np.r_[labeled[:4], rng.choice(np.delete(np.arange(400), labeled), 12)]
        risks.append([loss(scores[rows], kinds, 0.3, 0.1).item() for loss in (upu, nnpu)])
    unbiased, clipped = (np.mean(risks, axis=0) - true_risk) / (np.std(risks, axis=0) / len(risks) ** 0.5)
    assert abs(unbiased) < 3 < clipped


@pytest.mark.parametrize(("share", "positive"), [(0.05, 1), (0.3, 0)])
def test_auto_estimates_the_prior_and_finds_the_unlabeled_positives(share, positive):
    data = rare(share=share)
    members = (data.truth == positive).sum()
    model = wsui.train(with_positives(data, members // 2, positive), **QUICK)
    assert model.record["prior"] == pytest.approx(members / len(data), rel=0.15)
    assert accuracy(model, data) > 0.97


def test_rules_for_one_class_do_not_make_everything_that_class():
    data = rare()
    fires = np.random.default_rng(1).random((len(data), 3)) < np.where(data.truth, 0.2, 0.002)[:, None]
    ruled = wsui.Dataset.from_arrays(np.where(fires, 1, -1), features=data.features, classes=["ham", "spam"])
    assert methods_for(ruled) == ["auto", "end-model", "upu", "nnpu"]
    assert accuracy(wsui.train(ruled, **QUICK), data) > 0.95


def test_random_gold_and_other_weak_labels_are_not_read_as_positives():
    data = rare(300)
    assert "nnpu" not in methods_for(data.with_random_gold(np.flatnonzero(data.truth == 0)[:5]))
    assert wsui.train(with_positives(with_bags(data, 4), 10), **QUICK | {"epochs": 1}).record["prior"] is None


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("items", [2, 12])
def test_tiny_datasets_train(items, count):
    data = wsui.Dataset.from_arrays(None, [1] * count + [-1] * (items - count), features=np.arange(items))
    assert np.isfinite(wsui.train(data, device="cpu", epochs=2).predict_proba(data)).all()


@pytest.mark.parametrize(
    ("data", "prior", "message"),
    [
        (with_positives(rare(100), 10), 1, "below 1"),
        (with_positives(rare(100), 10), 0, "positive number"),
        (with_positives(rare(100), 10), 0.05, "10.0% of the items are already labeled"),
        (blobs(100).reveal(20), 0.5, "two classes"),
    ],
)
def test_refusals(data, prior, message):
    with pytest.raises(wsui.InputError, match=message):
        wsui.train(data, "nnpu", prior=prior, **QUICK)
