from math import log

import numpy as np
import pytest
import torch

import wsui
from tests.learning.cases import accuracy, blobs
from wsui.data.weak import with_noisy_labels
from wsui.learning import losses
from wsui.learning.noisy import estimate_transition, gce
from wsui.learning.targets import likelihoods_under

QUICK = {"model": "linear", "device": "cpu", "epochs": 15, "learning_rate": 0.05}
LOGITS = torch.tensor([[0.5, 0.3, 0.2], [0.1, 0.1, 0.8], [0.2, 0.2, 0.6]]).log() + 7
COUNTS = np.array([[0, 1, 0], [1, 0, 2], [0, 0, 0]])
ONE_WAY = np.array([[0.55, 0.45, 0], [0, 1, 0], [0, 0.2, 0.8]])


def labeled_by(transition, data):
    given = (np.random.default_rng(1).random((len(data), 1)) > transition.cumsum(axis=1)[data.truth]).sum(axis=1)
    return wsui.Dataset.from_arrays(given[:, None], features=data.features, truth=data.truth)


def test_gce():
    by_hand = [(1 - 0.3**0.7) / 0.7, (1 - 0.1**0.7 + 2 * (1 - 0.8**0.7)) / 0.7, 0]
    assert gce(LOGITS, torch.tensor(COUNTS)).tolist() == pytest.approx(by_hand, abs=1e-5)


def test_forward_correction_is_the_likelihood_of_the_labels_up_to_a_constant():
    transition = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.2, 0.2, 0.6]])
    one = (0.5 * 0.2 + 0.3 * 0.8 + 0.2 * 0.2) / 0.8
    three = (0.1 * 0.7 * 0.1**2 + 0.1 * 0.1 * 0.1**2 + 0.8 * 0.2 * 0.6**2) / (0.2 * 0.6**2)
    found = losses.forward(LOGITS, torch.tensor(likelihoods_under(transition, COUNTS)))
    assert found.tolist() == pytest.approx([-log(one), -log(three), 0], abs=1e-5)


def test_forward_correction_estimates_the_transition_and_beats_the_plain_loss():
    data = labeled_by(ONE_WAY, blobs(3000))
    corrected = wsui.train(data, "forward-noisy", **QUICK)
    np.testing.assert_allclose(corrected.record["transition"], ONE_WAY, atol=0.12)
    assert "0 labeled as 1" in corrected.record["notes"][0]
    plain = wsui.train(data, "end-model", label_model="mv", **QUICK)
    assert accuracy(corrected, data) > 0.97 > 0.93 > accuracy(plain, data)


def test_a_given_transition_undoes_labels_that_are_mostly_wrong():
    transition = np.array([[0.3, 0.7, 0], [0, 0.3, 0.7], [0.7, 0, 0.3]])
    data = labeled_by(transition, blobs(600))
    assert accuracy(wsui.train(data, "forward-noisy", transition=transition, **QUICK), data) > 0.95


def test_a_class_that_the_content_does_not_know_keeps_its_labels():
    labels = np.repeat([0, 1], [900, 100])
    scores = np.random.default_rng(0).normal(size=(1000, 2))
    assert (estimate_transition(scores, np.eye(2)[labels]).diagonal() > 0.8).all()


def test_auto_tries_the_losses_unless_a_label_model_is_named():
    data = with_noisy_labels(blobs(600), 0.4)
    model = wsui.train(data, **QUICK)
    assert {"robust loss", "forward correction"} < set(model.history["stage"]) and accuracy(model, data) > 0.95
    assert "robust loss" not in set(wsui.train(data, label_model="mv", **QUICK | {"epochs": 1}).history["stage"])


@pytest.mark.parametrize("method", ["auto", "forward-noisy"])
@pytest.mark.parametrize("gold", [[-1, -1, -1], [0, -1, 1]])
def test_tiny_datasets_train(method, gold):
    data = wsui.Dataset.from_arrays([[0], [1], [-1]], gold, features=[0, 1, 2])
    assert np.isfinite(wsui.train(data, method, device="cpu", epochs=2).predict_proba(data)).all()


def test_many_votes_on_an_item_are_not_noisy_labels():
    with pytest.raises(wsui.InputError, match="at most 3 on an item"):
        wsui.train(wsui.demo("shifted-domains"), "gce")
