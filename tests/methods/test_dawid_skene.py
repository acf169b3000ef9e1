import numpy as np
import pytest

import wsui
from tests.support import real, true_error
from wsui.data.dataset import Dataset


def test_it_recovers_the_posterior_of_planted_confusion_matrices():
    rng, balance = np.random.default_rng(0), np.array([0.6, 0.3, 0.1])
    truth = rng.choice(3, 20_000, p=balance)
    confusions = 0.45 * np.eye(3) + 0.55 * rng.dirichlet(np.ones(3), (6, 3))
    votes = (rng.random((len(truth), 6, 1)) > confusions[:, truth].swapaxes(0, 1).cumsum(axis=2)).sum(axis=2)
    votes[rng.random(votes.shape) < 0.3] = -1
    joint = np.tile(balance, (len(truth), 1))
    for matrix, column in zip(confusions, votes.T, strict=True):
        joint *= np.where(column[:, None] >= 0, matrix.T[column], 1)
    proba = wsui.fit(Dataset.from_arrays(votes), "dawid-skene").proba
    assert np.abs(proba - joint / joint.sum(axis=1, keepdims=True)).mean() < 0.01


def test_the_silence_of_one_class_rules_is_evidence():
    rng = np.random.default_rng(0)
    truth, says = rng.integers(0, 2, 4000), np.array([1, 1, 1, 1, 0, 0])
    fires = rng.random((4000, 6)) < np.where(truth[:, None] == says, 0.45, 0.08)
    data = Dataset.from_arrays(np.where(fires, says, -1), truth=truth).reveal(20)
    result = wsui.fit(data, "dawid-skene")
    assert true_error(data, result.labels) < 0.17
    assert result.predict([[-1] * 6]).tolist() == [0]
    assert (result.weights > 0).all()


def test_gold_settles_which_way_round_the_classes_are():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 2000)
    votes = truth[:, None] ^ (rng.random((2000, 5)) > [0.2, 0.2, 0.25, 0.3, 0.8])
    data = Dataset.from_arrays(votes, truth=truth).reveal(30)
    assert true_error(data, wsui.fit(data, "dawid-skene").labels) < 0.1


def test_it_needs_sources():
    with pytest.raises(wsui.InputError, match="no sources"):
        wsui.fit(Dataset.from_arrays(None, [0, 1], texts=["a", "b"]), "dawid-skene")


@pytest.mark.parametrize("name", ["youtube", "trec", "sms", "cdr_covered"])
def test_it_does_not_collapse_on_real_rules(name):
    data = real(f"votes/wrench_{name}")
    errors = [true_error(data, wsui.fit(data, method).labels) for method in ("dawid-skene", "mv")]
    assert errors[0] < errors[1] + 0.02
