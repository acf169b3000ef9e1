"""A second opinion for ``auto`` on embedded texts, which gets far with a few gold labels per class.

It starts from the class names and the votes. In each round every class gets a centre, among the embeddings and among
the words, from the gold and from the texts that it attracts. Names can mislead, and texts may cluster by something
other than their class, so the gold weighs names, votes and centres anew, and a regression on it mends what is left.
At the end each text is averaged with its neighbours. A new text gets the same log-odds, without that last step.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy.sparse as sp

from wsui.analysis.rows import probabilities
from wsui.content.encoders import Matrix, TextEmbedding, TfIdf, dense, unit_rows
from wsui.content.fitting import all_content, content_memo
from wsui.content.nearest import SAMPLE, WHITENING, attracted, neighbour_graph, spread, unit, whitening
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.methods.auto.blend import AutoFit
from wsui.sources.zero_shot import class_vectors

Vectors = dict[type, Matrix]
"""Some items' vectors, by the class of the encoder that made them."""

ROUNDS = 4
MOST_GOLD = 1_000
"""In the regression. With more gold than this, the opinion counts ever less."""
GOLD_PULL, SHARPENING = 3.5, 1.5
"""A gold label pulls a centre as hard as this many texts. Their own log-odds are first multiplied by the second."""
START_WEIGHTS, START_SPREAD = np.array([2.0, 2.0]), 0.7
"""The prior on the weights of the names and the votes, before there are centres."""
CENTRE_WEIGHTS, WEIGHT_SPREAD = {"white": 0.7, "words": 0.4, "rare words": 0.5}, 0.3
SLOPE_VARIANCES = {"white": 12.0, "words": 20.0, "votes": 12.0, "constant": 0.3}
RULES_WHITENING = 0.5
"""Class names find the main topics. Rules can teach finer distinctions, so minor directions then count more."""
FROM_NEIGHBOURS, SMOOTHING_STEPS = 0.65, 5
"""Neighbours count this much where the opinion stands alone. The rest of ``auto`` reads them already."""


@dataclass(frozen=True, eq=False)
class Space:
    """Turns items into named blocks of columns."""

    white: np.ndarray
    rarity: np.ndarray
    """Per term of the TF-IDF."""
    counted: np.ndarray
    """Per source, what its vote counts."""

    def of_content(self, vectors: Vectors) -> dict[str, Matrix]:
        points = unit(vectors[TextEmbedding])
        terms = vectors.get(TfIdf, sp.csr_array((len(points), 1), dtype=np.float32))
        return {
            "constant": np.ones((len(points), 1), np.float32),
            "embeddings": points,
            "white": unit(points @ self.white),
            "words": unit_rows(np.sqrt(terms)),
            "rare words": unit_rows(sp.csr_array(terms * self.rarity)),
        }

    def of_votes(self, votes: Votes) -> dict[str, Matrix]:
        """Each row over the root of its number of votes."""
        mass = votes.mass * np.repeat(self.counted, votes.n_classes)
        return {"votes": sp.csr_array(mass / np.sqrt(np.maximum(mass.sum(axis=1), 1))[:, None], dtype=np.float32)}


@dataclass(frozen=True, eq=False)
class ClassCentres:
    """The opinion as slopes on each block of columns, and its ``share`` beside the rest of ``auto``."""

    space: Space
    slopes: dict[str, np.ndarray]
    share: float

    def joined(self, proba: np.ndarray, votes: Votes, vectors: Vectors) -> np.ndarray:
        """The probabilities that the rest of ``auto`` gives some new items, joined with this opinion."""
        blocks = self.space.of_content(vectors) | self.space.of_votes(votes)
        return _pooled(proba, probabilities(_logits(blocks, self.slopes)), self.share)


