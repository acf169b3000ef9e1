"""The default label model: unsupervised views of the votes and the content, corrected by the gold.

A view is one opinion of every item, in log-odds. ``copies`` discounts repeated sources, ``views`` and ``neighbours``
form views without gold, ``unsupervised`` collects them, and ``blend`` fits the regression of ``posterior`` around them.
The regression models the class given the item, so it needs no random sample: targeted gold is used like any other.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wsui.analysis.rows import distinct_rows, gold_counts
from wsui.content.fitting import content_kinds
from wsui.data.dataset import Dataset
from wsui.errors import listed
from wsui.methods.auto.blend import AutoFit, Blend, GoldRows, fit_blend, weigh_priors, weighing_sample
from wsui.methods.auto.neighbours import Projection
from wsui.methods.auto.unsupervised import VOTES_BLOCK, ContentViews, Unsupervised, VoteInputs
from wsui.methods.confusion import lead_of_own_class, normalised
from wsui.methods.model import FittedLabelModel
from wsui.progress import Progress, silent


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AutoModel(FittedLabelModel):
    """A blend, with what it takes to form the same views of new items."""

    blend: Blend
    inputs: VoteInputs
    projections: tuple[Projection, ...]
    content_slopes: tuple[np.ndarray, ...]
    views: dict[str, float]
    """How far each view is followed: its mean coefficient."""
    late: np.ndarray | float = 0.0
    """The log-odds of the votes of sources that came after the gold, as far as they enter no view."""
    gold_votes: GoldRows | None
    """With votes and content, the gold without its content. It is fitted only if new items come with votes alone."""

    def probabilities(self, data: Dataset) -> np.ndarray:
        design = self.inputs.design(data.votes)
        if not content_kinds(data) and self._of_votes_alone:
            return self._of_votes_alone.probabilities(design)
        matrices = [matrix for one in self.projections for matrix in one.matrices(one.encoder.vectors(data))]
        views = [matrix @ slopes for matrix, slopes in zip(matrices, self.content_slopes, strict=True)]
        return self.blend.probabilities(design.joined(views, matrices))

    @cached_property
    def _of_votes_alone(self) -> Blend | None:
        if self.gold_votes is None:
            return None
        return weigh_priors(self.inputs, ContentViews(), self.gold_votes)[0].trusting(self.late)

    @property
    def details(self) -> dict[str, Any]:
        return {"views": self.views}


def fit(data: Dataset, *, use_content: bool = True, progress: Progress = silent) -> AutoModel:
    """Works with or without gold, sources and content. New items that have no content are labeled by their votes."""
    found = fit_blend(data, use_content, progress)
    unsupervised, blend = found.unsupervised, found.blend
    names = [view.name for view in unsupervised.inputs.views] + [one.name for one in unsupervised.similarities]
    coefficients = blend.shares @ np.array([parameters.coefficients for parameters in blend.fits])
    return AutoModel(
        blend=blend,
        inputs=unsupervised.inputs,
        projections=unsupervised.projections,
        content_slopes=found.content.slopes,
        views=dict(zip(names, coefficients.tolist(), strict=True)),
        late=found.late,
        gold_votes=_gold_votes(data, unsupervised) if unsupervised.projections and data.sources else None,
        weights=_weights(found, coefficients),
        notes=_notes(data, unsupervised),
    ).fitted_to(data, found.proba if len(found.proba) == len(data) else found.proba[unsupervised.of_item])


def _gold_votes(data: Dataset, unsupervised: Unsupervised) -> GoldRows:
    """The gold rows that a fit without content has: one per vote pattern, or per item where votes are soft."""
    per_item = unsupervised.of_votes
    every, row_of = (per_item.votes, unsupervised.of_item) if unsupervised.inputs.soft else distinct_rows(data)
    rows, counts = gold_counts(data, row_of)
    examples = data.gold_items[np.unique(row_of[data.gold_items], return_index=True)[1]]
    return GoldRows(per_item.take(examples), counts, weighing_sample(every, rows, counts))


def _weights(found: AutoFit, coefficients: np.ndarray) -> np.ndarray:
    """What the average vote of each source adds to the log-odds of its class, as a share of all sources' together."""
    totals, inputs = found.unsupervised.totals, found.unsupervised.inputs
    weights = np.zeros(len(totals))
    for coefficient, view in zip(coefficients, inputs.views, strict=False):
        weights += coefficient * view.influence
    for share, parameters in zip(found.blend.shares, found.blend.fits, strict=True):
        weights += share * parameters.trust
        if parameters.slopes and inputs.has_slopes:
            columns, slopes = parameters.slopes[VOTES_BLOCK]
            sources, classes = np.divmod(columns, totals.shape[1])
            lead = lead_of_own_class(slopes[np.arange(len(columns)), classes], slopes)
            weights += share * np.bincount(
                sources, lead * totals[sources, classes] / totals.sum(axis=1)[sources], len(totals)
            )
    return normalised(np.where(totals.any(axis=1), weights, 0))


def _notes(data: Dataset, unsupervised: Unsupervised) -> tuple[str, ...]:
    inputs, notes = unsupervised.inputs, []
    repeated = np.flatnonzero((inputs.originality > 0) & (inputs.originality < 0.7))
    if len(repeated):
        notes.append(
            f"These sources repeat others, and share their weight: {listed(data.sources[s] for s in repeated)}."
        )
    if kinds := [projection.encoder.kind for projection in unsupervised.projections]:
        notes.append(f"The model also reads the items' {' and '.join(kinds)}.")
    if not len(data.gold_items):
        notes.append(
            "Without gold, the model assumes that most sources beat chance, and its probabilities are unchecked."
            if inputs.views
            else "There are no votes and no gold, so all classes are equally likely. Add some gold labels."
        )
    return tuple(notes)
