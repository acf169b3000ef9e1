"""What the user should know about a fit of ``auto``: what it read, and what it had to assume."""

import numpy as np

from wsui.data.dataset import Dataset
from wsui.errors import listed
from wsui.methods.auto.blend import AutoFit
from wsui.methods.auto.disputes import overruled
from wsui.methods.subsets.statistics import sample

COMPARED_ITEMS = 5_000
WIDELY = 0.1
"""From this share of the items, a difference from the majority vote is pointed out."""
SETTLING_LABELS = 10
"""This many gold labels on the disputed items let the fit see which side is right."""


def disputed_share(data: Dataset, found: AutoFit) -> float:
    """The share of the items whose label has fewer votes than another class; 0 if it is small or has been checked."""

    def disputed(items: np.ndarray) -> np.ndarray:
        return overruled(data.votes.hard.take(items).counts, found.proba[found.unsupervised.of_item[items]])

    share = float(disputed(sample(np.arange(len(data)), COMPARED_ITEMS)).mean())
    return 0.0 if share < WIDELY or disputed(data.gold_items).sum() >= SETTLING_LABELS else share


def notes_on(data: Dataset, found: AutoFit, disputed: float) -> tuple[str, ...]:
    unsupervised, notes = found.unsupervised, []
    inputs, prior = unsupervised.inputs, found.content.class_prior

    def named(sources: np.ndarray) -> str:
        return listed(data.sources[source] for source in np.flatnonzero(sources))

    if (repeated := (inputs.originality > 0) & (inputs.originality < 0.7)).any():
        notes.append(f"These sources repeat others, and share their weight: {named(repeated)}.")
    if found.late.any():
        notes.append(f"These sources came after the gold, and count as they agree with the rest: {named(found.late)}.")
    if unsupervised.kinds:
        notes.append(f"The model also reads the items' {' and '.join(unsupervised.kinds)}.")
    if unsupervised.lone_class is not None and len(data.classes) > 1:
        name = listed([data.classes[unsupervised.lone_class]])
        notes.append(f"All the votes are for {name}, so having no vote counts against that class.")
    if prior is not None:
        notes.append(f"The content suggests that about {prior:.0%} of the items are of the one class that is named.")
    if found.rebalanced:
        notes.append("The gold may have been picked by class, so the class balance was estimated from all the items.")
    if disputed:
        notes.append(
            f"These labels overrule the majority vote on {disputed:.0%} of the items, and too little gold lies there "
            f"to show which is right. About {2 * SETTLING_LABELS} labels on those items would settle it."
        )
    if not len(data.gold_items):
        notes.append(
            "Without gold, the model assumes that most sources beat chance, and its probabilities are unchecked."
            if inputs.views
            else "There are no votes and no gold, so all classes are equally likely. Add some gold labels."
        )
    return tuple(notes)
