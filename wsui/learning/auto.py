"""The default method: fit the labels, try kinds of self-training, and keep what held-out labels favour."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from wsui.learning.defaults import strong_augmentation
from wsui.learning.labels import Labels
from wsui.learning.loop import Run
from wsui.learning.neighbours import nearest_neighbours, spread
from wsui.learning.objectives import Objective, SelfTraining, sharpened
from wsui.learning.steps import Settings

FIRST_SHARE, LATER_SHARE = 0.4, 0.7
"""Of the run's epochs: what a first fit takes, and each later stage."""
NEIGHBOURS, HOPS = 10, 3
PSEUDO_LABEL_WEIGHT = 0.2
LEAST_JUDGING_GOLD = 30


@dataclass(frozen=True)
class Candidate:
    """A way to train. With ``hops`` it is self-training, over that many steps of the neighbour graph."""

    name: str
    hops: int | None = None
    uses_votes: bool = True
    handicap: float = 0
    """Minus the logarithm of its prior odds. It decides only where few labels are held out."""

    def objective(self, labels: Labels, neighbours: Tensor, logits: Tensor) -> Objective:
        labels = labels if self.uses_votes else replace(labels, soft=None)
        if self.hops is None:
            return Objective(labels)
        return SelfTraining(labels, partial(pseudo_labels, labels, neighbours, self.hops), logits, PSEUDO_LABEL_WEIGHT)


# In each family, the later candidates go on from the first one's network.
USUAL = (
    Candidate("labels alone", handicap=2),
    Candidate("self-training", 0),
    Candidate("self-training with neighbours", HOPS),
)
WITHOUT_VOTES = (
    Candidate("without the votes", uses_votes=False, handicap=4),
    Candidate("self-training without the votes", HOPS, uses_votes=False, handicap=2),
)


def pseudo_labels(labels: Labels, neighbours: Tensor, hops: int, logits: Tensor) -> Tensor:
    """The predictions, averaged over ``hops`` steps of the graph, sharpened, and made to fit each item's labels."""
    proba = spread(labels.posterior(logits.softmax(1)), neighbours, hops) if hops else logits.softmax(1)
    return labels.posterior(sharpened(proba))


def split_labels(labels: Labels, n_items: int, rng: np.random.Generator) -> tuple[Labels, Labels]:
    """The labels to try candidates on, and those held out to judge them: a tenth, or a fifth of few, in whole bags.

    A label model's probabilities share its mistakes, so they judge only where nothing else can. Other weak labels
    come first, then a third of the gold.
    """
    judging, one_in = labels, 5 if len(labels.items) < 5000 else 10
    if labels.bags is not None or labels.ruled_out is not None:
        judging = replace(labels, soft=None)
    elif labels.soft is not None and labels.gold is not None and labels.gold.sum() >= LEAST_JUDGING_GOLD:
        judging, one_in = replace(labels, soft=None), 3
    items, held = judging.items, np.zeros(n_items, bool)
    bags = np.full(len(items), -1) if labels.bags is None else labels.bags.cpu().numpy()[items]
    units, unit_of = np.unique(np.where(bags >= 0, bags, -1 - items), return_inverse=True)
    held[items] = (rng.permutation(len(units)) < len(units) // one_in)[unit_of]
    mask = torch.as_tensor(held, device=labels.device)
    return labels.of_items(~mask), judging.of_items(mask)


def train_auto(run: Run, labels: Labels, settings: Settings) -> nn.Module:
    """Train the candidates without the held-out labels, then train the best one further on all the labels."""
    inputs = run.inputs
    with run.seeded(2**31) as rng:
        seen, held = split_labels(labels, len(inputs), rng)
        if not len(judged := held.items):
            run.notes.append("There are too few labels to hold some out, so the network was simply fitted to them.")
            run.stage(USUAL[0].name, network := run.new_network(), Objective(labels), settings)
            return network
        run.progress(0, "Finding each item's neighbours")
        neighbours = nearest_neighbours(inputs, NEIGHBOURS, rng)

    def held_out(network: nn.Module) -> float:
        return held.score(inputs.logits(network, judged), judged)

    first = replace(settings, epochs=math.ceil(FIRST_SHARE * settings.epochs))
    strong = strong_augmentation(inputs, run.model, settings.augmentation)
    later = replace(settings, epochs=math.ceil(LATER_SHARE * settings.epochs), augmentation=strong)
    families = [USUAL, WITHOUT_VOTES] if labels.soft is not None and held.soft is None else [USUAL]
    run.planned_epochs = sum(first.epochs + (len(family) - 1) * later.epochs for family in families) + later.epochs
    trained: dict[Candidate, nn.Module] = {}
    for family in families:
        for candidate in family:
            network = run.new_network() if candidate.hops is None else deepcopy(trained[family[0]])
            objective = candidate.objective(seen, neighbours, inputs.logits(network))
            run.stage(candidate.name, network, objective, first if candidate.hops is None else later, held_out=held_out)
            trained[candidate] = network
    scores = {candidate: held_out(network) for candidate, network in trained.items()}
    best = max(scores, key=lambda candidate: len(judged) * scores[candidate] - candidate.handicap)
    network, last = trained[best], replace(first, epochs=later.epochs) if best.hops is None else later
    run.stage("the best, on all labels", network, best.objective(labels, neighbours, inputs.logits(network)), last)
    table = ", ".join(f"{candidate.name} {score:.4f}" for candidate, score in scores.items())
    why = "" if scores[best] == max(scores.values()) else ", which is preferred unless clearly beaten"
    run.notes.append(
        f"Chose {best.name}{why}. Mean log-likelihood of the labels of {len(judged):,} held-out items: {table}."
    )
    return network
