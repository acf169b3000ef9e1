"""Each named method as the labels that it reads and the stages that it trains."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.learning.auto import train_auto
from wsui.learning.labels import Labels, complementary_likelihood, one_hot_gold
from wsui.learning.loop import Run
from wsui.learning.objectives import COMPLEMENTARY_LOSSES, Objective, SelfTraining, VirtualAdversarial, sharpened
from wsui.learning.options import METHODS, supervision
from wsui.learning.steps import Settings
from wsui.methods.table import fit_model


def labels_for(run: Run, data: Dataset, method: str, label_model: Any = "auto", transition: Any = None) -> Labels:
    """The gold, and the weak labels that the method reads."""
    kinds = supervision(data) if method == "auto" else (METHODS[method].supervision,)
    arrays = {"gold": one_hot_gold(data)}
    if "votes" in kinds and method != "amcl":
        arrays["soft"] = _soft_labels(run, data, label_model)
    if "bags" in kinds:
        arrays |= {"bags": data.bags, "proportions": data.proportions}
    if "complementary" in kinds:
        arrays["ruled_out"] = data.complementary
        if method not in COMPLEMENTARY_LOSSES:
            arrays["likelihood"], note = complementary_likelihood(data, transition)
            run.notes.append(note)
    return Labels.of(run.inputs.device, **arrays)


def _soft_labels(run: Run, data: Dataset, label_model: Any) -> np.ndarray:
    """The label model's probabilities for the items with a vote and no gold; given ones, for all without gold."""
    taught = data.gold < 0
    if isinstance(label_model, str):
        proba = fit_model(data, label_model, run.seed, lambda _, words: run.progress(0, words)).proba
        taught &= np.diff(data.votes.matrix.indptr) > 0
        run.notes.append(f"The votes were combined by the label model {label_model}.")
    else:
        proba = given_probabilities(data, label_model)
    return proba * taught[:, None]


def given_probabilities(data: Dataset, label_model: Any) -> np.ndarray:
    """The probabilities of a ``Result``, or an array of them, checked against the dataset."""
    shape = (len(data), len(data.classes))
    refusal = InputError(
        f"label_model must be a method's name, or a Result or probabilities for these {shape[0]:,} items and "
        f"{shape[1]:,} classes."
    )
    if isinstance(label_model, Result):
        if not (label_model.data.ids.equals(data.ids) and label_model.data.classes == data.classes):
            raise refusal
        return label_model.model.proba
    try:
        proba = np.asarray(label_model, float)
    except (TypeError, ValueError) as error:
        raise refusal from error
    if proba.shape != shape or (proba < 0).any() or not np.allclose(proba.sum(axis=1), 1, atol=0.02):
        raise refusal
    return proba


def follow_recipe(run: Run, data: Dataset, method: str, labels: Labels, settings: Settings) -> nn.Module:
    """Train a network by the named method."""
    if method == "auto":
        return train_auto(run, labels, settings)
    network = run.new_network()
    if method == "llp-ot":
        _optimal_transport(run, network, labels, settings)
    elif method == "amcl":
        _amcl(run, network, data, labels, settings)
    else:
        objective = VirtualAdversarial(labels) if method == "llp-vat" else Objective(labels, method)
        run.stage(method, network, objective, settings)
    return network


def _optimal_transport(run: Run, network: nn.Module, labels: Labels, settings: Settings) -> None:
    """Half the epochs on the proportions alone, so that the first assignment is more than a guess."""
    run.planned_epochs, first = settings.epochs, settings.epochs // 2
    run.stage("proportions", network, Objective(labels), replace(settings, epochs=first))
    logits = run.inputs.logits(network)
    assigned = SelfTraining(labels, lambda logits: labels.posterior(sharpened(logits.softmax(1))), logits)
    run.stage("assigned labels", network, assigned, replace(settings, epochs=settings.epochs - first))


def _amcl(run: Run, network: nn.Module, data: Dataset, labels: Labels, settings: Settings) -> None:
    from wsui.learning.amcl import SMOOTHING, WorstCase
    from wsui.methods.adversary.programs import risk_constraints

    run.progress(0, "Measuring the sources on the gold")
    constraints = risk_constraints(data)
    objective = WorstCase(labels, constraints, len(data), run.inputs.device)
    run.stage("amcl", network, objective, settings)
    run.progress(1, "Finding the network's worst case")
    exact = objective.exact_worst_case(run.inputs.logits(network))
    run.notes += [
        *constraints.notes,
        f"Trained against an adversary smoothed at temperature {SMOOTHING:g}. Against the exact one, the worst-case "
        f"cross-entropy is {exact:.4f} (a uniform guess has "
        f"{math.log(len(data.classes)):.4f}), if the measured risks were exact.",
    ]
