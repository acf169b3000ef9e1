"""Dawid and Skene (1979): a confusion matrix per source, fitted by EM with the gold items held at their labels.

Whether a worker answers says nothing about the item, but whether a one-class rule fires does. So a rule's silence
counts as an answer; without that the model collapses to one class.
"""

from dataclasses import dataclass

import numpy as np

from wsui.analysis.rows import Rows, distinct_rows, gold_counts, probabilities
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.methods import confusion
from wsui.methods.confusion import LogOdds
from wsui.methods.majority import require_sources
from wsui.methods.model import FittedLabelModel

STEPS = 30
STEPS_ON_RULES = 1
"""Rules fire together by topic as well as by class, and further steps drift from the classes to the topics."""
START_ACCURACY = 0.75
START_VOTES = 10
"""Before EM, each source is taken to have been this accurate on this many more gold items."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DawidSkene(FittedLabelModel):
    """The class balance and the confusion matrices, as log-odds."""

    log_odds: LogOdds

    def probabilities(self, data: Dataset) -> np.ndarray:
        return probabilities(self.log_odds.logits(Rows.of(data.votes)))


def fit(data: Dataset) -> DawidSkene:
    """Start from the shares of the votes, with sources flipped where the gold shows them to be mostly wrong."""
    require_sources(data)
    rows, of_item = distinct_rows(data)
    sample, known = _with_gold(data, rows, of_item)
    cast, tables = rows.totals.sum(axis=1), confusion.affords_tables(rows)
    rules, others = rows.rules.astype(float), (~rows.rules).astype(float)

    def maximise(shares: np.ndarray) -> LogOdds:
        balance = np.log(confusion.class_totals(shares))
        if not tables:
            return LogOdds(balance, confusion.one_coin(sample, shares, others) + rules * confusion.RULE_STRENGTH)
        table = confusion.confusions(sample, shares, others)
        if not rules.any():
            return LogOdds(balance, table=table)
        firing = confusion.with_silence(sample, shares, rules)
        return LogOdds(balance + firing.base, table=table + firing.table)

    steps = STEPS_ON_RULES if rules @ cast > others @ cast else STEPS
    log_odds = confusion.expectation_maximisation(sample, _start(data, sample, known), maximise, steps, known)
    notes = {
        "With this many sources and classes, each source has one accuracy, not a matrix.": not tables,
        "A soft vote counts as its likeliest class; auto also uses the probabilities.": data.votes.soft is not None,
    }
    return DawidSkene(
        log_odds=log_odds,
        weights=confusion.normalised(log_odds.influence(rows.totals)),
        notes=tuple(note for note, applies in notes.items() if applies),
    ).fitted_to(data, probabilities(log_odds.logits(rows))[of_item])


def _with_gold(data: Dataset, rows: Rows, of_item: np.ndarray) -> tuple[Rows, np.ndarray]:
    """The rows to fit on, which include all that have gold, and their gold counts."""
    sample, chosen = data.memo("sample of rows", rows.sample)
    labeled, counts = gold_counts(data, of_item)
    if sample is not rows:
        sizes = np.bincount(chosen, sample.sizes * len(chosen) / len(rows), len(rows))
        sizes[labeled] = np.maximum(sizes[labeled], counts.sum(axis=1))
        chosen = np.flatnonzero(sizes)
        sample = Rows(rows.mass[chosen], sizes[chosen], rows.n_classes)
    known = np.zeros((len(sample), rows.n_classes))
    known[np.searchsorted(chosen, labeled)] = counts
    return sample, known


def _start(data: Dataset, rows: Rows, known: np.ndarray) -> np.ndarray:
    """Vote shares in which a source counts by how often it is right on the gold; unvoted rows get the gold's."""
    n_classes = rows.n_classes
    right = rows.source_scores(known)
    cast = rows.source_scores(known.sum(axis=1, keepdims=True).repeat(n_classes, axis=1))
    accuracy, chance = (right + START_VOTES * START_ACCURACY) / (cast + START_VOTES), 1 / max(n_classes, 2)
    lead = (accuracy - chance) / (START_ACCURACY - chance)
    votes = rows.weighted_votes(np.maximum(lead, 0))
    if n_classes == 2:
        votes += rows.weighted_votes(np.maximum(-lead, 0))[:, ::-1]
    drawn = data.gold_items[data.origin[data.gold_items] != Origin.TARGETED]
    overall = rows.totals.sum(axis=0) + 1
    balance = np.bincount(data.gold[drawn], minlength=n_classes) + 5 * overall / overall.sum()
    return confusion.vote_shares(votes, 0.1 * balance / balance.sum())
