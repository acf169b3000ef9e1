"""Models of sources that err independently, and their fit by EM.

Each M-step takes ``shares``, the rows x classes table of how many items are believed to be of each class, and
``weights``, how much each source's evidence counts. It returns what the votes then say.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wsui.analysis.rows import Rows, probabilities, row_sums

MOST_CELLS = 2_000_000
"""Past this many entries in all the confusion matrices together, a source is described by its accuracy alone."""
ACCURACY_PRIOR = 3
FIRING_PRIOR = 2
"""How many votes the priors are worth: on an accuracy, and on a rate of voting."""
RULE_STRENGTH = 2.0
"""The log-odds of a rule's vote, where they can't be measured."""


@dataclass(frozen=True, eq=False)
class LogOdds:
    """Log-odds that are linear in the votes.

    A vote adds its source's ``strengths`` to its own class, and its row of ``table`` (sources x votes x classes) to
    every class. ``base`` holds the log-odds where there is no vote.
    """

    base: np.ndarray
    strengths: np.ndarray | None = None
    table: np.ndarray | None = None

    def logits(self, rows: Rows) -> np.ndarray:
        """Rows x classes."""
        if self.table is None:
            logits = np.zeros((len(rows), rows.n_classes))
        else:
            logits = rows.mass @ self.table.reshape(-1, rows.n_classes)
        if self.strengths is not None:
            logits += rows.weighted_votes(self.strengths)
        logits += self.base
        return logits

    def influence(self, totals: np.ndarray) -> np.ndarray:
        """Per source: the log-odds that its average vote adds to the class voted for, against the other classes."""
        influence = np.zeros(len(totals)) if self.strengths is None else self.strengths
        if self.table is not None:
            lead = lead_of_own_class(np.einsum("skk->sk", self.table), self.table)
            influence = influence + (lead * totals).sum(axis=1) / np.maximum(totals.sum(axis=1), 1e-9)
        return np.where(totals.any(axis=1), influence, 0)


def lead_of_own_class(own: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """How far ``own``, one entry along the last axis of ``logits``, lies above the mean of the others."""
    n_classes = logits.shape[-1]
    return (own * n_classes - logits.sum(axis=-1)) / max(n_classes - 1, 1)


def normalised(influence: np.ndarray) -> np.ndarray:
    """Source weights whose sizes add up to 1."""
    return influence / (np.abs(influence).sum() or 1)


def affords_tables(rows: Rows) -> bool:
    """Whether there is room for a confusion matrix per source."""
    return rows.mass.shape[1] * rows.n_classes <= MOST_CELLS


def class_totals(shares: np.ndarray) -> np.ndarray:
    """The smoothed number of items in each class."""
    return np.ones(len(shares)) @ shares + 1


def vote_shares(votes: np.ndarray, prior: np.ndarray | float = 0.05) -> np.ndarray:
    """Where EM starts: each row's shares of the votes, and ``prior`` where there are none."""
    return (votes + prior) / row_sums(votes + prior)


def one_coin(rows: Rows, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each source's strength if all its errors are equally likely."""
    accuracy, _ = _accuracies(rows, rows.source_scores(shares), weights)
    return weights * np.log(accuracy / (1 - accuracy) * max(rows.n_classes - 1, 1))


def confusions(rows: Rows, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The table of log P(vote | class, the source votes).

    The prior is the confusion of all the sources together, scaled to the source's own accuracy, and is worth two
    more votes than there are classes. A worker with three answers is thus taken to err as the crowd does.
    """
    counts, same = _counts(rows, shares), np.eye(rows.n_classes)
    accuracy, usual = _accuracies(rows, np.einsum("skk->s", counts), weights)
    pooled = (weights @ counts.reshape(len(counts), -1)).reshape(same.shape) + same + 0.5
    prior = np.multiply.outer(accuracy / usual, pooled * same)
    prior += np.multiply.outer((1 - accuracy) / (1 - usual), pooled * (1 - same))
    counts += prior * ((rows.n_classes + 2) / np.einsum("svk->sk", prior))[:, None]
    return np.log(counts / np.einsum("svk->sk", counts)[:, None]) * weights[:, None, None]


def with_silence(rows: Rows, shares: np.ndarray, weights: np.ndarray) -> LogOdds:
    """Confusions in which abstaining is one more answer, so that whether a rule fires is evidence too."""
    usual = (rows.totals[:, :, None] + 0.01) / (rows.sizes.sum() + 0.02 * rows.n_classes)
    rates = (_counts(rows, shares) + FIRING_PRIOR) / (class_totals(shares) - 1 + FIRING_PRIOR / usual)
    silent = np.log(np.maximum(1 - np.einsum("svk->sk", rates), 1e-3))
    return LogOdds(weights @ silent, table=(np.log(rates) - silent[:, None]) * weights[:, None, None])


def expectation_maximisation(
    rows: Rows,
    proba: np.ndarray,
    maximise: Callable[[np.ndarray], LogOdds],
    steps: int,
    known: np.ndarray | None = None,
) -> LogOdds:
    """Alternate from ``proba`` until it settles. ``known`` counts the items of each row whose class is fixed."""
    free = rows.sizes[:, None] if known is None else np.maximum(rows.sizes[:, None] - row_sums(known), 0)
    for _ in range(steps):
        log_odds = maximise(proba * free if known is None else proba * free + known)
        proba, before = probabilities(log_odds.logits(rows)), proba
        if (rows.sizes @ np.abs(proba - before)).sum() < 1e-3 * rows.sizes.sum():
            break
    return log_odds


def _counts(rows: Rows, shares: np.ndarray) -> np.ndarray:
    return (rows.by_column @ shares).reshape(-1, rows.n_classes, rows.n_classes)


def _accuracies(rows: Rows, right: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Each source's accuracy, shrunk towards that of all the votes; and that."""
    cast = np.maximum(row_sums(rows.totals)[:, 0], right)
    usual = (weights @ right + 2) / (weights @ cast + 3)
    return (right + ACCURACY_PRIOR * usual) / (cast + ACCURACY_PRIOR), usual
