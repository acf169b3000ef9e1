"""The subset with the lowest certified error.

A subset's certificate is its own anchor's claim, or another anchor's plus their disagreement. So the least is found
among the anchors: the best single sources, the vote of all, the imitation of ``auto``, and subsets grown on the gold.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from wsui.analysis.voting import Subset, majority, with_flips
from wsui.certificates.anchors import IMITATION
from wsui.certificates.certificate import certify
from wsui.certificates.claims import claims_of, same_sources
from wsui.certificates.imitation import imitations
from wsui.data.dataset import Dataset
from wsui.methods.majority import ranked_sources, require_gold, require_sources, subset_model
from wsui.methods.model import FittedLabelModel

_LARGEST_GROWN = 7


def fit(data: Dataset, *, confidence: float = 0.95) -> FittedLabelModel:
    """Certify each candidate, and keep the best; among equals, the smallest."""
    require_sources(data)
    require_gold(data)
    subsets = sorted(dict.fromkeys(_candidates(data, confidence)), key=lambda subset: len(subset.members))
    values = [certify(data, majority(data, subset), confidence, subset=subset).certified for subset in subsets]
    steps = [step for step, value in enumerate(values) if value < min(values[:step], default=np.inf)]
    names = [tuple(data.sources[source] for source in subsets[step].members) for step in steps]
    trace = pd.DataFrame({"sources": names, "value": [values[step] for step in steps]})
    return replace(subset_model(data, subsets[steps[-1]]), trace=trace)


def _candidates(data: Dataset, confidence: float) -> list[Subset]:
    """Each with the flips that ticking its sources would give."""
    labeled = data.take(data.gold_items)
    grown = [subset for subset, _ in imitations(labeled, np.eye(len(data.classes))[labeled.gold], _LARGEST_GROWN)]
    taught = [
        same_sources(claim.anchor.subset, data.as_of(claim.sample.version), data)
        for claim in claims_of(data, confidence).on_refits(IMITATION)
        if claim.anchor.subset
    ]
    found = [*ranked_sources(data, 3), *grown, *taught, Subset(tuple(range(len(data.sources))))]
    return [with_flips(data, subset.members) for subset in found if subset.members]
