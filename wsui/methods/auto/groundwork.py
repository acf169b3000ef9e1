"""All that ``auto`` works out before it looks at the gold. It is done once per dataset."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsui.analysis.content import Content, Matrix, all_content
from wsui.analysis.rows import Rows, distinct_rows, probabilities
from wsui.data.dataset import Dataset
from wsui.methods.auto.copies import originality
from wsui.methods.auto.neighbours import Similarity, agreement, similarities
from wsui.methods.auto.posterior import Design, Prior
from wsui.methods.auto.views import vote_views
from wsui.methods.confusion import affords_tables
from wsui.progress import Progress, part

TRUST = 0.55
VOTE_SLOPES = 0.25
CONTENT_SLOPES = 1.5
BALANCE = 0.5
UNVOTED_BALANCE = 0.7
"""Standard deviations of the tight prior, in log-odds."""
CONTENT_ROUNDS = 3
CONTENT_GAIN = 2.0
"""Content predicts the truth better than it predicts the noisy votes, on which its worth has to be measured."""
VOTES_BLOCK = 1


@dataclass(frozen=True, eq=False)
class ContentViews:
    """The content's opinion of every item, the slopes that give a new item's, and the prior means to go with them."""

    logits: list[np.ndarray]
    slopes: list[np.ndarray]
    means: list[float]


class Groundwork:
    """The views of a dataset and the design of its regression.

    The design has a row per vote pattern, or per item where soft votes or content tell a pattern's items apart.
    """

    def __init__(self, data: Dataset, contents: list[Content]) -> None:
        patterns, pattern_of = distinct_rows(data)
        self.totals = patterns.totals
        self.has_vote_slopes = affords_tables(patterns)
        self.originality = originality(data, patterns)
        self.kinds = [content.kind for content in contents]
        self._soft = data.votes.soft is not None
        self._contents = [similarities(content) for content in contents]
        self.similarities: list[Similarity] = [part for parts, _ in self._contents for part in parts]
        self.views = vote_views(patterns, self.originality, self._soft)
        if contents or self._soft:
            self._of_votes, self.of_item = self._of_items(data), np.arange(len(data))
        else:
            self._of_votes, self.of_item = self._describe(patterns, patterns), pattern_of
        self.sizes = self._of_votes.votes.sizes
        self._voted = self._of_votes.blocks[0][:, 1] == 0
        votes_per_item = self.originality @ self.totals.sum(axis=1) / max(self.sizes @ self._voted, 1)
        self._per_vote = np.sqrt(self.originality) / max(votes_per_item, 1) ** 0.25
        self.content = self._content_without_gold()

    def design(self, content: ContentViews) -> Design:
        """The design for the dataset's own rows."""
        return _joined(self._of_votes, content.logits, [similarity.matrix for similarity in self.similarities])

    def design_for(self, items: Dataset, content: ContentViews) -> Design:
        """The design for new items."""
        matrices = [matrix for _, transform in self._contents for matrix in transform(items)]
        logits = [matrix @ slopes for matrix, slopes in zip(matrices, content.slopes, strict=True)]
        return _joined(self._of_items(items), logits, matrices)

    def prior(self, looseness: float, content: float, sign: float = 1) -> Prior:
        """The prior with these multiples of the tight spreads for the votes and for the content; 0 ignores it."""
        n_classes = self.totals.shape[1]
        slopes = [np.array([BALANCE, UNVOTED_BALANCE * bool(self.views)])]
        if self.has_vote_slopes:
            slopes.append(np.repeat(self._per_vote, n_classes) * (looseness * VOTE_SLOPES * np.sqrt(2 / n_classes)))
        slopes += [np.full(part.matrix.shape[1], content * CONTENT_SLOPES) for part in self.similarities]
        means = [view.mean for view in self.views] + [mean * bool(content) for mean in self.content.means]
        spreads = [view.spread for view in self.views] + [
            (0.7 + 0.25 * mean) * bool(content) for mean in self.content.means
        ]
        return Prior(sign * np.array(means), np.array(spreads), self._per_vote * (looseness * TRUST), slopes)

    def content_given(self, proba: np.ndarray) -> ContentViews:
        """The content's views, renewed from better beliefs about the items."""
        views = [similarity.view(proba, np.ones(len(proba))) for similarity in self.similarities]
        return ContentViews([logits for logits, _ in views], [slopes for _, slopes in views], self.content.means)

    @cached_property
    def keys(self) -> np.ndarray:
        """A number per row that no order of the items or the sources changes."""
        keys = self._of_votes.votes.keys
        for similarity in self.similarities:
            keys = keys + np.round(np.sin(similarity.to_itself[:, 0].round(9) * 1e9) * 2**30)
        return keys

    def _of_items(self, items: Dataset) -> Design:
        hard = Rows.of(items.votes)
        return self._describe(hard, Rows.of(items.votes, soft=True) if self._soft else hard)

    def _describe(self, hard: Rows, soft: Rows) -> Design:
        """The blocks are a constant and a mark for rows without votes, then the votes if there is room."""
        unvoted = hard.mass @ np.repeat(self.originality, hard.n_classes) == 0
        blocks: list[Matrix] = [np.column_stack([np.ones(len(hard)), unvoted])]
        views = [view.logits(soft if view.soft else hard) for view in self.views]
        return Design(soft, views, blocks + [soft.mass] * self.has_vote_slopes)

    def _content_without_gold(self) -> ContentViews:
        """Let the votes teach the content, and the two together teach it again."""
        if not self.similarities:
            return ContentViews([], [], [])
        voted = self._voted
        from_votes = np.zeros((len(voted), self.totals.shape[1]))
        for view, logits in zip(self.views, self._of_votes.views, strict=True):
            from_votes += view.mean * logits * voted[:, None]
        proba, counted = probabilities(from_votes), voted.astype(float)
        taught = proba[voted]
        for _ in range(CONTENT_ROUNDS):
            views = [similarity.view(proba, counted) for similarity in self.similarities]
            means = [CONTENT_GAIN * agreement(logits[voted], taught) / len(views) for logits, _ in views]
            from_content = sum(mean * logits for mean, (logits, _) in zip(means, views, strict=True))
            proba, counted = probabilities(from_votes + from_content), np.ones(len(voted))
        return ContentViews([logits for logits, _ in views], [slopes for _, slopes in views], means)


def groundwork(data: Dataset, use_content: bool, progress: Progress) -> Groundwork:
    """The dataset's groundwork, shared by all its budgets and folds."""
    progress(0, "Reading the items")
    contents = all_content(data, part(progress, 0, 0.4)) if use_content else []
    progress(0.4, "Comparing the sources")
    return data.memo(("auto", len(contents)), lambda: Groundwork(data, contents))


def _joined(votes: Design, views: list[np.ndarray], blocks: list[Matrix]) -> Design:
    return Design(votes.votes, votes.views + views, votes.blocks + blocks)
