"""Words and phrases that would make good rules: they mark one class, and reach items that no source covers."""

from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

from wsui.content.fitting import content_memo
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.sources.patterns import fold, words_in
from wsui.sources.rule import Rule

_MOST_ITEMS = 20_000
_CHARACTERS_READ = 1_000
_GOLD_WEIGHT, _VOTE_WEIGHT, _GUESS_WEIGHT = 1.0, 0.3, 0.03
"""What an item's class counts for: if it is gold, if the sources give it, and if only a label model does."""
_VOTED_GAIN = 0.2
"""The worth of reaching an item on which another kind of source votes already, against one with no vote."""
_LEAST_PRECISION, _LEAST_EXCESS = 0.5, 0.6


def suggest_rules(data: Dataset, proba: np.ndarray | None = None, count: int = 10) -> list[Rule]:
    """Find words and phrases that separate the classes, favouring the items that no source covers.

    They are learned from the gold and the votes. Without either, only the classes' own names are suggested.

    Parameters
    ----------
    data
        A dataset with texts.
    proba
        Items x classes probabilities, such as ``wsui.fit(data).proba``, which then count a little too.
    count
        The most rules to give.

    Returns
    -------
    list of Rule
        The best first, with the classes taking turns. Check each with ``preview_rule``.

    Examples
    --------
    >>> texts = ["win cash", "cash prize", "free cash", "see you", "thank you", "are you in"] * 9
    >>> data = Dataset.from_arrays(None, [1, 1, 1, 0, 0, 0] * 8 + [-1] * 6, classes=["ham", "spam"], texts=texts)
    >>> [(rule.contains, rule.label) for rule in suggest_rules(data)]
    [(('you',), 'ham'), (('cash',), 'spam')]
    """
    if data.texts is None:
        raise InputError("Rules are suggested from the items' texts, and these items have none.")
    gold = data.for_fit().gold
    sample, terms, holds = content_memo(data, "texts", "terms for rules", lambda: _terms(data))
    if len(sample) < len(data) and len(more := np.setdiff1d(np.flatnonzero(gold >= 0), sample)[:_MOST_ITEMS]):
        sample, holds = np.r_[sample, more], sp.vstack([holds, _counter(vocabulary=terms).transform(data.texts[more])])
    holds = sp.csc_array(holds)
    merit = _merit(holds, _class_evidence(data, gold, proba, sample))
    _add_class_names(data, terms, merit)
    gain = _gain(data, sample)
    rules: list[Rule] = []
    turns: list[int] = []
    while len(rules) < count and (scores := merit * np.sqrt(holds.T @ gain)[:, None]).any():
        turns = [label for label in turns if scores[:, label].any()] or np.flatnonzero(scores.any(axis=0)).tolist()
        label = max(turns, key=lambda label: scores[:, label].max())
        term = int(scores[:, label].argmax())
        rules.append(Rule(terms[term], data.classes[label], contains=[terms[term]]))
        gain[holds[:, [term]].indices] = 0
        turns.remove(label)
    return rules


def _terms(data: Dataset) -> tuple[np.ndarray, list[str], sp.csr_array]:
    """Some of the items, the terms that several of them have, and which has which."""
    assert data.texts is not None
    sample = np.sort(np.random.default_rng(0).permutation(len(data))[:_MOST_ITEMS])
    counter = _counter(min_df=3)
    try:
        holds = counter.fit_transform(data.texts[sample])
    except ValueError:  # No term occurs that often.
        return sample, [], sp.csr_array((len(sample), 0))
    return sample, counter.get_feature_names_out().tolist(), holds


def _counter(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=_words_and_pairs, binary=True, dtype=np.float32, **settings)


def _words_and_pairs(text: str) -> list[str]:
    """Only pairs with just a space between them, since a rule finds no others."""
    plain = " ".join(fold(text[:_CHARACTERS_READ]).split())
    words = words_in(plain)
    return [word for word in words if len(word) > 1] + [
        pair for pair in map(" ".join, pairwise(words)) if pair in plain
    ]


def _class_evidence(data: Dataset, gold: np.ndarray, proba: np.ndarray | None, sample: np.ndarray) -> np.ndarray:
    """Sampled items x classes: how much each item is known to be of each class."""
    votes, known = data.votes.take(sample), gold[sample] >= 0
    counts = votes.counts if votes.soft is None else votes.soft.sum(axis=1)
    evidence = _VOTE_WEIGHT * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    if proba is not None:
        evidence = evidence + _GUESS_WEIGHT * proba[sample]
    evidence[known] = _GOLD_WEIGHT * np.eye(len(data.classes))[gold[sample][known]]
    return evidence


def _merit(holds: sp.csc_array, evidence: np.ndarray) -> np.ndarray:
    """Terms x classes: how surely a term marks a class, or 0.

    Its labeled items must be mostly of the class. The class must also have it more often than the items at large,
    the more so the commoner it is. That keeps "the" out where the sources vote for only some of the classes.
    """
    n_items, n_classes = evidence.shape
    with_term, of_class = holds.T @ evidence, evidence.sum(axis=0)
    precision = (with_term + 1 / n_classes) / (with_term.sum(axis=1, keepdims=True) + 2)
    share = holds.sum(axis=0)[:, None] / n_items
    excess = (with_term - share * of_class) / np.sqrt(share * of_class + 1)
    marks = (precision > _LEAST_PRECISION) & (excess > _LEAST_EXCESS + np.minimum(10 * share, 1))
    return np.where(marks, precision**6 * np.minimum(excess, 4), 0)


def _add_class_names(data: Dataset, terms: list[str], merit: np.ndarray) -> None:
    """A class's own name is worth a look even before anything is labeled."""
    place = {term: number for number, term in enumerate(terms)}
    for label, name in enumerate(data.classes):
        if not name.isdigit() and (term := place.get(" ".join(words_in(name)))) is not None and not merit[term].any():
            merit[term, label] = 1e-3


def _gain(data: Dataset, sample: np.ndarray) -> np.ndarray:
    """What a new rule's vote on each sampled item is worth."""
    in_use = [source for source in data.all_sources if source.in_use]
    is_rule = [isinstance(source.definition, dict) and source.definition.get("kind") == Rule.kind for source in in_use]
    votes = data.votes.hard.take(sample)
    return np.where(votes.take(sources=is_rule).per_item > 0, 0, np.where(votes.per_item > 0, _VOTED_GAIN, 1))
