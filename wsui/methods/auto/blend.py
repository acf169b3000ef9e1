"""The part of ``auto`` that reads the gold: a regression under each of a few priors, averaged by their evidence."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd

import numpy as np

from wsui.analysis.rows import Rows, cell_blocks, gold_counts, probabilities, row_sums, systematic
from wsui.data.dataset import Dataset
from wsui.methods.auto.balance import ENOUGH_TO_CHECK, balancing_shift, picked_by_class, shift_to
from wsui.methods.auto.disputes import stand_ins
from wsui.methods.auto.late import late_sources, weigh_late
from wsui.methods.auto.posterior import Design, Parameters, Prior, Regression
from wsui.methods.auto.unsupervised import ContentViews, Unsupervised, VoteInputs, as_picked, fit_unsupervised
from wsui.methods.positives import known_positives, lone_class
from wsui.progress import Progress, silent

LOOSE = 3.5
"""The views are either about right, or so far off that the gold must be given this much more room."""
REVERSED_LOG_ODDS = -4.0
"""With two classes, most of the sources may also be flipped, and every view with them."""
NEGLIGIBLE = 0.02
WEIGHING_ROWS = 500
"""With more gold rows than this, a sample of them weighs the priors."""
RENEWALS = 2
FIRM, FIRM_LOG_ODDS = 0.1, 2.0
"""Noisy labels on most items have taught more than a little gold can, so a prior with this little room is favoured."""
MOST_ITEMS = 0.7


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

    @classmethod
    def of_prior(cls, prior: Prior) -> Blend:
        """What is believed before any gold."""
        return cls(np.ones(1), [Parameters(prior.means, np.zeros_like(prior.trust), [])])

    def probabilities(self, design: Design) -> np.ndarray:
        """Rows x classes."""
        if len(blocks := cell_blocks(len(design.votes), design.votes.n_classes, small=True)) > 1:
            proba = np.empty((len(design.votes), design.votes.n_classes))
            for rows in blocks:
                proba[rows] = self.probabilities(design.take(rows))
            return proba
        parts = (share * probabilities(fit.logits(design)) for share, fit in zip(self.shares, self.fits, strict=True))
        return reduce(iadd, parts)

    def trusting(self, strengths: np.ndarray | float) -> Blend:
        """The blend in which each source's vote adds these further log-odds."""
        return Blend(self.shares, [replace(fit, trust=fit.trust + strengths) for fit in self.fits])

    def balanced_like(self, other: Blend, design: Design, weights: np.ndarray) -> Blend:
        """With the class balance that ``other`` gives these rows, whichever class a source is fond of."""
        if not other.fits[0].slopes:  # No gold has set a balance.
            return self
        fits = []
        for fit, before in zip(self.fits, other.fits, strict=True):
            shift = shift_to(weights @ probabilities(before.logits(design)), fit.logits(design), weights)
            (columns, offsets), *others = fit.slopes
            fits.append(replace(fit, slopes=[(columns, offsets + np.outer(columns == 0, shift)), *others]))
        return Blend(self.shares, fits)


@dataclass(frozen=True, eq=False)
class AutoFit:
    """A blend with the dataset's own rows: their renewed views of the content, and their probabilities."""

    unsupervised: Unsupervised
    content: ContentViews
    blend: Blend
    proba: np.ndarray
    late: np.ndarray
    """Per source that came after the gold and entered no view, the log-odds that the blend gives its vote."""
    rebalanced: bool = False
    """Whether the class balance came from all the items, as the gold may have been picked by class."""


class _Firm(Prior):
    """Leaves the gold little to change but the confidence of the noise model, which is the last view."""

    @classmethod
    def of(cls, prior: Prior) -> Prior:
        slopes = [FIRM * spreads for spreads in prior.slopes]
        slopes[0][-1] = prior.slopes[0][-1]  # Gold that was picked by class keeps its own offsets.
        return cls(prior.means, np.r_[FIRM * prior.spreads[:-1], prior.spreads[-1]], FIRM * prior.trust, slopes)


def fit_blend(data: Dataset, use_content: bool = True, progress: Progress = silent) -> AutoFit:
    """Fit without the sources that came after the gold, then let in those that the fit shows to be strong."""
    late = late_sources(data)
    found = _fit_without(late, data, use_content, progress)
    if not late.any():
        return found
    strengths, strong = weigh_late(data, late, found.unsupervised, found.proba)
    if strong.any():
        late = late & ~strong
        found = _fit_without(late, data, use_content, silent)
        strengths = weigh_late(data, late, found.unsupervised, found.proba)[0]
    design, (rows, sizes) = found.unsupervised.design(found.content), found.unsupervised.sample
    blend = found.blend.trusting(strengths).balanced_like(found.blend, design.take(rows), sizes / sizes.sum())
    return replace(found, blend=blend, proba=blend.probabilities(design), late=strengths)


