"""All that ``auto`` works out before it looks at the gold. It is done once per dataset."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wsui.analysis.rows import Rows, distinct_rows, probabilities
from wsui.content.encoders import Matrix
from wsui.content.fitting import Content, all_content
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.methods.auto.copies import originality
from wsui.methods.auto.neighbours import agreement, similarities
from wsui.methods.auto.posterior import Design, Prior
from wsui.methods.auto.views import View, vote_views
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
    """Per view of the content: its logits for every item, the slopes that give a new item's, and its prior mean."""

    logits: tuple[np.ndarray, ...] = ()
    slopes: tuple[np.ndarray, ...] = ()
    means: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class VoteInputs:
    """How votes enter the regression."""

    views: list[View]
    originality: np.ndarray
    n_classes: int
    soft: bool
    has_slopes: bool
    """Whether there is room for slopes of each kind of vote: a source with a class."""
    votes_per_item: float = 1.0
    """Among the items with votes, with copies discounted."""

    def design(self, votes: Votes) -> Design:
        """A row per item."""
        hard = Rows.of(votes)
        return self.design_of_rows(hard, Rows.of(votes, soft=True) if self.soft else hard)

    def design_of_rows(self, hard: Rows, soft: Rows) -> Design:
        """The blocks are a constant and a mark for rows without votes, then the votes if there is room."""
        unvoted = hard.mass @ np.repeat(self.originality, self.n_classes) == 0
        blocks: list[Matrix] = [np.column_stack([np.ones(len(hard)), unvoted])]
        views = [view.logits(soft if view.soft else hard) for view in self.views]
        return Design(soft, views, blocks + [soft.mass] * self.has_slopes)

    def prior(self, content: ContentViews, for_votes: float = 1, for_content: float = 1, sign: float = 1) -> Prior:
        """The prior with these multiples of the tight spreads. 0 ignores the content, and ``sign`` -1 reverses all."""
        per_vote = np.sqrt(self.originality) / max(self.votes_per_item, 1) ** 0.25 * for_votes
        slopes = [np.array([BALANCE, UNVOTED_BALANCE * bool(self.views)])]
        if self.has_slopes:
            slopes.append(np.repeat(per_vote, self.n_classes) * (VOTE_SLOPES * np.sqrt(2 / self.n_classes)))
        slopes += [np.full(len(columns), for_content * CONTENT_SLOPES) for columns in content.slopes]
        read = bool(for_content)
        means = [view.mean for view in self.views] + [mean * read for mean in content.means]
        spreads = [view.spread for view in self.views] + [(0.7 + 0.25 * mean) * read for mean in content.means]
        return Prior(sign * np.array(means), np.array(spreads), per_vote * TRUST, slopes)


class Unsupervised:
    """The views of a dataset and the design of its regression.

    The design has a row per vote pattern, or per item where soft votes or content tell a pattern's items apart.
    ``of_item`` gives each item's row. The sources that are set ``aside`` enter no view.
    """

    def __init__(self, data: Dataset, contents: list[Content], aside: np.ndarray) -> None:
        patterns, pattern_of = distinct_rows(data)
        weights, soft = originality(data, patterns, ~aside), data.votes.soft is not None
        inputs = VoteInputs(
            vote_views(patterns, weights, soft), weights, len(data.classes), soft, affords_tables(patterns)
        )
        if contents or soft:
            self.of_votes, self.of_item = inputs.design(data.votes), np.arange(len(data))
        else:
            self.of_votes, self.of_item = inputs.design_of_rows(patterns, patterns), pattern_of
        self.totals, self.sizes = patterns.totals, self.of_votes.votes.sizes
        voted = self.of_votes.blocks[0][:, 1] == 0
        self.inputs = replace(inputs, votes_per_item=weights @ self.totals.sum(axis=1) / max(self.sizes @ voted, 1))
        found = [similarities(content) for content in contents]
        self.projections = tuple(projection for projection, _ in found)
        self.similarities = [similarity for _, some in found for similarity in some]
        self.content = self._content_without_gold(voted) if contents else ContentViews()

    def design(self, content: ContentViews) -> Design:
        """The design for the dataset's own rows."""
        return self.of_votes.joined(content.logits, [similarity.matrix for similarity in self.similarities])

    def content_given(self, proba: np.ndarray, counted: np.ndarray, means: tuple[float, ...] = ()) -> ContentViews:
        """The content's views, from beliefs about the ``counted`` items."""
        logits, slopes = zip(*(similarity.view(proba, counted) for similarity in self.similarities), strict=True)
        return ContentViews(logits, slopes, means)

    @cached_property
    def hashes(self) -> np.ndarray:
        """As ``Rows.hashes``, and of the content too."""
        hashes = self.of_votes.votes.hashes
        for similarity in self.similarities:
            hashes = hashes + np.round(np.sin(similarity.to_itself[:, 0].round(9) * 1e9) * 2**30)
        return hashes

    def _content_without_gold(self, voted: np.ndarray) -> ContentViews:
        """Let the votes teach the content, and the two together teach it again."""
        from_votes = np.zeros((len(voted), self.totals.shape[1]))
        for view, logits in zip(self.inputs.views, self.of_votes.views, strict=True):
            from_votes += view.mean * logits * voted[:, None]
        proba, counted = probabilities(from_votes), voted.astype(float)
        taught = proba[voted]
        for _ in range(CONTENT_ROUNDS):
            views = self.content_given(proba, counted)
            means = tuple(CONTENT_GAIN * agreement(one[voted], taught) / len(views.logits) for one in views.logits)
            from_content = sum(mean * logits for mean, logits in zip(means, views.logits, strict=True))
            proba, counted = probabilities(from_votes + from_content), np.ones(len(voted))
        return replace(views, means=means)


def fit_unsupervised(data: Dataset, use_content: bool, aside: np.ndarray, progress: Progress) -> Unsupervised:
    """Shared by all the dataset's budgets and folds."""
    progress(0, "Reading the items")
    contents = all_content(data, part(progress, 0, 0.4)) if use_content else []
    progress(0.4, "Comparing the sources")
    return data.memo(("auto", len(contents), aside.tobytes()), lambda: Unsupervised(data, contents, aside))
