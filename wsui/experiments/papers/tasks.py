"""The datasets that an experiment runs on: a demo, a folder of tasks, or the papers' own folders of images."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np

from wsui.analysis.metrics import accuracy
from wsui.data.dataset import Dataset
from wsui.data.demos import demo
from wsui.data.demos.digit_pairs import digit_pairs
from wsui.data.editing import hide_gold
from wsui.errors import InputError, counted, listed
from wsui.experiments.papers.table import DOMAIN_FIGURES, DOMAIN_SAMPLES, GROUPS, PAIR_FIGURES, UNSEEN, Experiment
from wsui.experiments.sweep.draws import Replay
from wsui.io import load
from wsui.io.access import Folders, checked
from wsui.io.awa2 import MATRIX, read_awa2
from wsui.io.domainnet import read_domains
from wsui.learning.options import input_kind
from wsui.methods.table import fit_model
from wsui.progress import Progress, part, silent

Given = Dataset | Sequence[Dataset] | str | os.PathLike[str] | None

DEMOS: dict[str, tuple[str, Callable[[], list[Dataset]]]] = {
    "pairs": ("Ten pairs of handwritten digits", digit_pairs),
    "domains": ("Five digits in shifted domains", lambda: [demo("shifted-domains")]),
    "items": ("Ten handwritten digits", lambda: [replace(hide_gold(demo("pixel-rules")), name="Digits")]),
}
NEEDS = {
    "pairs": "A folder with a file per two-class task, each with votes and true labels; or the AwA2 download.",
    "domains": "A folder with a file per task, each with votes and true labels; or the DomainNet download.",
    "items": "A file or a folder of labeled images, features or texts, such as MNIST or CIFAR-10.",
}


@dataclass(frozen=True)
class Tasks:
    """Datasets of these ``sizes``, which ``make`` gives. To make their sources it must first embed ``images``."""

    sizes: list[int]
    make: Callable[[Progress], list[Dataset]]
    images: int = 0


def find_tasks(
    experiment: Experiment, given: Given, within: Folders = None, progress: Progress = silent, **making: Any
) -> Tasks:
    """Check what an experiment is pointed at, and train nothing yet. ``making`` has keywords for training sources."""
    if given is None:
        datasets = DEMOS[experiment.reads][1]()
    elif not isinstance(given, str | os.PathLike):
        datasets = [given] if isinstance(given, Dataset) else list(given)
    elif experiment.reads == "items":
        datasets = [load(given, within=within, progress=progress)]
    elif experiment.reads == "pairs" and (checked(Path(given), within) / MATRIX).exists():
        return _animals(experiment, Path(given), within, making)
    elif experiment.reads == "domains" and _has_domains(checked(Path(given), within)):
        return _domains(Path(given), within, making)
    else:
        paths, datasets = task_paths(Path(given), within), []
        for number, path in enumerate(paths):
            progress(number / len(paths), f"Reading {path.name}")
            try:
                datasets.append(hide_gold(load(path, within=within)))
            except InputError as error:
                raise InputError(f"The task {path.name!r} can't be used. {error}") from error
    _check(experiment, datasets)
    datasets = _hardest(datasets) if (experiment.reads, experiment.shows) == ("pairs", "tasks") else datasets
    return Tasks([len(data) for data in datasets], lambda progress: datasets)


def task_paths(folder: Path, within: Folders = None) -> list[Path]:
    """Each entry of a folder is a task, but for hidden files and notes. A file is one task."""
    if not (folder := checked(folder, within)).is_dir():
        return [folder]
    paths = [path for path in sorted(folder.iterdir()) if not path.name.lower().startswith((".", "readme", "licen"))]
    if not paths:
        raise InputError(f"There are no tasks in {folder.name!r}.")
    return paths


def figure_number(data: Dataset) -> int | None:
    """The number of the thesis's figure on this task, if it has one."""
    words = data.name.lower().replace("_", " ").replace(",", " ").split()
    domain = next((number for name, number in DOMAIN_FIGURES.items() if name in words), None)
    return {frozenset(pair): number for pair, number in PAIR_FIGURES.items()}.get(frozenset(data.classes), domain)


