"""Sources made from images: attribute detectors for unseen classes, and one classifier per domain.

Sam, "Learning from Dependent Weak Supervision Sources" (thesis, 2021), section 5.3. Each source is two linear layers
on a frozen backbone, and sees no image of the dataset on which it then votes.
"""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wsui.content.embeddings import BACKBONES
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed, unknown
from wsui.io.awa2 import AwA2, read_awa2
from wsui.io.domainnet import Domains, read_domains
from wsui.learning.defaults import stage_settings
from wsui.learning.embedding import embed
from wsui.learning.inputs import Inputs
from wsui.learning.objectives import Objective
from wsui.learning.settings import TrainingSettings
from wsui.learning.targets import GoldTargets, TrainingLabels
from wsui.learning.training import open_trainer, train
from wsui.methods.table import GOLD_BASELINE
from wsui.progress import Progress, part, silent

MOST_CLASSES, THESIS_CLASSES = 25, 5


def attribute_sources(
    folder: str | Path,
    pair: Sequence[str],
    *,
    unseen: Sequence[str] | None = None,
    backbone: str | None = "resnet18",
    device: str = "auto",
    seed: int = 0,
    within: Sequence[Path] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """The images of two unseen classes of an AwA2 folder, with a source for each attribute that tells them apart.

    Parameters
    ----------
    folder : path
        Laid out as Animals with Attributes 2 is. The detectors learn from its seen classes alone.
    pair : two str
        Two of the unseen classes.
    unseen : list of str, optional
        The classes that no detector learns from. By default, those of the folder's ``testclasses.txt``.
    backbone : str or None, default="resnet18"
        Whose features the detectors read. None reads pixels.
    device, seed, progress
        As for ``wsui.train``.
    within : list of Path, optional
        Nothing is read outside these folders.

    Returns
    -------
    Dataset
        With votes, hidden truth and the backbone's features.

    Examples
    --------
    >>> attribute_sources("Animals_with_Attributes2", ("bat", "rat"), unseen=["bat", "rat"]).classes  # doctest: +SKIP
    ('bat', 'rat')
    """
    settings: dict[str, Any] = {"backbone": backbone, "device": device, "seed": seed}
    return attribute_tasks(folder, [pair], unseen, within, progress, **settings)[0]


def attribute_tasks(
    folder: str | Path,
    pairs: Sequence[Sequence[str]],
    unseen: Sequence[str] | None,
    within: Sequence[Path] | None = None,
    progress: Progress = silent,
    *,
    backbone: str | None = "resnet18",
    device: str = "auto",
    seed: int = 0,
) -> list[Dataset]:
    """What ``attribute_sources`` gives for each pair, from detectors that are trained once."""
    animals = read_awa2(Path(folder), within=within)
    unseen = animals.unseen if unseen is None else list(unseen)
    for name in set(unseen) - set(animals.classes):
        raise unknown("class", name, animals.classes)
    seen = ~np.isin(animals.labels, [animals.classes.index(name) for name in unseen])
    present = animals.matrix[animals.labels[seen]]
    varied = present.any(0) & ~present.all(0)
    numbers = [_pair_numbers(animals, pair, unseen, varied) for pair in pairs]
    telling = [(animals.matrix[first] != animals.matrix[second]) & varied for first, second in numbers]
    usable, voted = np.any(telling, axis=0), np.isin(animals.labels, numbers)
    taught = Dataset.from_arrays(None, animals.labels[seen], image_paths=animals.paths[seen], classes=animals.classes)
    items = Dataset.from_arrays(None, image_paths=animals.paths[voted])
    detected = np.zeros((len(animals.labels), len(animals.attributes)), bool)
    detected[np.ix_(voted, usable)] = _detect(taught, present[:, usable], items, backbone, device, seed, progress)
    tasks = []
    for place, (pair, (first, second), sources) in enumerate(zip(pairs, numbers, telling, strict=True)):
        own = np.isin(animals.labels, [first, second])
        data = Dataset.from_arrays(
            detected[np.ix_(own, sources)] == animals.matrix[second, sources],
            truth=animals.labels[own] == second,
            classes=pair,
            sources=list(compress(animals.attributes, sources)),
            image_paths=animals.paths[own],
            name=f"{pair[0]} vs {pair[1]}",
            notes=[f"Each source detects an attribute, learned from the seen classes {_read_by(backbone)}."],
        )
        share = part(part(progress, 0.95, 1), place / len(pairs), (place + 1) / len(pairs))
        tasks.append(data if backbone is None else embed(data, backbone, device=device, progress=share))
    return tasks


def _pair_numbers(animals: AwA2, pair: Sequence[str], unseen: Sequence[str], varied: np.ndarray) -> tuple[int, int]:
    for name in set(pair) - set(unseen):
        hint = " To keep it from the detectors, name it in unseen=." * (name in animals.classes)
        raise InputError(f"{unknown('unseen class', name, unseen)}{hint}")
    if len(pair) != 2 or pair[0] == pair[1]:
        raise InputError(f"Name two different unseen classes, from {listed(unseen, most=20)}.")
    first, second = (animals.classes.index(name) for name in pair)
    if not ((animals.matrix[first] != animals.matrix[second]) & varied).any():
        raise InputError(
            f"No attribute that varies among the seen classes tells {listed(pair)} apart. Choose another pair."
        )
    return first, second


def _detect(
    taught: Dataset,
    present: np.ndarray,
    items: Dataset,
    backbone: str | None,
    device: str,
    seed: int,
    progress: Progress,
) -> np.ndarray:
    """Items x attributes: whether each is detected."""
    settings = TrainingSettings(model="mlp", backbone=backbone, device=device, seed=seed)
    trainer, encoder = open_trainer(taught, settings, part(progress, 0, 0.85))
    values = trainer.tensor(present)
    # A yes-or-no loss per attribute, in which the items with it and those without it weigh the same.
    loss = partial(functional.binary_cross_entropy_with_logits, pos_weight=1 / values.mean(0) - 1)
    labels = TrainingLabels(gold=GoldTargets(values, loss))
    objective = Objective(labels)
    objective.items = np.arange(len(taught))  # An item with none of the attributes teaches too.
    stage = stage_settings("attribute detectors", trainer.inputs, labels, trainer.settings)
    network = trainer.train(objective, stage, trainer.new_network(outputs=present.shape[1]))
    encoded = encoder.values(items, device, part(progress, 0.85, 0.95))
    return torch.gt(Inputs(encoder, encoded, trainer.inputs.device).logits(network), 0).cpu().numpy()


def domain_sources(
    folder: str | Path,
    held_out: str,
    *,
    classes: Sequence[str] | None = None,
    backbone: str | None = "resnet18",
    device: str = "auto",
    seed: int = 0,
    within: Sequence[Path] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """The images of one domain of a DomainNet folder, with the probabilities of a classifier from each other domain.

    Parameters
    ----------
    folder : path
        Holds ``domain/class/image``.
    held_out : str
        The domain whose images are the items.
    classes : list of str, optional
        By default all or, where there are more than 25, the five with the most images.
    backbone, device, seed, within, progress
        As for ``attribute_sources``.

    Returns
    -------
    Dataset
        With probabilities as votes, hidden truth and the backbone's features.

    Examples
    --------
    >>> domain_sources("domainnet", "clipart", classes=["bird", "vase"]).name  # doctest: +SKIP
    'clipart'
    """
    listing = read_domains(Path(folder), within=within)
    if held_out not in listing.domains:
        raise unknown("domain", held_out, listing.domains)
    names = _chosen_classes(listing, classes)
    labels = np.array([names.index(name) if name in names else -1 for name in listing.classes])[listing.labels]
    rows = {name: (listing.domain_of == number) & (labels >= 0) for number, name in enumerate(listing.domains)}
    voted = rows.pop(held_out)
    teaching = {name: mask & ~listing.test for name, mask in rows.items() if (mask & ~listing.test).any()}
    if not voted.any() or not teaching:
        raise InputError(f"The classes {listed(names)} need images both in {listed([held_out])} and in another domain.")
    items, votes = Dataset.from_arrays(None, image_paths=listing.paths[voted]), []
    for number, mask in enumerate(teaching.values()):
        taught = Dataset.from_arrays(None, labels[mask], image_paths=listing.paths[mask], classes=names)
        share = part(progress, 0.95 * number / len(teaching), 0.95 * (number + 1) / len(teaching))
        settings: dict[str, Any] = {"model": "mlp", "backbone": backbone, "device": device, "seed": seed}
        model = train(taught, GOLD_BASELINE, progress=part(share, 0, 0.8), **settings)
        votes.append(model.predict_proba(items, part(share, 0.8, 1)))
    data = Dataset.from_arrays(
        np.stack(votes, axis=1),
        truth=labels[voted],
        classes=names,
        sources=list(teaching),
        image_paths=listing.paths[voted],
        name=held_out,
        notes=[f"Each source is a classifier trained on another domain, {_read_by(backbone)}."],
    )
    return data if backbone is None else embed(data, backbone, device=device, progress=part(progress, 0.95, 1))


def _chosen_classes(listing: Domains, classes: Sequence[str] | None) -> list[str]:
    if classes is None and len(listing.classes) > MOST_CLASSES:
        largest = np.argsort(-np.bincount(listing.labels), kind="stable")[:THESIS_CLASSES]
        return [listing.classes[number] for number in sorted(largest)]
    for name in classes or ():
        if name not in listing.classes:
            raise unknown("class", name, listing.classes)
    return list(dict.fromkeys(classes or listing.classes))


def _read_by(backbone: str | None) -> str:
    return "on their pixels" if backbone is None else f"on the pretrained weights {BACKBONES[backbone].weights}"
