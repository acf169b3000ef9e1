"""The regression inside auto, against a literal dense one."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from tests.support import planted
from wsui.analysis.rows import Rows
from wsui.methods.auto import posterior
from wsui.methods.auto.posterior import Design, Prior, Regression

ROWS, SOURCES = 40, 6


def problem(classes):
    rng, data = np.random.default_rng(0), planted(ROWS, SOURCES, classes, 0, coverage=0.15)
    votes = Rows.of(data.votes)
    design = Design(votes, list(rng.normal(size=(2, ROWS, classes))), [np.ones((ROWS, 1)), votes.mass])
    slopes = [np.array([0.5]), rng.uniform(0.2, 1, SOURCES * classes)]
    prior = Prior(np.array([0.7, -0.2]), np.array([0.5, 0.3]), rng.uniform(0.5, 2, SOURCES), slopes)
    return design, prior, np.eye(classes)[data.truth] * rng.integers(1, 4, (ROWS, 1))


def literal(design, prior, counts):
    """The mode's logits, minus its log posterior, and the Hessian there."""
    classes, mass = counts.shape[1], design.votes.mass.toarray()
    views = np.reshape(design.views, (2, -1)).T
    trust = mass.reshape(ROWS, SOURCES, classes).transpose(0, 2, 1).reshape(-1, SOURCES)
    columns = np.kron(np.c_[np.ones(ROWS), mass] * np.concatenate(prior.slopes), np.eye(classes))
    inputs = np.c_[views * prior.spreads, trust * prior.trust, columns]

    def logits(point):
        return (views @ prior.means + inputs @ point).reshape(counts.shape)

    def loss(point):
        return point @ point / 2 - (counts * log_softmax(logits(point), axis=1)).sum()

    best = minimize(loss, np.zeros(inputs.shape[1]))
    rows = zip(counts.sum(axis=1), softmax(logits(best.x), axis=1), strict=True)
    curvature = block_diag(*(size * (np.diag(proba) - np.outer(proba, proba)) for size, proba in rows))
    return logits(best.x), best.fun, inputs.T @ curvature @ inputs + np.eye(len(best.x))


@pytest.mark.parametrize(("classes", "dense_up_to", "within"), [(2, 10**6, 1e-3), (2, 0, 1e-3), (4, 0, 0.15)])
def test_mode_and_evidence_match_the_literal_regression(classes, dense_up_to, within, monkeypatch):
    monkeypatch.setattr(posterior, "DENSE_UP_TO", dense_up_to)
    design, prior, counts = problem(classes)
    logits, value, hessian = literal(design, prior, counts)
    regression = Regression(design)
    mode, proba, loss = regression.solve(counts, prior)
    assert mode.logits(design) == pytest.approx(logits, abs=0.01)
    assert loss == pytest.approx(value, abs=1e-3)
    complexity = regression.complexity(proba, counts.sum(axis=1, keepdims=True), prior)
    assert complexity == pytest.approx(np.linalg.slogdet(hessian)[1] / 2, rel=within)
