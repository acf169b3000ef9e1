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
from wsui.learning.losses import TINY, match_proportions
from wsui.learning.neighbours import nearest_neighbours, spread
from wsui.learning.objectives import Objective, SelfTraining
from wsui.learning.steps import Settings

T = dict(k=10, hops=3, inner=1, sharp=2.0, weight=0.3, memory=0.5, first_aug=False, aug=None, wd=None, align=True)
FIRST_SHARE, LATER_SHARE = 0.4, 0.7
"""Of the run's epochs: what the first stage takes, and each later one."""
LEAST_JUDGING_GOLD = 30


@dataclass(frozen=True)
class Candidate:
    """A way to go on from a first fit. Without ``hops`` it has no self-training."""

    name: str
    hops: int | None = None
    uses_votes: bool = True

    def objective(self, labels: Labels, neighbours: Tensor, logits: Tensor) -> Objective:
        labels = labels if self.uses_votes else replace(labels, soft=None)
        if self.hops is None:
            return Objective(labels)
        return SelfTraining(
            labels, partial(pseudo_labels, labels, neighbours, self.hops), logits, T["weight"], T["memory"]
        )


def pseudo_labels(labels: Labels, neighbours: Tensor, hops: int, logits: Tensor) -> Tensor:
    """The predictions, averaged over ``hops`` steps of the graph, sharpened, and made to fit each item's labels."""
    proba = logits.softmax(1)
    for _ in range(T["inner"] if hops else 1):
        if hops:
            proba = spread(labels.posterior(proba), neighbours, hops)
        sharp = (T["sharp"] * (proba + TINY).log()).softmax(1)
        if T["align"] and labels.bags is None and (labels.ruled_out is None or T["align"] == 2):
            # Nothing else holds the classes' shares, and sharpening would let the largest class swallow the rest.
            sharp = match_proportions(
                sharp, proba.new_zeros(len(proba), dtype=torch.int64), proba.mean(0, keepdim=True), 5
            )
        proba = sharp
    return labels.posterior(proba)


def split_labels(labels: Labels, n_items: int, rng: np.random.Generator) -> tuple[Labels, Labels]:
    """The labels to try candidates on, and those held out to judge them: a tenth, or a fifth of few, in whole bags.

    A label model's probabilities share its mistakes. So where there is gold enough, a third of it judges instead.
    """
    items, held, judging = labels.items, np.zeros(n_items, bool), labels
    bags = np.full(n_items, -1) if labels.bags is None else labels.bags.cpu().numpy()
    one_in = 5 if len(items) < 5000 else 10
    if labels.soft is not None and (labels.bags is not None or labels.ruled_out is not None):
        judging = replace(labels, soft=None)
    elif labels.soft is not None and labels.gold is not None and labels.gold.sum() >= LEAST_JUDGING_GOLD:
        judging, one_in = replace(labels, soft=None), 3
    items = judging.items
    units, unit_of = np.unique(np.where(bags[items] >= 0, bags[items], -1 - items), return_inverse=True)
    held[items] = (rng.permutation(len(units)) < len(units) // one_in)[unit_of]
    mask = torch.as_tensor(held, device=labels.device)
    return labels.of_items(~mask), judging.of_items(mask)


def train_auto(run: Run, labels: Labels, settings: Settings) -> nn.Module:
    """Train the candidates without the held-out labels, then train the best one further on all the labels."""
    inputs = run.inputs
    with run.seeded(2**31) as rng:
        seen, held = split_labels(labels, len(inputs), rng)
        if not len(judged := held.items):
            run.notes.append(
                "There are too few labels to hold some out, so the network was fitted to them as they are."
            )
            run.stage("labels alone", network := run.new_network(), Objective(labels), settings)
            return network
        run.progress(0, "Finding each item's neighbours")
        neighbours = nearest_neighbours(inputs, T["k"], rng)

    def held_out(network: nn.Module) -> float:
        return held.score(inputs.logits(network, judged), judged)

    strong = T["aug"] or strong_augmentation(inputs, run.model, settings.augmentation)
    first = replace(
        settings, epochs=math.ceil(FIRST_SHARE * settings.epochs), weight_decay=T["wd"] or settings.weight_decay
    )
    later = replace(first, epochs=math.ceil(LATER_SHARE * settings.epochs), augmentation=strong)
    if T["first_aug"]:
        first = replace(first, augmentation=strong)
    families = [
        (
            Candidate("labels alone"),
            Candidate("self-training", 0),
            Candidate("self-training with neighbours", T["hops"]),
        )
    ]
    if labels.soft is not None and held.soft is None:
        families.append(
            (
                Candidate("without the votes", None, False),
                Candidate("self-training without the votes", T["hops"], False),
            )
        )
    run.planned_epochs = sum(first.epochs + (len(family) - 1) * later.epochs for family in families) + later.epochs
    trained: dict[Candidate, nn.Module] = {}
    for family in families:
        for candidate in family:
            network = trained[candidate] = run.new_network() if candidate.hops is None else deepcopy(trained[family[0]])
            objective = candidate.objective(seen, neighbours, inputs.logits(network))
            run.stage(candidate.name, network, objective, first if candidate.hops is None else later, held_out=held_out)
    scores = {candidate: held_out(network) for candidate, network in trained.items()}
    best = max(scores, key=scores.__getitem__)
    network = trained[best]
    run.stage("the best, on all labels", network, best.objective(labels, neighbours, inputs.logits(network)), later)
    table = ", ".join(f"{candidate.name} {score:.4f}" for candidate, score in scores.items())
    run.notes.append(
        f"Chose {best.name}, by the log-likelihood of the held-out labels of {len(judged):,} items: {table}."
    )
    return network
