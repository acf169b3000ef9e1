import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import wsui
from tests.support import planted, true_error
from wsui.methods.table import fit_model


@pytest.mark.parametrize("classes", [2, 4])
def test_it_is_logistic_regression_on_the_gold_items(classes):
    data = planted(classes=classes, coverage=0.7)
    inputs = data.votes.one_hot.toarray().astype(float)
    oracle = LogisticRegression(tol=1e-8).fit(inputs[data.gold_items], data.gold[data.gold_items])
    assert fit_model(data, "gold-only").proba == pytest.approx(oracle.predict_proba(inputs), abs=1e-3)


def test_a_class_that_the_gold_lacks_is_never_predicted():
    data = planted(classes=3)
    proba = fit_model(data.keep_gold(np.flatnonzero(data.gold > 0)), "gold-only").proba
    assert not proba[:, 0].any()
    assert (proba.argmax(axis=1) == data.truth)[data.truth > 0].mean() > 0.9


def test_it_reads_content_unless_told_not_to():
    options = {"sources": 1, "accuracy": (0.6, 0.6)}
    data = planted(**options, features=planted(**options).truth[:, None])
    assert true_error(data, wsui.fit(data, "gold-only").labels) == 0
    assert true_error(data, wsui.fit(data, "gold-only", use_content=False).labels) > 0.3


def test_it_needs_gold():
    with pytest.raises(wsui.InputError, match="gold labels alone"):
        wsui.fit(planted(gold=0), "gold-only")
