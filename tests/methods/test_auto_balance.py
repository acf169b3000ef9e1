"""The default label model on gold that was picked by class, and on labels of one class."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import wsui
from tests.methods.test_auto import error_of, sources_around, two_classes
from tests.support import real, true_error
from wsui.data.dataset import Dataset
from wsui.methods.auto.positives import nnpu_risk
from wsui.methods.table import fit_model

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def with_gold_of_each_class(data, counts):
    gold, order = np.full(len(data), -1, np.int32), np.random.default_rng(0).permutation(len(data))
    for label, count in enumerate(counts):
        gold[order[data.truth[order] == label][:count]] = label
    return data.with_gold(gold)


@pytest.mark.parametrize("counts", [(50, 50), (0, 60), (60, 0), (30, 90), (3, 7)])
def test_gold_picked_by_class_leaves_the_balance_to_the_items(counts):
    truth = two_classes(rare=0.1)
    data = with_gold_of_each_class(Dataset.from_arrays(sources_around(truth, [0.8] * 5), truth=truth), counts)
    model = fit_model(data, "auto")
    without_gold = fit_model(data.reveal(0), "auto").proba[:, 1].mean()
    assert 0.07 < model.proba[:, 1].mean() < without_gold + 0.01 < 0.2
    assert error_of(data) < error_of(data, "mv") + 0.01
    assert any("picked by class" in note for note in model.notes)
    assert model.probabilities(data) == pytest.approx(model.proba)


@pytest.mark.parametrize("counts", [(50, 50), (0, 60)])
@pytest.mark.parametrize("name", ["wrench_basketball", "crowd_product", "wrench_imdb"])
def test_such_gold_keeps_real_labels_near_the_vote(name, counts):
    data = with_gold_of_each_class(real(f"votes/{name}", gold=0), counts)
    assert error_of(data) < true_error(data, wsui.fit(data.reveal(0), "mv").labels) + 0.03


def test_random_gold_does_show_the_balance():
    truth = two_classes(rare=0.1)
    data = Dataset.from_arrays(sources_around(truth, [0.7]), truth=truth).reveal(100)
    assert error_of(data) < 0.11 and error_of(data.with_gold(data.gold)) < 0.11


def test_rules_for_one_class_leave_the_other_items_to_the_other_class():
    rng, truth = np.random.default_rng(0), two_classes(rare=0.1)
    votes = np.where(rng.random((len(truth), 6)) < np.where(truth, 0.3, 0.005)[:, None], 1, -1)
    result = wsui.fit(Dataset.from_arrays(votes, classes=["ham", "spam"]))
    assert np.array_equal(result.labels, (votes == 1).any(axis=1))
    assert result.predict([[-1] * 6, [1] + [-1] * 5]).tolist() == [0, 1]


@pytest.mark.parametrize("share", [0.15, 0.6])
@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("by", ["gold", "rule"])
def test_the_content_finds_the_other_positives_and_their_share(by, label, share, tmp_path):
    rng, positive = np.random.default_rng(0), two_classes(2000, share)
    truth, features = positive ^ 1 ^ label, rng.normal(size=(2000, 10)) + 1.5 * positive[:, None]
    known = np.where(np.isin(np.arange(2000), np.flatnonzero(positive)[:100]), label, -1)
    labels = (None, known) if by == "gold" else (known[:, None], None)
    data = Dataset.from_arrays(*labels, truth=truth, features=features, classes=["a", "b"])
    result = wsui.fit(data)
    assert true_error(data, result.labels) < 0.04
    assert result.model.class_prior == pytest.approx(share, abs=0.05)
    result.save(tmp_path / "model")
    assert true_error(data, wsui.load_model(tmp_path / "model").predict(data)) < 0.04


def test_the_risk_of_positive_unlabeled_learning_by_hand():
    labeled, logits = np.array([True, False, False, False]), np.array([1.0, 1.0, -1.0, -2.0])
    as_positive, as_negative = np.log1p(np.exp(-logits)), np.log1p(np.exp(logits))
    unbiased = 0.5 * as_positive[0] + as_negative.mean() - 0.5 * as_negative[0]
    risk, slopes = nnpu_risk(logits, labeled, 0.5)
    assert risk == pytest.approx(unbiased)
    assert slopes == pytest.approx(approx_fprime(logits, lambda z: nnpu_risk(z, labeled, 0.5)[0]), abs=1e-6)
    assert nnpu_risk(logits, labeled, 0.9)[0] == pytest.approx(0.9 * as_positive[0])
