"""The default method: fit the labels, try kinds of self-training, and keep what held-out labels favour."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from wsui.learning.defaults import FIRST_SHARE, LATER_SHARE, strong_augmentation
from wsui.learning.inputs import Inputs
from wsui.learning.loop import Trainer
from wsui.learning.neighbours import nearest_neighbours, spread
from wsui.learning.noisy import gce
from wsui.learning.objectives import Objective, SelfTraining, sharpened
from wsui.learning.steps import StageSettings
from wsui.learning.targets import TrainingLabels

NEIGHBOURS, HOPS = 10, 3
PSEUDO_LABEL_WEIGHT = 0.2
LEAST_JUDGING_GOLD = 30


@dataclass(frozen=True)
class Candidate:
    """A way to train. With ``hops`` it is self-training, over that many steps of the neighbour graph."""

    name: str
    hops: int | None = None
    votes: Literal["combined", "robust", "corrected", "unused"] = "combined"
    """How it reads the votes: by the label model, as noisy labels under either loss, or not at all."""
    handicap: float = 0
    """Minus the logarithm of its prior odds. It decides only where few labels are held out."""

    def objective(self, labels: TrainingLabels, neighbours: Tensor, logits: Tensor) -> Objective:
        labels = labels.without(*UNREAD[self.votes])
        if self.votes == "robust":
            labels["noisy"] = replace(labels["noisy"], loss=gce)
        if self.hops is None:
            return Objective(labels)
        return SelfTraining(labels, partial(pseudo_labels, labels, neighbours, self.hops), logits, PSEUDO_LABEL_WEIGHT)


UNREAD = {"combined": ("noisy",), "robust": ("votes",), "corrected": ("votes",), "unused": ("votes", "noisy")}
# In each family, self-training goes on from the best of the candidates without it, and reads the votes as that does.
USUAL = (
    Candidate("labels alone", handicap=2),
    Candidate("self-training", 0),
    Candidate("self-training with neighbours", HOPS),
)
ON_NOISY_LABELS = (
    Candidate("the label model's labels", handicap=2),
    Candidate("robust loss", votes="robust", handicap=2),
    Candidate("forward correction", votes="corrected", handicap=2),
    *USUAL[1:],
)
WITHOUT_VOTES = (
    Candidate("without the votes", votes="unused", handicap=4),
    Candidate("self-training without the votes", HOPS, votes="unused", handicap=2),
)


def pseudo_labels(labels: TrainingLabels, neighbours: Tensor, hops: int, logits: Tensor) -> Tensor:
    """The predictions, averaged over ``hops`` steps of the graph, sharpened, and made to fit each item's labels."""
    proba = spread(labels.posterior(logits.softmax(1)), neighbours, hops) if hops else logits.softmax(1)
    return labels.posterior(sharpened(proba))


def split_labels(
    labels: TrainingLabels, inputs: Inputs, rng: np.random.Generator
) -> tuple[TrainingLabels, TrainingLabels]:
    """The labels to try candidates on, and those held out to judge them: a tenth, or a fifth of few, in whole bags.

    A label model's probabilities share its mistakes, so they judge only where nothing else can. Labels that do not
    come from the votes go first, then a third of the gold, then the votes as noisy labels.
    """
    judging, one_in = labels, 5 if len(labels.covered) < 5000 else 10
    gold = int(labels["gold"].covered.sum()) if "gold" in labels else 0
    if labels.keys() - {"votes", "noisy", "gold"}:
        judging = labels.without("votes")
    elif "votes" in labels and gold >= LEAST_JUDGING_GOLD:
        judging, one_in = labels.without("votes", "noisy"), 3
    elif "noisy" in labels:
        judging = labels.without("votes")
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
            return trainer.train(Objective(labels.without("noisy")), replace(settings, name=USUAL[0].name))
        trainer.progress(0, "Finding each item's neighbours")
        neighbours = nearest_neighbours(inputs, NEIGHBOURS, rng)

    def held_out(network: nn.Module) -> float:
        return held.score(inputs.logits(network, judged), judged)

    first = replace(settings, epochs=math.ceil(FIRST_SHARE * settings.epochs))
    strong = strong_augmentation(inputs, trainer.model, settings.augmentation)
    later = replace(settings, epochs=math.ceil(LATER_SHARE * settings.epochs), augmentation=strong)
    families: list[tuple[Candidate, ...]] = [ON_NOISY_LABELS if "noisy" in labels else USUAL]
    if "votes" in labels and not held.keys() & {"votes", "noisy"}:
        families.append(WITHOUT_VOTES)
    stages = {one: replace(first if one.hops is None else later, name=one.name) for some in families for one in some}
    trainer.planned_epochs = sum(stage.epochs for stage in stages.values()) + later.epochs
    trained: dict[Candidate, nn.Module] = {}
    scores: dict[Candidate, float] = {}

    def merit(candidate: Candidate) -> float:
        return len(judged) * scores[candidate] - candidate.handicap

    for family in families:
        for candidate in family:
            stage = stages[candidate]
            if candidate.hops is None:
                network = trainer.new_network()
            else:
                start = max((one for one in family if one.hops is None), key=merit)
                network, candidate = deepcopy(trained[start]), replace(candidate, votes=start.votes)
            objective = candidate.objective(seen, neighbours, inputs.logits(network))
            trained[candidate] = trainer.train(objective, stage, network, held_out=held_out)
            scores[candidate] = held_out(network)
    best = max(scores, key=merit)
    network, last = trained[best], replace(first, epochs=later.epochs) if best.hops is None else later
    objective = best.objective(labels, neighbours, inputs.logits(network))
    trainer.train(objective, replace(last, name="the best, on all labels"), network)
    table = ", ".join(f"{candidate.name} {score:.4f}" for candidate, score in scores.items())
    why = "" if scores[best] == max(scores.values()) else ", which is preferred unless clearly beaten"
    trainer.notes.append(
        f"Chose {best.name}{why}. Mean log-likelihood of the labels of {len(judged):,} held-out items: {table}."
    )
    return network
