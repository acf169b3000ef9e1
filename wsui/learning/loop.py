"""The one training loop. A run is a series of stages, each of which trains a network on an objective."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from wsui.content.devices import with_smaller_batches
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.learning.files import read_tensors, write_tensors
from wsui.learning.inputs import Inputs
from wsui.learning.networks import build_network, start_at_shares
from wsui.learning.objectives import Objective
from wsui.learning.settings import TrainingSettings
from wsui.learning.steps import StageSettings, Stepper, under
from wsui.progress import Progress, silent

Row = dict[str, Any]
Metric = Callable[[nn.Module], Any]
CHECKPOINT_SECONDS = 2.0
COLUMNS = ("stage", "epoch", "loss", "held_out", "accuracy", "worst_case", "seconds", "examples_per_second")


@dataclass(eq=False)
class Trainer:
    """Trains stages in turn, reports each epoch, and keeps a checkpoint.

    Every epoch has its own seed, and the checkpoint holds each finished stage's network. So a method resumes by simply
    being called again: finished stages return at once, and the rest go on as if never stopped.
    """

    data: Dataset
    """What a fit may see, without the hidden truth."""
    inputs: Inputs
    settings: TrainingSettings
    progress: Progress = silent
    report: Callable[[Row], None] | None = None
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    """Figures for each epoch's row. They are only ever shown."""
    planned_epochs: int = 0
    notes: list[str] = field(default_factory=list)
    history: list[Row] = field(default_factory=list)
    given_arrays: list[np.ndarray] = field(default_factory=list)
    """The settings that are arrays, as they were read."""
    estimates: dict[str, Any] = field(default_factory=dict)
    """The settings that were estimated from the data, for the run's record."""

    def __post_init__(self) -> None:
        self.model, self.seed = str(self.settings.model), int(self.settings.seed)
        self.batch_limit = math.inf
        self._checkpoint: Path | None = None
        self._kept: dict[str, torch.Tensor] = {}
        self._epochs_before, self._signature = 0, ""
        self._start = time.perf_counter()
        self._next_save = self._start + CHECKPOINT_SECONDS

    def keep_checkpoint(self, path: Path, record: dict[str, Any]) -> None:
        """Save to ``path`` from now on, after resuming from it. ``record`` names the data and the settings."""
        arrays = b"".join(np.asarray(array, float).tobytes() for array in self.given_arrays)
        self._checkpoint, self._signature = path, hashlib.sha256(ascii(record).encode() + arrays).hexdigest()
        if not path.exists():
            return
        self._kept, saved = read_tensors(path, "checkpoint")
        if saved["signature"] != self._signature:
            raise InputError(f"The checkpoint {path} is of a run with other data or settings. Choose another file.")
        self.history = saved["history"]
        self._start = time.perf_counter() - self.history[-1]["seconds"]
        if self.report:
            for row in self.history:
                self.report(dict(row))

    def tensor(self, array: Any, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        """A copy of an array on the device."""
        return torch.tensor(array, dtype=dtype, device=self.inputs.device)

    def new_network(self, outputs: int | None = None) -> nn.Module:
        """An untrained network on the device, the same for the same seed."""
        with self.seeded(0):
            network = build_network(self.model, self.inputs.shape, outputs or len(self.data.classes))
        if outputs is None and self.data.proportions is not None:
            # From even odds, the first steps only push a rare class down, so far that its bags no longer move it.
            start_at_shares(network, self.data.proportions.mean(axis=0) + 1 / len(self.data))
        return network.to(self.inputs.device).to(memory_format=torch.channels_last)

    @contextmanager
    def seeded(self, number: int) -> Iterator[np.random.Generator]:
        """Seed torch for one piece of the run, and hand the caller's generators back afterwards."""
        device, rng = self.inputs.device, np.random.default_rng([self.seed, number])
        on_gpu, seed = device.type != "cpu", int(rng.integers(2**62))
        with torch.random.fork_rng([device] if on_gpu else [], device_type=device.type if on_gpu else "cuda"):
            torch.default_generator.manual_seed(seed)
            if on_gpu:
                torch.get_device_module(device).manual_seed(seed)
            yield rng

    def train(
        self, objective: Objective, settings: StageSettings, network: nn.Module | None = None, **metrics: Metric
    ) -> nn.Module:
        """One stage: train ``network`` in place, or else a new one. ``metrics`` add figures to this stage's rows."""
        name, network = settings.name, self.new_network() if network is None else network
        stepper = Stepper(network, objective, self.inputs, settings)
        finished = min(len(self.history) - self._epochs_before, settings.epochs)
        if finished:
            stepper.restore(under(self._kept, name))
        for epoch in range(finished, settings.epochs):
            row = self._epoch(name, stepper, epoch)
            row |= {key: metric(network) for key, metric in {**self.metrics, **metrics}.items()}
            row |= {"stage": name, "epoch": len(self.history) + 1, "seconds": time.perf_counter() - self._start}
            self.history.append(dict.fromkeys(COLUMNS) | row)
            self._save(name, stepper, last=epoch + 1 == settings.epochs)
            if self.report:
                self.report(dict(self.history[-1]))
        self._epochs_before += settings.epochs
        return network

    def _epoch(self, name: str, stepper: Stepper, epoch: int) -> Row:
        settings, objective, start = stepper.settings, stepper.objective, time.perf_counter()
        wanted = int(min(settings.batch_size, self.batch_limit))

        def tick(share: float) -> None:
            done = (len(self.history) + share) / max(self.planned_epochs, self._epochs_before + settings.epochs)
            self.progress(done, f"{name.capitalize()}: epoch {epoch + 1} of {settings.epochs}")

        def predict() -> torch.Tensor:
            return self.inputs.logits(stepper.network, mixed=settings.mixed)

        def steps(size: int) -> float:
            if size < wanted:
                self.batch_limit = size
                stepper.forget_graph()
            return stepper.epoch(torch.from_numpy(objective.batches(size, rng)), epoch, tick)

        tick(0)
        with self.seeded(len(self.history) + 1) as rng:
            objective.start_epoch(predict, epoch / settings.epochs)
            loss = with_smaller_batches(steps, wanted)
        if not math.isfinite(loss):
            raise InputError(f"The loss became infinite in epoch {len(self.history) + 1}. Lower the learning rate.")
        speed = len(objective.items) / (time.perf_counter() - start)
        return {"loss": loss, "examples_per_second": speed, **objective.measures(predict)}

    def _save(self, name: str, stepper: Stepper, last: bool) -> None:
        if self._checkpoint is None or not (last or time.perf_counter() >= self._next_save):
            return
        start = time.perf_counter()
        state = {f"{name}.{key}": part for key, part in stepper.state().items()}
        self._kept = {key: part for key, part in self._kept.items() if key not in state}
        self._kept |= {
            key: part.to("cpu", copy=True) for key, part in state.items() if not (last and ".optimiser." in key)
        }
        write_tensors(
            self._checkpoint, "checkpoint", self._kept, {"signature": self._signature, "history": self.history}
        )
        # A checkpoint that is slow to write is written less often.
        self._next_save = start + CHECKPOINT_SECONDS * max(1, 10 * (time.perf_counter() - start))
