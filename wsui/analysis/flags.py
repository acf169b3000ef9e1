"""Warnings about sources: copies, redundant and harmful ones, and those that the gold cannot judge."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from wsui.analysis.intervals import alpha_of
from wsui.analysis.metrics import share
from wsui.analysis.pairs import count_pairs, pair_counts
from wsui.analysis.sources import source_report
from wsui.analysis.voting import tie_order
from wsui.data.dataset import Dataset

COPY = 0.99
REDUNDANT = 0.97
ENOUGH_VOTES = 30
ENOUGH_GOLD = 10
MOST_COMPARED = 3_000
NO_EVIDENCE = "too little gold"

FLAGS = {
    "worse than chance": "Its whole accuracy interval lies below what its votes would score if they were shuffled.",
    "harmful": "Dropping it makes the majority vote right on more gold items, beyond what luck explains.",
    "flattered": "It was made when some of the gold was known, so it may be less accurate than it looks on that gold.",
    "copy": f"It votes as another source does on at least {COPY:.0%} of the items that either votes on.",
    "mirror": f"It votes the opposite of another source on at least {COPY:.0%} of the items that either votes on.",
    "redundant": f"One other source repeats at least {REDUNDANT:.0%} of its votes.",
    "never votes": "It abstains on every item.",
    NO_EVIDENCE: f"It votes on fewer than {ENOUGH_GOLD} gold items, so its accuracy is nearly unknown.",
}
"""What each flag means, the gravest first."""
_LINKS = {"copy": "of", "mirror": "of", "redundant": "beside"}


def source_flags(data: Dataset, confidence: float = 0.95) -> pd.DataFrame:
    """Warnings about sources that are harmful, repeat another, or are poorly measured.

    Of sources that repeat each other, the one with the most votes (then the first by name) is left unflagged. Only
    the ``MOST_COMPARED`` sources with the most votes are compared with each other.

    Parameters
    ----------
    data : Dataset
    confidence : float
        How sure the gold must make it that a source is harmful or worse than chance.

    Returns
    -------
    pandas.DataFrame
        A row per warning, the gravest first: the ``source``, a ``flag`` from ``FLAGS``, and the ``other`` source that
        it repeats, if any.

    Examples
    --------
    >>> source_flags(Dataset.from_arrays([[0, 0], [1, 1]] * 10, [0, 1] * 10, sources="ab")).to_numpy().tolist()
    [['b', 'copy', 'a']]
    """
    report = source_report(data, confidence)
    mended, broken = dropping_effect(data)
    marked = {
        "worse than chance": report["accuracy_high"] < chance_accuracy(data),
        "harmful": bdtr(broken, mended + broken, 0.5) < alpha_of(confidence) / 2,
        "flattered": report["flattered"],
        "never votes": report["votes"] == 0,
        NO_EVIDENCE: (report["votes"] > 0) & (report["gold_votes"] < ENOUGH_GOLD),
    }
    rows = [(source, flag, "") for flag, mask in marked.items() for source in report.index[mask]]
    rows += data.memo("repeats", lambda: _repeats(data))
    rank = {flag: place for place, flag in enumerate(FLAGS)}
    return pd.DataFrame(sorted(rows, key=lambda row: rank[row[1]]), columns=["source", "flag", "other"], dtype=str)


def flag_phrases(flags: pd.DataFrame) -> pd.Series:
    """For each flagged source, its rows of ``source_flags`` in words, such as "harmful; copy of b"."""
    phrases: dict[str, list[str]] = {}
    for source, flag, other in flags.to_numpy():
        phrases.setdefault(source, []).append(f"{flag} {_LINKS[flag]} {other}" if flag in _LINKS else flag)
    return pd.Series({source: "; ".join(words) for source, words in phrases.items()}, dtype=str)


def chance_accuracy(data: Dataset) -> np.ndarray:
    """Per source, the expected accuracy of its votes on the gold if each went to a random gold item."""
    totals = data.votes.hard.take(data.gold_items).totals
    shares = np.bincount(data.gold[data.gold_items], minlength=len(data.classes)) / max(len(data.gold_items), 1)
    return share(totals @ shares, totals.sum(axis=1))


def dropping_effect(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Per source: the gold items that the majority vote gets right only without it, and only with it."""
    on_gold, gold = data.votes.take(data.gold_items), data.gold[data.gold_items]
    scores = on_gold.counts - np.argsort(tie_order(data)) / len(data.classes)
    runner_up, winner = np.argpartition(scores, -2, axis=1)[:, -2:].T
    rows = np.arange(len(gold))
    close = scores[rows, winner] - 1 < scores[rows, runner_up]
    cast = on_gold.to_list()
    decisive = close[cast.item] & (cast.label == winner[cast.item])
    mended, broken = (
        np.bincount(cast.source[decisive & (gold == label)[cast.item]], minlength=len(data.sources))
        for label in (runner_up, winner)
    )
    return mended, broken


def busiest(data: Dataset, count: int) -> np.ndarray:
    """Positions of the ``count`` sources with the most votes, and then by name."""
    return np.lexsort((np.array(data.sources, str), -source_report(data)["votes"].to_numpy()))[:count]


def _repeats(data: Dataset) -> list[tuple[str, str, str]]:
    """Each source that repeats a busier one."""
    order = busiest(data, MOST_COMPARED)
    names = [data.sources[source] for source in order]
    if len(order) < len(data.sources):
        counts, order = count_pairs(data.votes.hard.take(sources=order)), np.arange(len(order))
    else:
        counts = pair_counts(data)
    votes, rows = counts.both.diagonal(), []
    for place, source in enumerate(order[1:], 1):
        if votes[source] < min(ENOUGH_VOTES, len(data) / 2):
            break
        earlier = order[:place]
        both, differ = counts.both[source, earlier], counts.differ[source, earlier]
        either = votes[source] + votes[earlier] - both
        likeness = {
            "copy": (both - differ) / either / COPY,
            "mirror": differ / either / COPY * (len(data.classes) == 2),
            "redundant": (both - differ) / votes[source] / REDUNDANT,
        }
        if flag := next((flag for flag, values in likeness.items() if values.max() >= 1), None):
            rows.append((names[place], flag, names[likeness[flag].argmax()]))
    return rows
