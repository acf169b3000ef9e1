"""One set of awkward datasets, run over every label model."""

from functools import cache

import numpy as np
import pytest

import wsui
from tests.support import planted, true_error
from wsui.data.dataset import Dataset
from wsui.methods.table import LABEL_MODELS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WITHOUT_GOLD = {"auto", "mv", "mv-flip", "constant", "dawid-skene"}


def changed(data, change, gold=None, **extra):
    """The dataset with its dense votes passed through `change`."""
    gold = data.gold if gold is None else gold
    votes = change(data.votes.dense())
    return Dataset.from_arrays(votes, gold, random_gold=True, classes=data.classes, truth=data.truth, **extra)


def good(sources, classes=2, gold=40, items=160, **options):
    return planted(items, sources, classes, gold, accuracy=(0.85, 0.95), **options)


def class_absent_from_gold():
    data = good(4, classes=3, gold=60)
    return changed(data, np.copy, np.where(data.gold == 2, -1, data.gold))


def one_class_in_gold():
    data = good(3)
    return changed(data, np.copy, np.where(data.gold == 0, 0, -1))


def soft_votes():
    noise = np.random.default_rng(0).dirichlet(np.ones(3), (160, 4))
    return changed(good(4, classes=3), lambda votes: 0.7 * np.eye(3)[votes] + 0.3 * noise)


def with_content():
    data, rng = good(4), np.random.default_rng(0)
    features = np.c_[3 * data.truth + rng.normal(size=160), np.ones(160)]
    return changed(data, np.copy, features=features, texts=[("no", "yes")[label] for label in data.truth])


# Each case with the highest error that a method which uses the votes may have on it.
CASES = {
    "one source": (lambda: good(1), 0.2),
    "two sources": (lambda: good(2), 0.25),
    "hundreds that agree": (lambda: changed(good(1), lambda votes: votes.repeat(200, axis=1)), 0.2),
    "exact opposites": (lambda: changed(good(1), lambda votes: np.c_[votes, 1 - votes]), 1),
    "pure noise": (lambda: planted(160, 5, 2, 40, accuracy=(0.5, 0.5)), 1),
    "perfect sources": (lambda: planted(160, 3, 2, 40, accuracy=(1, 1)), 0),
    "no gold": (lambda: good(5, gold=0), 0.1),
    "one gold label": (lambda: good(3, gold=1), 1),
    "all gold": (lambda: good(3, gold=160), None),
    "one class in the gold": (one_class_in_gold, 1),
    "a class absent from the gold": (class_absent_from_gold, 0.5),
    "items with no vote": (lambda: good(4, classes=3, coverage=0.35, gold=80, items=240), 0.6),
    "a silent source": (lambda: changed(good(3), lambda votes: np.c_[votes, np.full(160, -1)]), 0.2),
    "a constant source": (lambda: changed(good(3), lambda votes: np.c_[votes, np.ones(160, int)]), 0.2),
    "no votes at all": (lambda: changed(good(3), lambda votes: np.full_like(votes, -1)), 1),
    "dozens of classes": (lambda: good(4, classes=30, gold=150, items=260), 0.35),
    "soft votes": (soft_votes, 0.25),
    "features and text": (with_content, 0.2),
    "two items": (lambda: Dataset.from_arrays([[0, 0, 1], [1, 1, 1]], [0, -1], truth=[0, 1]), 1),
}


@cache
def case(name):
    return CASES[name][0]()


def may_refuse(method, data):
    """Only what the method cannot do in principle."""
    pairwise = len(data.classes) == 2 and (data.votes.per_item == len(data.sources)).all()
    return (
        (not len(data.gold_items) and method not in WITHOUT_GOLD)
        or (method == "pgmv-p" and not pairwise)
        or (not data.votes.count and method not in WITHOUT_GOLD)
    )


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("method", LABEL_MODELS)
def test_awkward_data_gives_sound_labels_or_a_plain_reason(method, name):
    data, most_error = case(name), CASES[name][1]
    try:
        result = wsui.fit(data, method)
    except wsui.InputError as refusal:
        assert may_refuse(method, data), refusal
        assert len(str(refusal).split()) > 5
        return
    assert result.proba.shape == (len(data), len(data.classes))
    assert result.proba.min() >= 0
    assert result.proba.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert result.proba[np.arange(len(data)), result.labels] == pytest.approx(result.proba.max(axis=1), abs=1e-6)
    assert np.array_equal(result.labels[data.gold_items], data.gold[data.gold_items])
    assert 0 <= result.bound.certified <= 1
    assert result.bound.plug_in is None or np.isfinite(result.bound.plug_in)
    assert result.weights is None or (np.isfinite(result.weights).all() and len(result.weights) == len(data.sources))
    assert not result.to_frame().isna().any(axis=None)
    if most_error is not None and method != "constant":
        assert true_error(data, result.labels) <= most_error

    again = wsui.fit(CASES[name][0](), method)
    assert np.array_equal(again.proba, result.proba)
    assert again.bound == result.bound

    rest = data.gold < 0
    # With content, auto leaves each item's own belief out of its fit, which it cannot do for an item given as new.
    near = 0.05 if method.startswith("auto") and data.texts is not None else 1e-4
    assert result.predict_proba(data)[rest] == pytest.approx(result.proba[rest], abs=near)
    assert np.array_equal(result.predict(data)[rest], result.labels[rest])


REORDERED = {
    "two classes": planted(200, 7, 2, 40, seed=1),
    "abstentions": planted(200, 6, 3, 60, coverage=0.7, seed=2),
    "copies": changed(planted(200, 3, 2, 40, seed=3), lambda votes: votes[:, [0, 0, 1, 2, 2]]),
}


@pytest.mark.parametrize("name", REORDERED)
@pytest.mark.parametrize("method", LABEL_MODELS)
def test_the_order_of_rows_and_columns_changes_nothing(method, name):
    data, rng = REORDERED[name], np.random.default_rng(0)
    if may_refuse(method, data):
        return
    rows, columns = rng.permutation(len(data)), rng.permutation(len(data.sources))
    names = [data.sources[column] for column in columns]
    same = {"random_gold": True, "classes": data.classes, "sources": names, "ids": data.ids[rows]}
    shuffled = Dataset.from_arrays(data.votes.dense(rows, columns), data.gold[rows], **same)
    first, second = wsui.fit(data, method), wsui.fit(shuffled, method)
    assert second.proba == pytest.approx(first.proba[rows], abs=1e-4)
    assert np.array_equal(second.labels, first.labels[rows])
    assert set(second.sources) == set(first.sources)


@pytest.mark.parametrize("method", LABEL_MODELS)
def test_hidden_truth_does_not_reach_the_fit(method):
    data = good(5)
    misled = Dataset.from_arrays(
        data.votes.dense(), data.gold, random_gold=True, classes=data.classes, truth=1 - data.truth
    )
    assert np.array_equal(wsui.fit(data, method).proba, wsui.fit(misled, method).proba)


@pytest.mark.parametrize("method", LABEL_MODELS)
def test_a_dataset_without_sources_is_labeled_or_refused_plainly(method):
    content = with_content()
    data = Dataset.from_arrays(None, content.gold, features=content.features)
    if method in ("auto", "auto-certified", "gold-only", "constant"):
        assert np.isfinite(wsui.fit(data, method).proba).all()
    else:
        with pytest.raises(wsui.InputError, match="no sources"):
            wsui.fit(data, method)
