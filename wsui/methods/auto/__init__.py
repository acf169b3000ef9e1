"""The default label model: unsupervised views of the votes and the content, corrected by the gold.

A view is one opinion of every item, in log-odds. ``copies`` discounts repeated sources, ``views`` and ``neighbours``
form views without gold, ``unsupervised`` collects them, and ``blend`` fits the regression of ``posterior`` around them.
The regression models the class given the item, so targeted gold is used like any other. The remaining modules each
serve one kind of data: ``balance`` gold that was picked by class, ``disputes`` corrected labels, ``late`` sources that
came after the gold, ``noise`` a few noisy sources, ``positives`` labels of one class, and ``class_centres`` texts with
embeddings.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wsui.analysis.rows import distinct_rows, gold_counts
from wsui.content.fitting import content_kinds
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.methods.auto.blend import AutoFit, Blend, GoldRows, fit_blend, weigh_priors, weighing_sample
from wsui.methods.auto.class_centres import ClassCentres, fit_centres
from wsui.methods.auto.neighbours import Projection
from wsui.methods.auto.noise import NoiseModel
from wsui.methods.auto.notes import disputed_share, notes_on
from wsui.methods.auto.unsupervised import VOTES_BLOCK, ContentViews, Unsupervised, VoteInputs, with_content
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
    noise: NoiseModel | None = None
    views: dict[str, float]
    """How far each view is followed: its mean coefficient."""
    class_prior: float | None = None
    """Where the labels name one class only and the items have content, that class's estimated share."""
    disputed: float = field(default=0.0, metadata={"saved": False})
    """The share of the items on which it overrules the vote, where that is large and the gold has not settled it."""
    late: np.ndarray | float = 0.0
    """The log-odds of the votes of sources that came after the gold, as far as they enter no view."""
    centres: ClassCentres | None = None
    gold_votes: GoldRows | None
    """With votes and content, the gold without its content. It is fitted only if new items come with votes alone."""

    def probabilities(self, data: Dataset) -> np.ndarray:
        design = self.inputs.design(data.votes)
        if not content_kinds(data) and self._of_votes_alone:
            return self._of_votes_alone.probabilities(design)
        vectors = {type(one.encoder): one.encoder.vectors(data) for one in self.projections}
        matrices = [matrix for one in self.projections for matrix in one.matrices(vectors[type(one.encoder)])]
        views = [matrix @ slopes for matrix, slopes in zip(matrices, self.content_slopes, strict=True)]
        proba = self.blend.probabilities(with_content(design, views, matrices, self.noise))
        return self.centres.joined(proba, data.votes, vectors) if self.centres else proba

    @cached_property
    def _of_votes_alone(self) -> Blend | None:
        if self.gold_votes is None:
            return None
        return weigh_priors(self.inputs, ContentViews(), self.gold_votes)[0].trusting(self.late)

    @property
    def details(self) -> dict[str, Any]:
        return {"views": self.views} | ({} if self.class_prior is None else {"class_prior": self.class_prior})


def fit(data: Dataset, *, use_content: bool = True, progress: Progress = silent) -> AutoModel:
    """Works with or without gold, sources and content. New items that have no content are labeled by their votes."""
    found = fit_blend(data, use_content, progress)
    unsupervised, blend = found.unsupervised, found.blend
    names = [view.name for view in unsupervised.inputs.views] + [one.name for one in unsupervised.similarities]
    names += ["corrected by the content"] * bool(found.content.noise)
    coefficients = blend.shares @ np.array([parameters.coefficients for parameters in blend.fits])
    disputed = disputed_share(data, found)
    proba = found.proba if len(found.proba) == len(data) else found.proba[unsupervised.of_item]
    centres, proba = fit_centres(data, found, proba)
    return AutoModel(
        blend=blend,
        centres=centres,
        inputs=unsupervised.inputs,
        projections=unsupervised.projections,
        content_slopes=found.content.slopes,
        noise=found.content.noise,
        views=dict(zip(names, coefficients.tolist(), strict=True)),
        class_prior=found.content.class_prior,
        disputed=disputed,
        late=found.late,
        gold_votes=_gold_votes(data, unsupervised) if unsupervised.projections and data.sources else None,
        weights=_weights(found, coefficients),
        notes=notes_on(data, found, disputed),
    ).fitted_to(data, proba)


def _gold_votes(data: Dataset, unsupervised: Unsupervised) -> GoldRows:
    """The gold rows that a fit without content has: one per vote pattern, or per item where votes are soft."""
    per_item = unsupervised.of_votes
    if unsupervised.content.noise:  # Labels that the content called into doubt say nothing of the other votes.
        data = data.keep_gold(data.gold_items[data.origin[data.gold_items] != Origin.TARGETED])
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
    if found.content.noise:
        weights += coefficients[-1] * found.content.noise.influence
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
