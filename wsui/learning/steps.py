"""One step of training: augment, loss, gradients, update. On CUDA it is recorded once as a graph and replayed."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wsui.content.devices import mixed_precision
from wsui.learning.augment import Augmentation
from wsui.learning.batches import Batch
from wsui.learning.inputs import Inputs
from wsui.learning.objectives import Objective

WARM_UP = 0.05
STEPS_BEFORE_RECORDING = 3
MULTIPLIER_RATE = 0.02
"""The learning rate of an objective's own parameters."""


@dataclass(frozen=True)
class StageSettings:
    """How one stage of a run is optimised, with nothing left to choose."""

    name: str
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0
    augmentation: Augmentation = field(default_factory=Augmentation)
    mixed: bool = True


def schedule(done: float) -> float:
    """The share of the learning rate in use: a short linear rise, then half a cosine down to 0.

    >>> [round(schedule(done), 2) for done in (0.025, 0.5, 1)]
    [0.5, 0.5, 0.0]
    """
    return min(done / WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2


class Stepper:
    """Takes steps of fused AdamW and adds up their losses on the device, so that no step waits for the last."""

    def __init__(self, network: nn.Module, objective: Objective, inputs: Inputs, settings: StageSettings) -> None:
        self.network, self.objective, self.inputs, self.settings = network, objective, inputs, settings
        self.on_cuda = inputs.device.type == "cuda"
        self.total = torch.zeros((), device=inputs.device)
        self.clock = torch.zeros(3, device=inputs.device)
        """The share done, then the two learning rates."""
        weights = list(network.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [part for part in weights if part.ndim > 1], "rate": 0, "weight_decay": settings.weight_decay},
            {"params": [part for part in weights if part.ndim == 1], "rate": 0},
            {"params": list(objective.parameters()), "rate": 1},
        ]
        groups = [group for group in groups if group["params"]]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True, capturable=self.on_cuda)
        self.weights = [weight for group in groups for weight in group["params"]]
        self.forget_graph()

    def forget_graph(self) -> None:
        """Free the recording, as another batch size needs."""
        self.graph: torch.cuda.CUDAGraph | None = None
        self.recorded: tuple[Tensor, ...] = ()
        self.eager_steps = 0

    def epoch(self, plan: Tensor, number: int, tick: Callable[[float], None]) -> float:
        """Take a step per batch of ``plan``, and give the mean loss. ``tick`` hears the share done once a second."""
        done = (number + (np.arange(len(plan)) + 0.5) / len(plan)) / self.settings.epochs
        rates = np.outer([schedule(share) for share in done], [self.settings.learning_rate, MULTIPLIER_RATE])
        clocks = torch.tensor(np.c_[done, rates], dtype=torch.float32, device=self.inputs.device)
        rows, batches = plan[:, 0].to(self.inputs.index_device), plan.to(self.inputs.device)
        self.network.train()
        self.total.zero_()
        next_tick = time.monotonic() + 1
        for step in range(len(plan)):
            self.clock.copy_(clocks[step])
            for group in self.optimiser.param_groups:
                # A graph reads its learning rates from the device.
                group["lr"] = self.clock[1 + group["rate"]] if self.on_cuda else float(rates[step, group["rate"]])
            (self._replay if self.on_cuda else self._step)(self.inputs.fetch(rows[step]), batches[step])
            if time.monotonic() > next_tick:
                tick(step / len(plan))
                next_tick = time.monotonic() + 1
        return self.total.item() / len(plan)

    def _run(self, x: Tensor) -> Tensor:
        with mixed_precision(x.device, self.settings.mixed):
            return self.network(x).float()

    def _step(self, raw: Tensor, batch: Tensor) -> None:
        x = self.settings.augmentation(self.inputs.scaled(raw))
        for weight in self.weights:
            weight.grad = None
        loss = self.objective(self.network, self._run, x, Batch(batch[0], batch[1], self.clock[0]))
        loss.backward()
        self.optimiser.step()
        self.total += loss.detach()

    def _replay(self, raw: Tensor, batch: Tensor) -> None:
        if self.eager_steps < STEPS_BEFORE_RECORDING:
            # Libraries set themselves up in the first steps, which must stay out of the graph and off the main stream.
            self.eager_steps += 1
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                self._step(raw, batch)
            torch.cuda.current_stream().wait_stream(stream)
            return
        if self.graph is None:
            graph, self.recorded = torch.cuda.CUDAGraph(), (raw.clone(), batch.clone())
            self.optimiser.zero_grad()
            with torch.cuda.graph(graph, capture_error_mode="thread_local"):
                self._step(*self.recorded)
            self.graph = graph
        self.recorded[0].copy_(raw)
        self.recorded[1].copy_(batch)
        self.graph.replay()

    def state(self) -> dict[str, Tensor]:
        """All that the next step depends on."""
        modules = {"network": self.network, "objective": self.objective}
        state = {f"{name}.{key}": part for name, module in modules.items() for key, part in module.state_dict().items()}
        for number, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"optimiser.{number}.{key}": part for key, part in moments.items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        """Continue from ``state``."""
        self.network.load_state_dict(under(state, "network"))
        self.objective.load_state_dict(under(state, "objective"))
        for number, weight in enumerate(self.weights):
            for key, part in under(state, f"optimiser.{number}").items():
                held = part.to(weight.device) if key == "step" else torch.empty_like(weight).copy_(part)
                self.optimiser.state[weight][key] = held


def under(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """The tensors whose names start with ``prefix`` and a dot, under the rest of their names."""
    return {name[len(prefix) + 1 :]: part for name, part in tensors.items() if name.startswith(f"{prefix}.")}
