"""All that ``auto`` works out before it looks at the gold. It is done once per dataset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wsui.analysis.rows import CELLS_AT_ONCE, Rows, distinct_rows, probabilities, systematic
from wsui.content.encoders import Matrix
from wsui.content.fitting import Content, all_content
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.methods.auto.copies import originality
from wsui.methods.auto.neighbours import agreement, similarities
from wsui.methods.auto.noise import NoiseModel
from wsui.methods.auto.positives import ROUNDS, PositiveFit
from wsui.methods.auto.posterior import Design, Parameters, Prior
from wsui.methods.auto.views import LazyLogits, View, only_class, vote_views
from wsui.methods.confusion import RULE_STRENGTH, affords_tables, vote_shares
from wsui.progress import Progress, part

TRUST = 0.55
VOTE_SLOPES = 0.25
CONTENT_SLOPES = 1.5
BALANCE = 0.5
UNVOTED_BALANCE = 0.7
PICKED_BALANCE = 3.0
"""Standard deviations of the tight prior, in log-odds."""
CONTENT_ROUNDS = 3
CONTENT_GAIN = 2.0
"""Content predicts the truth better than it predicts the noisy votes, on which its worth has to be measured."""
VOTES_BLOCK = 1
SAMPLE_CELLS = 100_000
MOST_CELLS_KEPT = 4 * CELLS_AT_ONCE
LEAST_POSITIVES = 10
FEW_VOTES = 4.0
MOST_CLASSES = 200
TELLING = 0.2
"""The noise model is fitted up to this many votes per item and classes, where the content's views count this much."""