def _fit_without(aside: np.ndarray, data: Dataset, use_content: bool, progress: Progress) -> AutoFit:
    """Fit on the gold. With content, the improved beliefs then renew its views, and the fit is repeated.

    The priors are weighed only once: renewed views have seen the gold, and would flatter the content. Noisy labels
    on most of the items have ``taught`` the views already, so they are renewed only if the gold disagrees with them.
    """
    unsupervised = fit_unsupervised(data, use_content, aside, progress)
    progress(0.8, "Weighing the gold")
    label, positives = lone_class(data), known_positives(data)
    if label is not None and len(data.gold_items) and unsupervised.can_learn_from(positives):
        return _without_regression(unsupervised, unsupervised.content_of_positives(positives, label))
    content = unsupervised.content
    design = unsupervised.design(content)
    by_class = picked_by_class(data, unsupervised)
    places, known = gold_counts(data, 2 * unsupervised.of_item + by_class)
    labeled, picked = np.divmod(places, 2)
    unchecked = picked.any() and known[picked == 0].sum() < ENOUGH_TO_CHECK
    others, believed = stand_ins(unsupervised, labeled, known)
    rows, counts, picked = np.r_[labeled, others], np.r_[known, believed], np.r_[picked, 0 * others]
    gold = GoldRows(as_picked(design.take(rows), picked), counts, weighing_sample(unsupervised, rows, counts))
    noisy = bool(content.noise and content.noise.weights.any())
    taught = noisy and bool(np.mean(data.votes.per_item > 0) >= MOST_ITEMS)
    blend, priors = weigh_priors(unsupervised.inputs, content, gold, taught)
    rebalanced = bool(priors and not noisy and unchecked)
    blend = _rebalanced(blend, unsupervised, design, gold) if rebalanced else blend
    proba = blend.probabilities(design)
    settled = sum(share for share, prior in zip(blend.shares, priors, strict=False) if isinstance(prior, _Firm)) > 0.5
    to_learn = (priors and not settled) or (noisy and not taught)
    for _ in range(RENEWALS if to_learn and unsupervised.similarities else 0):
        proba[labeled] = known
        content = unsupervised.content_given(proba, np.ones(len(proba)), content)
        design = unsupervised.design(content)
        gold = replace(gold, design=as_picked(design.take(rows), picked))
        blend = Blend(blend.shares, _solved(gold.design, counts, priors)) if priors else blend
        blend = _rebalanced(blend, unsupervised, design, gold) if rebalanced else blend
        proba = blend.probabilities(design)
    return AutoFit(unsupervised, content, blend, proba, late=np.zeros(len(aside)), rebalanced=rebalanced)


def _without_regression(unsupervised: Unsupervised, content: ContentViews) -> AutoFit:
    """The views as they are, for gold that has gone into them already."""
    blend = Blend.of_prior(unsupervised.inputs.prior(content))
    proba = blend.probabilities(unsupervised.design(content))
    return AutoFit(unsupervised, content, blend, proba, late=np.zeros(len(unsupervised.totals)))


def _rebalanced(blend: Blend, unsupervised: Unsupervised, design: Design, gold: GoldRows) -> Blend:
    """The blend with each fit's class offsets set from all the items, for gold that says nothing of the balance."""
    rows, sizes = unsupervised.sample
    every, labeled = as_picked(design.take(rows), True), as_picked(gold.design, True)
    believed, fits = (sizes @ unsupervised.believed(rows) + 1e-3) / sizes.sum(), []
    for fit in blend.fits:
        among_gold = row_sums(gold.counts)[:, 0] @ probabilities(fit.logits(labeled)) / gold.counts.sum()
        shift = balancing_shift(fit.logits(every), sizes, believed, gold.counts.sum(axis=0), among_gold + 1e-9)
        (columns, offsets), *others = fit.slopes
        offsets = np.array([offsets[0] + offsets[2] + shift, offsets[1], np.zeros_like(shift)])
        fits.append(replace(fit, slopes=[(columns, offsets), *others]))
    return Blend(blend.shares, fits)


def weighing_sample(among: Unsupervised | Rows, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Positions within ``rows``, which no order of the items or the sources changes."""
    if len(rows) <= WEIGHING_ROWS:
        return np.arange(len(rows))
    return systematic(among.hashes[rows] + counts.argmax(axis=1), np.ones(len(rows)), WEIGHING_ROWS)[0]


def weigh_priors(
    inputs: VoteInputs, content: ContentViews, gold: GoldRows, taught: bool = False
) -> tuple[Blend, list[Prior]]:
    """The blend of the priors that the gold leaves plausible, and those priors; none if there is nothing to fit."""
    if not len(gold.counts) or inputs.n_classes < 2:
        return Blend.of_prior(inputs.prior(content)), []
    sampled, counts = len(gold.sample) < len(gold.counts), gold.counts[gold.sample]
    regression, sizes = Regression(gold.design.take(gold.sample) if sampled else gold.design), row_sums(counts)
    priors, odds = _candidates(inputs, content, regression, counts)
    if taught:
        priors, odds = [*priors, _Firm.of(priors[0])], [*odds, FIRM_LOG_ODDS]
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
