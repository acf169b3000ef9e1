"""One column of noisy labels: its correction from the content, and the list of doubtful labels."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import wsui
from tests.methods.test_auto import sources_around, two_classes
from tests.support import real
from wsui.analysis.rows import Rows
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.methods.auto import noise
from wsui.methods.issues import doubted_gold, label_issues

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def noisy(wrong=0.2, signal=1.0, shift=None, shares=(0.25,) * 4, items=1500):
    """Labels of which a share is replaced by another class: any, or the one ``shift`` further on."""
    rng, classes = np.random.default_rng(0), len(shares)
    truth = rng.choice(classes, items, p=shares)
    features = signal * rng.normal(size=(classes, 12))[truth] + rng.normal(size=(items, 12))
    given = (truth + (rng.random(items) < wrong) * (shift or rng.integers(1, classes, items))) % classes
    return Dataset.from_arrays(given[:, None], truth=truth, features=features), given


@pytest.mark.parametrize("shift", [None, 1])
@pytest.mark.parametrize("wrong", [0.1, 0.3])
def test_a_lone_source_is_corrected_and_its_errors_are_counted(wrong, shift):
    data, given = noisy(wrong, shift=shift)
    assert np.mean(wsui.fit(data).labels != data.truth) < 0.4 * wrong
    assert label_issues(data, 0)["p_wrong"].mean() == pytest.approx(np.mean(given != data.truth), abs=0.025)


@pytest.mark.parametrize("shares", [(0.25,) * 4, (0.95, 0.05)])
@pytest.mark.parametrize(("wrong", "signal"), [(0, 0), (0, 0.2), (0, 0.5), (0.1, 0), (0.1, 0.15)])
def test_labels_are_left_alone_where_the_content_knows_no_better(wrong, signal, shares):
    data, given = noisy(wrong, signal, shares=shares)
    assert np.mean(wsui.fit(data).labels != data.truth) <= np.mean(given != data.truth) + 0.005


def answered(workspace, data, items, labels):
    annotator = wsui.Annotator(workspace, workspace.add(data), votes_seen=True)
    annotator.answer("targeted", items, labels[items])
    return annotator.data


@pytest.mark.parametrize("gold", [25, 100])
def test_a_little_gold_does_not_undo_the_correction(gold):
    data, _ = noisy(signal=0.5)
    known = np.where(np.arange(len(data)) < gold, data.truth, -1)
    errors = [np.mean((wsui.fit(each).labels != data.truth)[gold:]) for each in (data, data.with_gold(known))]
    assert errors[1] <= errors[0] + 0.005


def test_accepting_every_suggestion_does_not_turn_the_other_labels(workspace):
    data, given = noisy(0.25, 0.5, shares=(0.5, 0.5))
    before = wsui.fit(data).labels
    after = wsui.fit(answered(workspace, data, label_issues(data).index.to_numpy(), before))
    assert np.mean(after.labels != data.truth) < np.mean(before != data.truth) + 0.01
    with pytest.warns(UserWarning, match="votes alone"):
        assert after.predict(given[:, None]).tolist() == given.tolist()


@pytest.mark.parametrize("answers", [20, 60, 150])
def test_labels_on_the_disputed_items_settle_it_for_the_better_side(workspace, answers):
    truth = two_classes(3000)
    related = sources_around(sources_around(truth, [0.55], seed=2)[:, 0], [0.9] * 3, seed=3)
    for votes in (np.c_[sources_around(truth, [0.63] * 10), related], sources_around(truth, [0.95, 0.9, *[0.55] * 5])):
        data = Dataset.from_arrays(votes)
        assert wsui.fit(data).model.disputed
        items = np.random.default_rng(0).permutation(label_issues(data).index.tolist())[:answers]
        best = min(np.mean(wsui.fit(data, method).labels != truth) for method in ("auto", "mv"))
        assert np.mean(wsui.fit(answered(workspace, data, items, truth)).labels != truth) <= best + 0.01


def test_the_model_corrects_new_items_too(tmp_path):
    data, _ = noisy()
    wsui.fit(data.take(np.arange(1000))).save(tmp_path / "model")
    new = data.take(np.arange(1000, 1500))
    assert np.mean(wsui.load_model(tmp_path / "model").predict(new) != new.truth) < 0.06


def test_the_noise_model_is_a_distribution_over_votes_and_has_the_gradient_of_its_likelihood():
    rng = np.random.default_rng(0)
    every = Rows.of(Votes.from_dense(np.array([(a, b) for a in range(3) for b in range(3)]), 3))
    model = noise.NoiseModel.unfitted(np.ones(2), np.zeros(2), 1, 3)
    fields = {name: rng.normal(size=getattr(model, name).shape) / 2 for name in (*noise.SPREADS, "lean")}
    model = replace(model, **fields)
    one_item = noise._Likelihood(model, every, [np.tile(rng.normal(size=3), (9, 1))])
    assert np.exp(one_item.joint(model)[0]).sum() == pytest.approx(1)

    likelihood = noise._Likelihood(model, every, [rng.normal(size=(9, 3))])
    for name, slopes in likelihood.with_gradient(model)[1].items():

        def value(point, name=name):
            return np.log(
                np.exp(likelihood.joint(replace(model, **{name: point.reshape(fields[name].shape)}))[0]).sum(1)
            )

        assert np.ravel(slopes) == pytest.approx(approx_fprime(fields[name].ravel(), value).sum(axis=0), abs=1e-4)


def test_doubtful_labels_come_worst_first_with_a_suggestion():
    data, given = noisy()
    issues = label_issues(data)
    assert issues["p_wrong"].is_monotonic_decreasing and issues["p_wrong"].min() >= 0.5
    assert issues["id"].tolist() == issues.index.tolist() and set(issues["given_by"]) == {"votes"}
    assert issues["given"].tolist() == [data.classes[label] for label in given[issues.index]]
    assert np.mean(issues["suggested"] == np.array(data.classes)[data.truth[issues.index]]) > 0.8
    assert np.isin(np.flatnonzero(given != data.truth), issues.index).mean() > 0.8


def test_flipped_gold_is_found_from_the_text_alone():
    sms = real("votes/wrench_sms", gold=0, text=True).take(np.arange(2000))
    flipped = np.random.default_rng(0).random(2000) < 0.1
    data = Dataset.from_arrays(None, sms.truth ^ flipped, texts=sms.texts)
    for found in (doubted_gold(data), label_issues(data).index):
        assert flipped[found].mean() > 0.9 and flipped[found].sum() > 0.8 * flipped.sum()
    assert len(doubted_gold(Dataset.from_arrays(None, sms.truth, texts=sms.texts))) <= 5


def test_hidden_truth_has_no_part_in_the_doubts():
    data, _ = noisy(items=300)
    assert label_issues(data, 0).equals(label_issues(replace(data, truth=None), 0))


@pytest.mark.parametrize(
    ("data", "threshold", "words"),
    [
        ([[0], [1]], 0.5, "takes a Dataset"),
        (Dataset.from_arrays([[0], [1]]), 50, "between 0 and 1"),
        (Dataset.from_arrays(None, texts=["a", "b"], classes=["x", "y"]), 0.5, "no labels to check"),
    ],
)
def test_what_cannot_be_checked_is_refused_plainly(data, threshold, words):
    with pytest.raises(wsui.InputError, match=words):
        label_issues(data, threshold)


@pytest.mark.parametrize("data", [Dataset.from_arrays([[0], [0]]), Dataset.from_arrays(None, [0, 1, -1])])
def test_tiny_datasets_have_no_doubtful_labels(data):
    assert label_issues(data).empty and len(label_issues(data, 0)) == 2 and not len(doubted_gold(data))