@dataclass(frozen=True, eq=False)
class ContentViews:
    """Per view of the content: its logits for every item, the slopes that give a new item's, and its prior mean."""

    logits: tuple[np.ndarray, ...] = ()
    slopes: tuple[np.ndarray, ...] = ()
    means: tuple[float, ...] = ()
    noise: NoiseModel | None = None
    """Joins the content and the votes of a few sources in one more view, which then takes the others' place."""
    class_prior: float | None = None
    """Where the labels name one class only, its estimated share of the items."""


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
        """The first block has a constant, a mark for rows without votes, and one that ``as_picked`` sets.

        The votes are the second, if there is room.
        """
        unvoted = hard.mass @ np.repeat(self.originality, self.n_classes) == 0
        blocks: list[Matrix] = [np.column_stack([np.ones(len(hard)), unvoted, np.zeros(len(hard))])]
        lazy = [LazyLogits(view, soft if view.soft else hard) for view in self.views]
        views = lazy if len(hard) * self.n_classes > MOST_CELLS_KEPT else [one.computed() for one in lazy]
        return Design(soft, views, blocks + [soft.mass] * self.has_slopes)

    def prior(self, content: ContentViews, for_votes: float = 1, for_content: float = 1, sign: float = 1) -> Prior:
        """The prior with these multiples of the tight spreads. 0 ignores the content, and ``sign`` -1 reverses all."""
        per_vote = np.sqrt(self.originality) / max(self.votes_per_item, 1) ** 0.25 * for_votes
        slopes = [np.array([BALANCE, UNVOTED_BALANCE * bool(self.views), PICKED_BALANCE])]
        if self.has_slopes:
            slopes.append(np.repeat(per_vote, self.n_classes) * (VOTE_SLOPES * np.sqrt(2 / self.n_classes)))
        slopes += [np.full(len(columns), for_content * CONTENT_SLOPES) for columns in content.slopes]
        read = bool(for_content)
        means = [view.mean for view in self.views] + [mean * read for mean in content.means]
        spreads = [view.spread for view in self.views] + [(0.7 + 0.25 * mean) * read for mean in content.means]
        if content.noise:
            means, spreads = [*(mean * (not read) for mean in means), 1.0 * read], [*spreads, 0.25 * read]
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
        few = bool(contents) and self._has_few_sources()
        found = [similarities(content, fine=few) for content in contents]
        self.kinds = [content.kind for content in contents]
        self.projections = tuple(projection for projection, _ in found)
        self.similarities = [similarity for _, some in found for similarity in some]
        self.lone_class = only_class(patterns, weights)
        """The class of all the votes, if they name only one. Silence is then evidence against it."""
        self.content = self._content_without_gold(voted) if contents else ContentViews()
        if few and sum(self.content.means) >= TELLING:
            self.content = self._with_noise(self.content, voted)
        elif self.lone_class is not None and self.can_learn_from(voted):
            self.content = self.content_of_positives(voted, self.lone_class)

    def design(self, content: ContentViews) -> Design:
        """The design for the dataset's own rows."""
        matrices = [similarity.matrix for similarity in self.similarities]
        return with_content(self.of_votes, content.logits, matrices, content.noise)

    def content_given(self, proba: np.ndarray, counted: np.ndarray, like: ContentViews | None = None) -> ContentViews:
        """The content's views, from beliefs about the ``counted`` items. They are followed ``like`` earlier ones."""
        logits, slopes = zip(*(similarity.view(proba, counted) for similarity in self.similarities), strict=True)
        return replace(like or ContentViews(), logits=logits, slopes=slopes)

    def can_learn_from(self, positives: np.ndarray) -> bool:
        """Whether there is content, and enough of these items and of the others, for ``content_of_positives``."""
        enough = min(positives.sum(), (~positives).sum()) >= LEAST_POSITIVES
        return bool(self.similarities and self.inputs.n_classes == 2 and enough)

    def content_of_positives(self, positives: np.ndarray, label: int) -> ContentViews:
        """The content's views where these items are of the class ``label``, and nothing is known of the others."""
        fit, belief = PositiveFit(positives, len(self.similarities)), positives.astype(float)
        towards = np.eye(2)[label] - np.eye(2)[1 - label]
        for _ in range(ROUNDS):
            content = self.content_given(0.5 + np.outer(belief - 0.5, towards), np.ones(len(belief)))
            belief = fit.update([view @ towards for view in content.logits])
        weights = self.inputs.originality
        # No vote is modelled as noisy, which leaves the fitted log-odds and a fixed strength for the rules.
        joined = replace(
            NoiseModel.unfitted(0 * weights, weights, len(content.logits), 2),
            coefficients=np.r_[fit.point[1:], RULE_STRENGTH],
            balance=fit.point[0] * towards / 2,
        )
        return replace(content, means=(0.0,) * len(content.logits), noise=joined, class_prior=fit.prior)

    def believed(self, rows: np.ndarray) -> np.ndarray:
        """The probabilities of some rows without gold."""
        means, design = self.inputs.prior(self.content).means, self.design(self.content).take(rows)
        return probabilities(Parameters(means, np.zeros(len(self.totals)), []).logits(design))

    @cached_property
    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """Enough rows to estimate a few parameters from, and how many items each stands for."""
        return systematic(self.hashes, self.sizes, max(SAMPLE_CELLS // self.inputs.n_classes, 2_000))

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
            from_votes += view.mean * logits[:] * voted[:, None]
        proba, counted = probabilities(from_votes), voted.astype(float)
        taught = proba[voted]
        for _ in range(CONTENT_ROUNDS):
            views = self.content_given(proba, counted)
            means = tuple(CONTENT_GAIN * agreement(one[voted], taught) / len(views.logits) for one in views.logits)
            from_content = sum(mean * logits for mean, logits in zip(means, views.logits, strict=True))
            proba, counted = probabilities(from_votes + from_content), np.ones(len(voted))
        return replace(views, means=means)

    def _has_few_sources(self) -> bool:
        """Whether each item has too few hard votes for them to check each other, and those are not mostly rules'."""
        inputs, cast = self.inputs, self.inputs.originality * self.totals.sum(axis=1)
        if inputs.soft or not 1 < inputs.n_classes <= MOST_CLASSES:
            return False
        return inputs.votes_per_item <= FEW_VOTES and cast[~self.of_votes.votes.rules].sum() > cast.sum() / 4

    def _with_noise(self, content: ContentViews, voted: np.ndarray) -> ContentViews:
        """Measure the sources against the content.

        The content learns a pattern in their errors along with the classes, so it is then taught again from labels
        that are half corrected. Several sources show each other's errors on hard items, and a lone one does not.
        """
        votes, weights, (rows, _) = self.of_votes.votes, self.inputs.originality, self.sample
        given = vote_shares(votes.weighted_votes(weights), 1e-3)
        content, sample = self.content_given(given, voted.astype(float), content), votes.take(rows)
        noise = NoiseModel.unfitted(weights * ~votes.rules, weights * votes.rules, len(content.logits), votes.n_classes)
        noise = noise.fitted(sample, [view[rows] for view in content.logits])
        if noise.patterned:
            corrected = probabilities(noise.logits(votes, content.logits))
            content = self.content_given((given + corrected) / 2, voted.astype(float), content)
            views, lone = [view[rows] for view in content.logits], self.inputs.votes_per_item < 1.5
            noise = noise.with_difficulty(sample, views) if lone else noise.search(sample, views)[0]
        return replace(content, noise=noise)


def with_content(
    design: Design, views: Sequence[np.ndarray], matrices: Sequence[Matrix], noise: NoiseModel | None
) -> Design:
    """A design of votes, joined by the views and the columns of the same items' content."""
    return design.joined([*views, noise.logits(design.votes, views)] if noise else views, matrices)


def as_picked(design: Design, picked: np.ndarray | bool) -> Design:
    """The design in which these rows get the class offsets of gold that was picked by class."""
    marks = design.blocks[0].copy()
    marks[:, 2] = picked
    return replace(design, blocks=[marks, *design.blocks[1:]])


def fit_unsupervised(data: Dataset, use_content: bool, aside: np.ndarray, progress: Progress) -> Unsupervised:
    """Shared by all the dataset's budgets and folds."""
    progress(0, "Reading the items")
    contents = all_content(data, part(progress, 0, 0.4)) if use_content else []
    progress(0.4, "Comparing the sources")
    return data.memo(("auto", len(contents), aside.tobytes()), lambda: Unsupervised(data, contents, aside))
