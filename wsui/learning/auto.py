"""The default method: fit the labels, try kinds of self-training, and keep what held-out labels favour."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from wsui.learning.defaults import strong_augmentation
from wsui.learning.inputs import Inputs
from wsui.learning.loop import Trainer
from wsui.learning.neighbours import nearest_neighbours, spread
from wsui.learning.objectives import Objective, SelfTraining, sharpened
from wsui.learning.steps import StageSettings
from wsui.learning.targets import TrainingLabels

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

    def objective(self, labels: TrainingLabels, neighbours: Tensor, logits: Tensor) -> Objective:
        labels = labels if self.uses_votes else labels.without("votes")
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


def pseudo_labels(labels: TrainingLabels, neighbours: Tensor, hops: int, logits: Tensor) -> Tensor:
    """The predictions, averaged over ``hops`` steps of the graph, sharpened, and made to fit each item's labels."""
    proba = spread(labels.posterior(logits.softmax(1)), neighbours, hops) if hops else logits.softmax(1)
    return labels.posterior(sharpened(proba))


def split_labels(
    labels: TrainingLabels, inputs: Inputs, rng: np.random.Generator
) -> tuple[TrainingLabels, TrainingLabels]:
    """The labels to try candidates on, and those held out to judge them: a tenth, or a fifth of few, in whole bags.

    A label model's probabilities share its mistakes, so they judge only where nothing else can. Other weak labels
    come first, then a third of the gold.
    """
    judging, one_in = labels, 5 if len(labels.covered) < 5000 else 10
    if labels.keys() - {"votes", "gold"}:
        judging = labels.without("votes")
    elif labels.keys() == {"votes", "gold"} and labels["gold"].covered.sum() >= LEAST_JUDGING_GOLD:
        judging, one_in = labels.without("votes"), 3
    items, held = judging.covered, np.zeros(len(inputs), bool)
    bags = np.full(len(items), -1) if labels.bags is None else labels.bags[items]
    units, unit_of = np.unique(np.where(bags >= 0, bags, -1 - items), return_inverse=True)
    held[items] = (rng.permutation(len(units)) < len(units) // one_in)[unit_of]
    mask = torch.as_tensor(held, device=inputs.device)
    return labels.of_items(~mask), judging.of_items(mask)


def train_auto(trainer: Trainer, labels: TrainingLabels, settings: StageSettings) -> nn.Module:
    """Train the candidates without the held-out labels, then train the best one further on all the labels."""
    inputs = trainer.inputs
    with trainer.seeded(2**31) as rng:
        seen, held = split_labels(labels, inputs, rng)
        if not len(judged := held.covered):
            trainer.notes.append("There are too few labels to hold some out, so the network was simply fitted to them.")
            return trainer.train(Objective(labels), replace(settings, name=USUAL[0].name))
        trainer.progress(0, "Finding each item's neighbours")
        neighbours = nearest_neighbours(inputs, NEIGHBOURS, rng)

    def held_out(network: nn.Module) -> float:
        return held.score(inputs.logits(network, judged), judged)

    first = replace(settings, epochs=math.ceil(FIRST_SHARE * settings.epochs))
    strong = strong_augmentation(inputs, trainer.model, settings.augmentation)
    later = replace(settings, epochs=math.ceil(LATER_SHARE * settings.epochs), augmentation=strong)
    families = [USUAL, WITHOUT_VOTES] if "votes" in labels and "votes" not in held else [USUAL]
    trainer.planned_epochs = sum(first.epochs + (len(family) - 1) * later.epochs for family in families) + later.epochs
    trained: dict[Candidate, nn.Module] = {}
    for family in families:
        for candidate in family:
            network = trainer.new_network() if candidate.hops is None else deepcopy(trained[family[0]])
            objective = candidate.objective(seen, neighbours, inputs.logits(network))
            stage = replace(first if candidate.hops is None else later, name=candidate.name)
            trained[candidate] = trainer.train(objective, stage, network, held_out=held_out)
    scores = {candidate: held_out(network) for candidate, network in trained.items()}
    best = max(scores, key=lambda candidate: len(judged) * scores[candidate] - candidate.handicap)
    network, last = trained[best], replace(first, epochs=later.epochs) if best.hops is None else later
    objective = best.objective(labels, neighbours, inputs.logits(network))
    trainer.train(objective, replace(last, name="the best, on all labels"), network)
    table = ", ".join(f"{candidate.name} {score:.4f}" for candidate, score in scores.items())
    why = "" if scores[best] == max(scores.values()) else ", which is preferred unless clearly beaten"
    trainer.notes.append(
        f"Chose {best.name}{why}. Mean log-likelihood of the labels of {len(judged):,} held-out items: {table}."
    )
    return network
