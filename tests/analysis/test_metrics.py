import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference

from wsui.analysis import metrics


@pytest.mark.parametrize("seed", range(4))
def test_scores_agree_with_scikit_learn_on_the_known_items(seed):
    rng = np.random.default_rng(seed)
    labels, truth = rng.integers(0, 4, 60), rng.integers(-1, 3, 60)
    known = (truth[truth >= 0], labels[truth >= 0])
    assert metrics.accuracy(labels, truth) == pytest.approx(reference.accuracy_score(*known))
    assert metrics.macro_f1(labels, truth, 6) == pytest.approx(reference.f1_score(*known, average="macro"))
    assert np.array_equal(metrics.confusion(labels, truth, 6), reference.confusion_matrix(*known, labels=range(6)))


def test_the_class_report_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 300, p=[0.9, 0.05, 0.05])
    labels = np.where(rng.random(300) < 0.8, truth, 0) % 2
    report = metrics.class_scores(labels, truth, list("abc"))[["precision", "recall", "f1", "items"]]
    expected = reference.precision_recall_fscore_support(truth, labels, zero_division=np.nan)
    assert pytest.approx(np.array(expected), nan_ok=True) == report.to_numpy().T


def test_without_a_known_class_there_is_no_score():
    labels, truth = np.array([0, 1]), np.array([-1, -1])
    assert np.isnan([metrics.accuracy(labels, truth), metrics.macro_f1(labels, truth, 2)]).all()


def test_calibration_tells_honest_probabilities_from_bold_ones():
    rng = np.random.default_rng(0)
    probability = rng.uniform(0.5, 1, 20_000)
    right = rng.random(20_000) < probability
    groups = metrics.calibration(probability, right)
    assert len(groups) == 5
    assert groups["items"].sum() == 20_000
    assert metrics.calibration_error(groups) < 0.01
    assert metrics.calibration_error(metrics.calibration(np.ones(20_000), right)) == pytest.approx(0.25, abs=0.01)


def test_a_threshold_above_every_probability_keeps_nothing():
    table = metrics.accuracy_above(np.array([0.6, 0.7, 0.7]), np.array([False, True, True]), np.array([0, 0.7, 0.8]))
    assert table["items"].tolist() == [3, 2, 0]
    assert table["accuracy"].tolist() == pytest.approx([2 / 3, 1, np.nan], nan_ok=True)


@pytest.mark.parametrize(("wins", "losses"), [(9, 2), (3, 3), (0, 7), (40, 25)])
def test_a_lead_is_tested_on_the_items_where_the_labelings_differ(wins, losses):
    right = np.r_[np.ones(wins + 50, bool), np.zeros(losses + 5, bool)]
    other = np.r_[np.zeros(wins, bool), np.ones(50 + losses, bool), np.zeros(5, bool)]
    assert metrics.lead_p_value(right, other) == pytest.approx(binomtest(wins, wins + losses).pvalue)
    assert metrics.lead_p_value(right, right) == 1
