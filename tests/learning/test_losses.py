import itertools
from math import exp, log

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from wsui.data.weak import transition_matrix
from wsui.learning import losses

P = torch.tensor([[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]], dtype=torch.float64)
LOGITS = P.log() + 7
NOT_FIRST_AND_NOT_LAST = torch.tensor([[True, False, False], [False, False, True]])


def mask(*rows):
    return torch.tensor(rows).bool()


def test_cross_entropy():
    targets = torch.tensor([[0.5, 0.5, 0], [0, 0, 0]])
    assert losses.cross_entropy(LOGITS, targets).tolist() == pytest.approx([-(log(0.5) + log(0.3)) / 2, 0])


def test_divergence():
    by_hand = 0.5 * log(5) + 0.3 * log(3) + 0.2 * log(0.25)
    assert losses.divergence(LOGITS[:1], LOGITS[1:]).item() == pytest.approx(by_hand)


def test_proportion_of_unequal_bags():
    shares = torch.tensor([[0.5, 0, 0.5], [0.5, 0, 0.5], [0, 1, 0]])
    values = losses.proportion(LOGITS[[0, 1, 0]], shares, torch.tensor([1, 1, 3]))
    # The first bag's mean prediction is (0.3, 0.2, 0.5). A bag of one gives the cross-entropy.
    assert values.tolist() == pytest.approx([0.5 * log(0.5 / 0.3)] * 2 + [-log(0.3)])


def test_ure():
    by_hand = [2 * log(0.5) - log(0.5 * 0.3 * 0.2), 2 * log(0.8) - log(0.1 * 0.1 * 0.8)]
    assert losses.ure(LOGITS, NOT_FIRST_AND_NOT_LAST).tolist() == pytest.approx(by_hand)


def test_ure_with_all_labels_or_none():
    assert losses.ure(LOGITS, mask([1, 0, 1], [0, 0, 0])).tolist() == pytest.approx([-log(0.3), 0])


def test_ure_nn_and_ure_ga_with_a_negative_class_risk():
    logits, ruled_out = LOGITS[:1], mask([0, 0, 1])  # The classes' risks are -log 0.5, -log 0.3 and log 0.2.
    assert losses.ure_nn(logits, ruled_out).item() == pytest.approx(-log(0.5 * 0.3))
    assert losses.ure_ga(logits, ruled_out).item() == pytest.approx(-log(0.2))


def test_ure_nn_and_ure_ga_are_ure_while_no_risk_is_negative():
    for loss in (losses.ure_nn, losses.ure_ga):
        assert loss(LOGITS, NOT_FIRST_AND_NOT_LAST).item() == pytest.approx((log(5) + log(100 / 3) + log(4)) / 2)


def test_scl_nl():
    assert losses.scl_nl(LOGITS, mask([1, 0, 0], [1, 1, 0])).tolist() == pytest.approx([-log(0.5), -log(0.8)])


def test_scl_exp():
    assert losses.scl_exp(LOGITS, mask([1, 0, 0], [1, 1, 0])).tolist() == pytest.approx([exp(0.5), exp(0.2)])


def test_forward():
    likelihood = torch.tensor([[0.1, 0.6, 0.3], [0.5, 0.5, 0]])
    assert losses.forward(LOGITS, likelihood).tolist() == pytest.approx([-log(0.05 + 0.18 + 0.06), -log(0.1)])


def test_adversarial():
    prices = torch.tensor([[0, 0, 1.0]])
    assert losses.adversarial(LOGITS[:1], prices, 0).item() == pytest.approx(-log(0.3))
    assert losses.adversarial(LOGITS[:1], prices, 1).item() == pytest.approx(log(2 + 1 / 0.3 + 5 / exp(1)))


def test_match_proportions():
    proba = torch.tensor([[0.8, 0.2], [0.5, 0.5], [0.9, 0.1]], dtype=torch.float64)
    matched = losses.match_proportions(proba, torch.tensor([0, 0, -1]), torch.tensor([[0.5, 0.5]], dtype=torch.float64))
    # Scaling keeps the odds ratio of 4, and symmetry then gives 2/3 and 1/3.
    np.testing.assert_allclose(matched, [[2 / 3, 1 / 3], [1 / 3, 2 / 3], [0.9, 0.1]], atol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.floats(-8, 8), min_size=2, max_size=6), st.data())
def test_ure_is_unbiased_by_enumeration(values, draws):
    n_classes = len(values)
    truth, named = draws.draw(st.integers(0, n_classes - 1)), draws.draw(st.integers(1, n_classes - 1))
    sets = list(itertools.combinations(set(range(n_classes)) - {truth}, named))
    logits = torch.tensor([values], dtype=torch.float64, requires_grad=True)
    ruled_out = mask(*[[k in chosen for k in range(n_classes)] for chosen in sets])
    estimate = losses.ure(logits.expand(len(sets), -1), ruled_out).mean()
    ordinary = torch.nn.functional.cross_entropy(logits, torch.tensor([truth]))
    assert estimate.item() == pytest.approx(ordinary.item(), abs=1e-5)
    np.testing.assert_allclose(*(torch.autograd.grad(loss, logits)[0] for loss in (estimate, ordinary)), atol=1e-6)


@pytest.mark.parametrize("kind", ["biased", "noisy"])
def test_forward_is_stationary_at_the_true_probabilities(kind):
    transition, logits = torch.tensor(transition_matrix(3, kind)), LOGITS[:1].clone().requires_grad_()
    expected = (P[0] @ transition) @ losses.forward(logits.expand(3, -1), transition.T)
    np.testing.assert_allclose(torch.autograd.grad(expected, logits)[0], 0, atol=1e-9)


@pytest.mark.parametrize("loss", [losses.ure, losses.ure_nn, losses.ure_ga, losses.scl_nl, losses.scl_exp])
def test_extreme_logits_stay_finite(loss):
    logits = torch.tensor([[500.0, -500, 0], [0, 0, 900]], requires_grad=True)
    value = loss(logits, NOT_FIRST_AND_NOT_LAST).sum()
    assert value.isfinite() and torch.autograd.grad(value, logits)[0].isfinite().all()
