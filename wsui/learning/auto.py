"""The default method: fit the weak labels, try self-training, and keep what held-out weak labels favour."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor, nn

from wsui.learning.defaults import strong_augmentation
from wsui.learning.labels import Labels
from wsui.learning.loop import Run
from wsui.learning.neighbours import nearest_neighbours, spread
from wsui.learning.objectives import Objective, SelfTraining
from wsui.learning.steps import Settings

T = dict(
    k=10,
    hops=3,
    inner=1,
    sharp=2.0,
    weight=0.3,
    memory=0.5,
    e=(0.4, 0.7, 0.7),
    first_aug=True,
    aug=None,
    lr=1.0,
    wd=None,
    cands=("s", "g"),
    align=False,
    ginit=0,
)


def held_out_mask(labels: Labels, n_items: int, rng: np.random.Generator) -> np.ndarray:
    """A tenth of the labeled items, or a fifth of few. A bag is held out whole."""
    items, mask = labels.items, np.zeros(n_items, bool)
    bags = np.full(n_items, -1) if labels.bags is None else labels.bags.cpu().numpy()
    units, unit_of = np.unique(np.where(bags[items] >= 0, bags[items], -1 - items), return_inverse=True)
    mask[items] = (rng.permutation(len(units)) < len(units) // (5 if len(items) < 5000 else 10))[unit_of]
    return mask


def train_auto(run: Run, labels: Labels, settings: Settings) -> nn.Module:
    inputs = run.inputs
    with run.seeded(2**31) as rng:
        held = torch.as_tensor(held_out_mask(labels, len(inputs), rng), device=inputs.device)
        neighbours = nearest_neighbours(inputs, T["k"], rng)
    items, seen = held.nonzero()[:, 0], labels.of_items(~held)

    def held_out(network):
        return labels.score(inputs.logits(network, items.cpu().numpy()), items)

    def relabel(known, hops, logits):
        proba = logits.softmax(1)
        for _ in range(T["inner"] if hops else 1):
            if hops:
                proba = spread(known.posterior(proba), neighbours, hops)
            sharp = (T["sharp"] * (proba + 1e-12).log()).softmax(1)
            if T["align"]:
                from wsui.learning.losses import match_proportions

                sharp = match_proportions(
                    sharp, torch.zeros_like(held, dtype=torch.int64), proba.mean(0, keepdim=True), 5
                )
            proba = sharp
        return known.posterior(proba)

    strong = replace(
        settings,
        augmentation=T["aug"] or strong_augmentation(inputs, run.model, settings.augmentation),
        learning_rate=settings.learning_rate * T["lr"],
        weight_decay=T["wd"] or settings.weight_decay,
    )
    first, trial, last = (replace(strong, epochs=math.ceil(share * settings.epochs)) for share in T["e"])
    if not T["first_aug"]:
        first = replace(first, augmentation=settings.augmentation)
    run.planned_epochs = first.epochs + 2 * trial.epochs + last.epochs
    start = run.new_network()
    run.stage("weak", start, Objective(seen), first, held_out=held_out)
    like = inputs.logits(start)
    tried = {}
    for name in T["cands"]:
        hops = T["hops"] if name == "g" else 0
        network = deepcopy(start)
        run.stage(
            name,
            network,
            SelfTraining(seen, partial(relabel, seen, hops), like, T["weight"], T["memory"]),
            trial,
            held_out=held_out,
        )
        tried[name] = held_out(network), hops, network
    _, hops, network = max(tried.values(), key=lambda t: t[0])
    run.stage(
        "final", network, SelfTraining(labels, partial(relabel, labels, hops), like, T["weight"], T["memory"]), last
    )
    return network