def _check(experiment: Experiment, datasets: list[Dataset]) -> None:
    if not datasets or not all(isinstance(data, Dataset) for data in datasets):
        raise InputError("An experiment takes a Dataset, a list of them, a path, or nothing for its demo.")
    if experiment.reads == "items" and (len(datasets) > 1 or input_kind(datasets[0]) is None):
        raise InputError("This experiment trains networks, so it takes one dataset with images, features or text.")
    if experiment.shows in ("table", "groups") and len(datasets) < GROUPS:
        raise InputError(f"This experiment sorts tasks into {GROUPS} groups, and has {counted(len(datasets), 'task')}.")
    for data in datasets:
        Replay.of(data)
        if experiment.reads != "items" and not data.sources:
            raise InputError(f"This experiment combines votes, and {listed([data.name])} has none.")
        if experiment.shows in ("losses", "gradients") and len(data.classes) < 3:
            raise InputError("With two classes, a complementary label is the true one. Use a dataset with more.")
        if experiment.reads == "pairs" and len(data.classes) != 2:
            raise InputError(f"This experiment takes two classes, and {listed([data.name])} has {len(data.classes)}.")


def _hardest(datasets: list[Dataset]) -> list[Dataset]:
    """The thesis's four pairs where they are all there; else, by its rule, those on which the vote does worst."""

    def vote_accuracy(data: Dataset) -> float:
        replay = Replay.of(data)
        known = replay.truth >= 0
        return accuracy(fit_model(replay.data, "mv").predict(replay.data)[known], replay.truth[known])

    named = {number: data for data in datasets if (number := figure_number(data)) in PAIR_FIGURES.values()}
    if len(named) == len(PAIR_FIGURES):
        return [named[number] for number in PAIR_FIGURES.values()]
    return sorted(datasets, key=vote_accuracy)[: len(PAIR_FIGURES)]


def _animals(experiment: Experiment, folder: Path, within: Folders, making: dict[str, Any]) -> Tasks:
    """The thesis's unseen classes, whichever the folder's own list names."""
    animals = read_awa2(folder, within)
    is_awa2 = set(UNSEEN) <= set(animals.classes)
    unseen = UNSEEN if is_awa2 else animals.unseen
    pairs = list(PAIR_FIGURES if is_awa2 and experiment.shows == "tasks" else combinations(unseen, 2))

    def make(progress: Progress) -> list[Dataset]:
        from wsui.learning.image_sources import attribute_tasks

        made = attribute_tasks(folder, pairs, unseen=unseen, within=within, progress=progress, **making)
        return find_tasks(experiment, made).make(silent)

    counts = dict(zip(animals.classes, np.bincount(animals.labels, minlength=len(animals.classes)), strict=True))
    return Tasks([int(counts[one] + counts[other]) for one, other in pairs], make, len(animals.paths))


def _has_domains(folder: Path) -> bool:
    return sum((folder / name).is_dir() for name in DOMAIN_FIGURES) > 1


def _domains(folder: Path, within: Folders, making: dict[str, Any]) -> Tasks:
    """Each domain in turn is held out, for each of the thesis's samples of classes that the folder has."""
    listing = read_domains(folder, within)
    samples = [sample for sample in DOMAIN_SAMPLES if set(sample) <= set(listing.classes)]
    wanted = list(product(listing.domains, enumerate(samples or [()], start=1)))

    def make(progress: Progress) -> list[Dataset]:
        from wsui.learning.image_sources import domain_sources

        made = []
        for place, (domain, (number, sample)) in enumerate(wanted):
            share = part(progress, place / len(wanted), (place + 1) / len(wanted))
            data = domain_sources(folder, domain, classes=sample or None, within=within, progress=share, **making)
            made.append(replace(data, name=f"{domain}, sample {number}") if sample else data)
        return made

    used = [listing.classes.index(name) for sample in samples for name in sample]
    images = int(np.isin(listing.labels, used).sum()) if used else len(listing.paths)
    return Tasks([images // len(wanted)] * len(wanted), make, images)
