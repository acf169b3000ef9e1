"""The default label model: unsupervised views of the votes and the content, corrected by the gold.

``copies`` discounts repeated sources, ``views`` and ``neighbours`` form opinions without gold, ``groundwork`` keeps
those, and ``blend`` fits the regression of ``posterior`` around them. The regression models the class given the item,
so it needs no random sample: targeted gold is used like any other.
"""

import numpy as np

from wsui.data.dataset import CONTENT, Dataset
from wsui.errors import listed
from wsui.methods.auto.blend import Blend, fit_blend
from wsui.methods.auto.groundwork import VOTES_BLOCK
from wsui.methods.confusion import lead_of_own_class, normalised
from wsui.methods.model import Fitted
from wsui.progress import Progress, silent


def fit(data: Dataset, *, use_content: bool = True, progress: Progress = silent) -> Fitted:
    """Works with or without gold, sources and content. New items that have no content are labeled by their votes."""
    model = fit_blend(data, use_content, progress)
    ground = model.ground

    def predict(items: Dataset) -> np.ndarray:
        bare = ground.similarities and data.sources and all(getattr(items, kind) is None for kind in CONTENT)
        return (fit_blend(data, use_content=False) if bare else model).predict(items)

    names = [view.name for view in ground.views] + [similarity.name for similarity in ground.similarities]
    coefficients = model.shares @ np.array([mode.coefficients for mode in model.modes])
    return Fitted(
        model.proba if len(model.proba) == len(data) else model.proba[ground.of_item],
        predict,
        weights=_weights(model, coefficients),
        details={"views": dict(zip(names, coefficients.tolist(), strict=True))},
        notes=_notes(data, model),
    )


def _weights(model: Blend, coefficients: np.ndarray) -> np.ndarray:
    """What the average vote of each source adds to the log-odds of its class, as a share of all sources' together."""
    totals = model.ground.totals
    weights = np.zeros(len(totals))
    for coefficient, view in zip(coefficients, model.ground.views, strict=False):
        weights += coefficient * view.influence
    for share, mode in zip(model.shares, model.modes, strict=True):
        weights += share * mode.trust
        if mode.slopes and model.ground.has_vote_slopes:
            columns, slopes = mode.slopes[VOTES_BLOCK]
            sources, classes = np.divmod(columns, totals.shape[1])
            lead = lead_of_own_class(slopes[np.arange(len(columns)), classes], slopes)
            weights += share * np.bincount(
                sources, lead * totals[sources, classes] / totals.sum(axis=1)[sources], len(totals)
            )
    return normalised(np.where(totals.any(axis=1), weights, 0))


def _notes(data: Dataset, model: Blend) -> tuple[str, ...]:
    ground, notes = model.ground, []
    repeated = np.flatnonzero((ground.originality > 0) & (ground.originality < 0.7))
    if len(repeated):
        notes.append(
            f"These sources repeat others, and share their weight: {listed(data.sources[s] for s in repeated)}."
        )
    if ground.kinds:
        notes.append(f"The model also reads the items' {' and '.join(ground.kinds)}.")
    if not len(data.gold_items):
        notes.append(
            "Without gold, the model assumes that most sources beat chance, and its probabilities are unchecked."
            if ground.views
            else "There are no votes and no gold, so all classes are equally likely. Add some gold labels."
        )
    return tuple(notes)
