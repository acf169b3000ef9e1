"""Dawid and Skene (1979): a confusion matrix per source, fitted by EM with the gold items held at their labels."""

import numpy as np
from scipy.special import softmax

from wsui.data.dataset import Dataset
from wsui.methods.majority import require_sources
from wsui.methods.result import Fitted


def fit(data: Dataset, steps: int = 30) -> Fitted:
    """Semi-supervised and smoothed."""
    require_sources(data)
    n_sources, n_classes = len(data.sources), len(data.classes)
    mass, known = data.votes.mass, data.gold_items
    one_class = (np.asarray(mass.sum(axis=0)).reshape(n_sources, n_classes) > 0).sum(axis=1) == 1
    proba = softmax(2.0 * data.votes.counts, axis=1)
    for _ in range(steps):
        proba[known] = np.eye(n_classes)[data.gold[known]]
        totals = proba.sum(axis=0) + 1
        counts = (mass.T @ proba).reshape(n_sources, n_classes, n_classes) + 0.3 / n_classes + 0.3 * np.eye(n_classes)
        cast = counts.sum(axis=1, keepdims=True)
        silent = np.where(one_class[:, None, None], np.log(np.maximum(totals + 1 - cast, 1) / totals), 0)
        evidence = np.log(counts / np.where(one_class[:, None, None], totals, cast)) - silent
        evidence, base = evidence.reshape(-1, n_classes), np.log(totals) + silent.sum(axis=(0, 1))
        proba = softmax(mass @ evidence + base, axis=1)
    return Fitted(proba, lambda items: softmax(items.votes.mass @ evidence + base, axis=1), weights=np.ones(n_sources))