def fit_centres(data: Dataset, found: AutoFit, proba: np.ndarray) -> tuple[ClassCentres | None, np.ndarray]:
    """The opinion, where it has something to add to the blend that was ``found``; and the items' joint ``proba``."""
    encoders = {type(one.encoder): one.encoder for one in found.unsupervised.projections}
    if TextEmbedding not in encoders:
        return None, proba
    zero_shot, names = class_vectors(data)
    if not (share := _share(data, found, zero_shot)):
        return None, proba
    above = RULES_WHITENING if data.sources and not zero_shot.any() else WHITENING
    key = "centres", above, data.memo("digest of the texts", lambda: data.digest_of("texts"))
    space, blocks, graph = content_memo(data, "embeddings", key, lambda: _content(data, above))
    space = replace(space, counted=np.maximum(found.unsupervised.inputs.originality, found.late > 0))
    blocks = blocks | space.of_votes(data.votes)
    by_name = (names * encoders[TextEmbedding].scale).T.astype(np.float32)
    opinions = {
        "embeddings": by_name / spread(blocks["embeddings"] @ by_name),
        "votes": np.kron(~zero_shot[:, None], np.eye(len(data.classes), dtype=np.float32)),
    }
    gold = _Gold(data, blocks, proba.mean(axis=0) if _picked_by_class(data, found) else None)
    smoothed = partial(_smoothed, graph, FROM_NEIGHBOURS * share**2)
    slopes, logits = _learn(blocks, opinions, gold, smoothed)
    opinion = smoothed(gold.written_in(probabilities(logits), 3))
    return ClassCentres(space, slopes, share), _pooled(proba, opinion, share)


def _share(data: Dataset, found: AutoFit, zero_shot: np.ndarray) -> float:
    """All where there is only the zero-shot source, and half beside further evidence.

    Without that source it takes gold of several classes, in their true shares, and no sources but rules.
    """
    fading = MOST_GOLD / max(len(data.gold_items), MOST_GOLD)
    if found.content.noise or len(data.classes) < 2:
        return 0.0
    if zero_shot.any():
        others = (data.votes.take(sources=~zero_shot).per_item > 0).mean() if data.features is None else 1
        return fading * (1 - float(others) / 2)
    only_rules = found.unsupervised.of_votes.votes.rules[data.votes.cast > 0].all()
    has_gold = len(np.unique(data.gold[data.gold_items])) > 1 and not _picked_by_class(data, found)
    return fading / 2 * bool(only_rules and has_gold)


def _picked_by_class(data: Dataset, found: AutoFit) -> bool:
    """Whether the blend suspects so, and the classes' counts are much more even than chance makes them."""
    counts = np.bincount(data.gold[data.gold_items], minlength=len(data.classes))
    return found.rebalanced and counts.var() < counts.mean() / 4


