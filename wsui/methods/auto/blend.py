"""The part of ``auto`` that reads the gold: a regression under each of a few priors, averaged by their evidence."""

from dataclasses import dataclass

import numpy as np

from wsui.analysis.rows import gold_counts, probabilities, row_sums, systematic
from wsui.data.dataset import Dataset
from wsui.data.votes import row_blocks
from wsui.methods.auto.groundwork import ContentViews, Groundwork, groundwork
from wsui.methods.auto.posterior import Design, Mode, Prior, Regression
from wsui.progress import Progress, silent

LOOSE = 3.5
"""The views are either about right, or so far off that the gold must be given this much more room."""
REVERSED_LOG_ODDS = -4.0
"""With two classes, most of the sources may also be flipped, and every view with them."""
NEGLIGIBLE = 0.02
WEIGHING_ROWS = 500
_ROWS_AT_ONCE = 125_000
RENEWALS = 2


@dataclass(frozen=True, eq=False)
class Blend:
    """The fitted model: modes with their posterior ``shares``, and ``proba`` for each row of the groundwork."""

    ground: Groundwork
    content: ContentViews
    shares: np.ndarray
    priors: list[Prior]
    modes: list[Mode]
    proba: np.ndarray

    def predict(self, items: Dataset) -> np.ndarray:
        """Probabilities for new items."""
        return _averaged(self.shares, self.modes, self.ground.design_for(items, self.content))


def fit_blend(data: Dataset, use_content: bool = True, progress: Progress = silent) -> Blend:
    """Fit on the gold. With content, the improved beliefs then renew its views, and the fit is repeated.

    The priors are weighed only once: renewed views have seen the gold, and would flatter the content.
    """
    ground = groundwork(data, use_content, progress)
    progress(0.8, "Weighing the gold")
    content, design = ground.content, ground.design(ground.content)
    rows, counts = gold_counts(data, ground.of_item)
    if not len(rows) or len(data.classes) < 2:
        prior = ground.prior(1, content=1)
        shares, modes = np.ones(1), [Mode(prior.means, np.zeros_like(prior.trust), [])]
        return Blend(ground, content, shares, [prior], modes, _averaged(shares, modes, design))
    shares, priors, modes = _weigh(ground, design, rows, counts)
    proba = _averaged(shares, modes, design)
    for _ in range(RENEWALS if ground.similarities else 0):
        proba[rows] = counts
        content = ground.content_given(proba)
        design = ground.design(content)
        modes = _modes(design.take(rows), counts, priors)
        proba = _averaged(shares, modes, design)
    return Blend(ground, content, shares, priors, modes, proba)


def _weigh(
    ground: Groundwork, design: Design, rows: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, list[Prior], list[Mode]]:
    """The priors that the gold leaves plausible. With much gold, a sample of it decides that."""
    some = np.arange(len(rows))
    if len(rows) > WEIGHING_ROWS:
        some, _ = systematic(ground.keys[rows] + counts.argmax(axis=1), np.ones(len(rows)), WEIGHING_ROWS)
    regression, sizes = Regression(design.take(rows[some])), row_sums(counts[some])
    priors, odds = _candidates(ground, regression, counts[some])
    modes = []
    for place, prior in enumerate(priors):
        mode, proba, loss = regression.solve(counts[some], prior)
        odds[place] -= loss + regression.complexity(proba, sizes, prior)
        modes.append(mode)
    shares = np.maximum(probabilities(np.array([odds]))[0] - NEGLIGIBLE, 0)
    kept = np.flatnonzero(shares)
    priors, modes = [priors[place] for place in kept], [modes[place] for place in kept]
    if len(some) < len(rows):
        modes = _modes(design.take(rows), counts, priors)
    return shares[kept] / shares.sum(), priors, modes


def _candidates(ground: Groundwork, regression: Regression, counts: np.ndarray) -> tuple[list[Prior], list[float]]:
    """The priors to weigh, and their log-odds before the gold."""
    for_votes = [1, LOOSE] if ground.views else [1]
    for_content = [1, LOOSE] * bool(ground.similarities) + [0] * bool(ground.views or not ground.similarities)
    priors = [ground.prior(votes, content) for votes in for_votes for content in for_content]
    odds = [0.0] * len(priors)
    believed = (priors[0].means @ regression.views).reshape(regression.shape)
    if counts.shape[1] == 2 and np.vdot(believed @ [1, -1], counts @ [1, -1]) < -1e-6:
        return [*priors, ground.prior(1, content=1, sign=-1)], [*odds, REVERSED_LOG_ODDS]
    return priors, odds


def _modes(design: Design, counts: np.ndarray, priors: list[Prior]) -> list[Mode]:
    regression = Regression(design)
    return [regression.solve(counts, prior)[0] for prior in priors]


def _averaged(shares: np.ndarray, modes: list[Mode], design: Design) -> np.ndarray:
    n_rows = len(design.votes)
    proba = np.zeros((n_rows, design.votes.n_classes))
    for block in row_blocks(n_rows, _ROWS_AT_ONCE):
        part = design if n_rows <= _ROWS_AT_ONCE else design.take(block)
        for share, mode in zip(shares, modes, strict=True):
            proba[block] += share * probabilities(mode.logits(part))
    return proba
