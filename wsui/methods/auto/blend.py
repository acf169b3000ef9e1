"""The part of ``auto`` that reads the gold: a regression under each of a few priors, averaged by their evidence."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wsui.analysis.rows import Rows, gold_counts, probabilities, row_sums, systematic
from wsui.data.dataset import Dataset
from wsui.data.votes import row_blocks
from wsui.methods.auto.late import late_sources, weigh_late
from wsui.methods.auto.posterior import Design, Parameters, Prior, Regression
from wsui.methods.auto.unsupervised import ContentViews, Unsupervised, VoteInputs, fit_unsupervised
from wsui.progress import Progress, silent

LOOSE = 3.5
"""The views are either about right, or so far off that the gold must be given this much more room."""
REVERSED_LOG_ODDS = -4.0
"""With two classes, most of the sources may also be flipped, and every view with them."""
NEGLIGIBLE = 0.02
WEIGHING_ROWS = 500
"""With more gold rows than this, a sample of them weighs the priors."""
_ROWS_AT_ONCE = 125_000
RENEWALS = 2


@dataclass(frozen=True, eq=False)
class GoldRows:
    """The rows of a design that have gold, their ``counts`` of each class, and which of them weigh the priors."""

    design: Design
    counts: np.ndarray
    sample: np.ndarray


@dataclass(frozen=True, eq=False)
class Blend:
    """The regression's parameters under each plausible prior, and the priors' posterior ``shares``."""

    shares: np.ndarray
    fits: list[Parameters]

    def probabilities(self, design: Design) -> np.ndarray:
        """Rows x classes."""
        n_rows = len(design.votes)
        proba = np.zeros((n_rows, design.votes.n_classes))
        for block in row_blocks(n_rows, _ROWS_AT_ONCE):
            part = design if n_rows <= _ROWS_AT_ONCE else design.take(block)
            for share, parameters in zip(self.shares, self.fits, strict=True):
                proba[block] += share * probabilities(parameters.logits(part))
        return proba

    def trusting(self, strengths: np.ndarray | float) -> Blend:
        """The blend in which each source's vote adds these further log-odds."""
        return Blend(self.shares, [replace(fit, trust=fit.trust + strengths) for fit in self.fits])


@dataclass(frozen=True, eq=False)
class AutoFit:
    """A blend with the dataset's own rows: their renewed views of the content, and their probabilities."""

    unsupervised: Unsupervised
    content: ContentViews
    blend: Blend
    proba: np.ndarray
    late: np.ndarray
    """Per source that came after the gold and entered no view, the log-odds that the blend gives its vote."""


def fit_blend(data: Dataset, use_content: bool = True, progress: Progress = silent) -> AutoFit:
    """Fit without the sources that came after the gold, then let in those that the fit shows to be strong."""
    late = late_sources(data)
    found = _fit_without(late, data, use_content, progress)
    if not late.any():
        return found
    strengths, strong = weigh_late(data, late, found.unsupervised.of_votes.votes, found.proba)
    if strong.any():
        late = late & ~strong
        found = _fit_without(late, data, use_content, silent)
        strengths = weigh_late(data, late, found.unsupervised.of_votes.votes, found.proba)[0]
    blend = found.blend.trusting(strengths)
    proba = blend.probabilities(found.unsupervised.design(found.content))
    return replace(found, blend=blend, proba=proba, late=strengths)


def _fit_without(aside: np.ndarray, data: Dataset, use_content: bool, progress: Progress) -> AutoFit:
    """Fit on the gold. With content, the improved beliefs then renew its views, and the fit is repeated.

    The priors are weighed only once: renewed views have seen the gold, and would flatter the content.
    """
    unsupervised = fit_unsupervised(data, use_content, aside, progress)
    progress(0.8, "Weighing the gold")
    content = unsupervised.content
    design = unsupervised.design(content)
    rows, counts = gold_counts(data, unsupervised.of_item)
    gold = GoldRows(design.take(rows), counts, weighing_sample(unsupervised, rows, counts))
    blend, priors = weigh_priors(unsupervised.inputs, content, gold)
    proba = blend.probabilities(design)
    for _ in range(RENEWALS if priors and unsupervised.similarities else 0):
        proba[rows] = counts
        content = unsupervised.content_given(proba, np.ones(len(proba)), content.means)
        design = unsupervised.design(content)
        blend = Blend(blend.shares, _solved(design.take(rows), counts, priors))
        proba = blend.probabilities(design)
    return AutoFit(unsupervised, content, blend, proba, late=np.zeros(len(aside)))


def weighing_sample(among: Unsupervised | Rows, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Positions within ``rows``, which no order of the items or the sources changes."""
    if len(rows) <= WEIGHING_ROWS:
        return np.arange(len(rows))
    return systematic(among.hashes[rows] + counts.argmax(axis=1), np.ones(len(rows)), WEIGHING_ROWS)[0]


def weigh_priors(inputs: VoteInputs, content: ContentViews, gold: GoldRows) -> tuple[Blend, list[Prior]]:
    """The blend of the priors that the gold leaves plausible, and those priors; none if there is nothing to fit."""
    if not len(gold.counts) or inputs.n_classes < 2:
        prior = inputs.prior(content)
        return Blend(np.ones(1), [Parameters(prior.means, np.zeros_like(prior.trust), [])]), []
    sampled, counts = len(gold.sample) < len(gold.counts), gold.counts[gold.sample]
    regression, sizes = Regression(gold.design.take(gold.sample) if sampled else gold.design), row_sums(counts)
    priors, odds = _candidates(inputs, content, regression, counts)
    fits = []
    for place, prior in enumerate(priors):
        parameters, proba, loss = regression.solve(counts, prior)
        odds[place] -= loss + regression.complexity(proba, sizes, prior)
        fits.append(parameters)
    shares = np.maximum(probabilities(np.array([odds]))[0] - NEGLIGIBLE, 0)
    kept = np.flatnonzero(shares)
    priors = [priors[place] for place in kept]
    fits = _solved(gold.design, gold.counts, priors) if sampled else [fits[place] for place in kept]
    return Blend(shares[kept] / shares.sum(), fits), priors


def _candidates(
    inputs: VoteInputs, content: ContentViews, regression: Regression, counts: np.ndarray
) -> tuple[list[Prior], list[float]]:
    """The priors to weigh, and their log-odds before the gold."""
    for_votes = [1, LOOSE] if inputs.views else [1]
    for_content = [1, LOOSE] * bool(content.means) + [0] * bool(inputs.views or not content.means)
    priors = [inputs.prior(content, one, other) for one in for_votes for other in for_content]
    odds = [0.0] * len(priors)
    believed = (priors[0].means @ regression.views).reshape(regression.shape)
    if counts.shape[1] == 2 and np.vdot(believed @ [1, -1], counts @ [1, -1]) < -1e-6:
        return [*priors, inputs.prior(content, sign=-1)], [*odds, REVERSED_LOG_ODDS]
    return priors, odds


def _solved(design: Design, counts: np.ndarray, priors: list[Prior]) -> list[Parameters]:
    regression = Regression(design)
    return [regression.solve(counts, prior)[0] for prior in priors]