def _content(data: Dataset, above: float) -> tuple[Space, dict[str, Matrix], sp.csr_array]:
    vectors: Vectors = {type(content.encoder): content.matrix for content in all_content(data)}
    white = whitening(unit(vectors[TextEmbedding][:: 1 + (len(data) - 1) // SAMPLE]), above)
    totals = vectors[TfIdf].sum(axis=0) if TfIdf in vectors else np.zeros(1, np.float32)
    space = Space(white.astype(np.float32), 1 / np.sqrt(totals + 1.5), np.empty(0))
    blocks = space.of_content(vectors)
    return space, blocks, neighbour_graph(blocks["white"])


def _learn(
    blocks: dict[str, Matrix],
    opinions: dict[str, np.ndarray],
    gold: _Gold,
    smoothed: Callable[[np.ndarray], np.ndarray],
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The slopes, and the items' log-odds. In those, no item has pulled the centres that it is compared with."""
    views = [blocks[name] @ slopes for name, slopes in opinions.items()]
    weights = gold.weights(views, START_WEIGHTS, START_SPREAD)
    logits, mended = gold.mended(np.tensordot(weights, views, 1))
    prior = np.array([0.75 * np.clip(weights[0], 0, 1), 0.7 * weights[1], *CENTRE_WEIGHTS.values()])
    for _ in range(ROUNDS):
        pulls = gold.written_in(smoothed(gold.written_in(probabilities(SHARPENING * logits), 1)), GOLD_PULL)
        centres, closeness = zip(*(attracted(blocks[name], pulls) for name in CENTRE_WEIGHTS), strict=True)
        weights = gold.weights([*views, *closeness], prior, WEIGHT_SPREAD)
        logits, mended = gold.mended(np.tensordot(weights, [*views, *closeness], 1))
    for weight, name, slopes in zip(weights, [*opinions, *CENTRE_WEIGHTS], [*opinions.values(), *centres], strict=True):
        mended[name] = mended.get(name, 0) + weight * slopes
    return mended, logits


class _Gold:
    """The steps that read the gold. ``shares`` are the classes' true ones, where the gold does not show them."""

    def __init__(self, data: Dataset, blocks: dict[str, Matrix], shares: np.ndarray | None) -> None:
        self.items, self.blocks = np.random.default_rng(0).permutation(data.gold_items)[:MOST_GOLD], blocks
        self.truth = np.eye(len(data.classes), dtype=np.float32)[data.gold[self.items]]
        self.shares = _class_shares(self.truth.sum(axis=0)) if shares is None else shares
        self.rows = {name: blocks[name][self.items] for name in SLOPE_VARIANCES}
        self.kernel = sum(SLOPE_VARIANCES[name] * dense(rows @ rows.T) for name, rows in self.rows.items())
        self.step = 1 / (1 + float(np.linalg.eigvalsh(self.kernel).max(initial=0)) / 2)

    def written_in(self, proba: np.ndarray, weight: float) -> np.ndarray:
        proba[self.items] = weight * self.truth
        return proba

    def weights(self, views: list[np.ndarray], prior: np.ndarray, spread: float) -> np.ndarray:
        """The views' likeliest weights, under a normal prior."""
        from scipy.optimize import minimize  # Slow to import, and most fits do without it.

        on_gold = np.array([view[self.items] for view in views], float)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            proba, away = probabilities(np.tensordot(weights, on_gold, 1)), (weights - prior) / spread
            value = away @ away / 2 - np.log((proba * self.truth).sum(axis=1) + 1e-300).sum()
            return value, away / spread + np.tensordot(on_gold, proba - self.truth, 2)

        return minimize(loss, prior, jac=True, method="L-BFGS-B").x.astype(np.float32)

    def mended(self, logits: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The log-odds after balancing the classes and a logistic regression around them; and the slopes added."""
        offsets = _balance(logits, self.shares, len(self.items) / (len(self.items) + 10))
        around, momentum = logits[self.items] + offsets, (1 - self.step**0.5) / (1 + self.step**0.5)
        duals = ahead = np.zeros_like(self.truth)
        for _ in range(int(4 / self.step**0.5)):  # Nesterov's method, on a coefficient per gold label and class.
            moved = ahead + self.step * (self.truth - probabilities(around + self.kernel @ ahead) - ahead)
            duals, ahead = moved, moved + momentum * (moved - duals)
        slopes = {name: SLOPE_VARIANCES[name] * (rows.T @ duals) for name, rows in self.rows.items()}
        slopes["constant"] += offsets
        return logits + _logits(self.blocks, slopes), slopes


def _class_shares(counts: np.ndarray) -> np.ndarray:
    """The gold's, drawn towards even shares as far as chance can explain the difference.

    >>> _class_shares(np.array([12, 8])).tolist(), _class_shares(np.array([90, 10])).round(1).tolist()
    ([0.5, 0.5], [0.9, 0.1])
    """
    even, freedom = counts.mean(), len(counts) - 1
    kept = max(1 - (freedom + np.sqrt(2 * freedom)) * even / max(np.square(counts - even).sum(), 1e-9), 0)
    return (kept * counts + (1 - kept) * even + 0.5) / (counts.sum() + 0.5 * len(counts))


def _balance(logits: np.ndarray, shares: np.ndarray, force: float) -> np.ndarray:
    """An offset per class, by Sinkhorn's scaling. With a ``force`` below 1, it stops short of the ``shares``."""
    proba, factors = probabilities(2 * logits[:: 1 + len(logits) // SAMPLE]), np.ones(len(shares))
    for _ in range(6):
        factors = ((shares + 1e-9) / ((1 / (proba @ factors)) @ proba / len(proba) + 1e-9)) ** force
    return np.log(factors, dtype=np.float32) / 2


def _smoothed(graph: sp.csr_array, share: float, proba: np.ndarray) -> np.ndarray:
    """Each item's probabilities, with this share from its neighbours'."""
    smooth = proba
    for _ in range(SMOOTHING_STEPS):
        smooth = (1 - share) * proba + share * (graph @ smooth)
    return smooth


def _logits(blocks: dict[str, Matrix], slopes: dict[str, np.ndarray]) -> np.ndarray:
    return np.sum([blocks[name] @ some for name, some in slopes.items()], axis=0)


def _pooled(proba: np.ndarray, opinion: np.ndarray, share: float) -> np.ndarray:
    return probabilities((1 - share) * np.log(proba + 1e-6, dtype=float) + share * np.log(opinion + 1e-6, dtype=float))
