"""The items' values, held on the device where they fit, and a network's predictions for them."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from wsui.content.devices import has_room, is_out_of_memory, mixed_precision, with_smaller_batches
from wsui.content.encoders import Encoder, Matrix, dense

LAYER_VALUES = 2**26
"""256 MiB in float32. A network holds a few layers' outputs at a time."""


class Inputs:
    """Hands out batches on the device. Values that do not fit there stay on the host and travel batch by batch."""

    def __init__(self, encoder: Encoder, values: Matrix, device: torch.device) -> None:
        self.shape, self.device, self.values = encoder.shape, device, values
        self.centre, self.gain = (
            torch.tensor(part, dtype=torch.float32, device=device) for part in (encoder.centre, 1 / encoder.scale)
        )
        self.resident = self._on_device()

    def _on_device(self) -> Tensor | None:
        if not has_room(self.device, math.prod(self.values.shape) * self.values.dtype.itemsize):
            return None
        try:
            return torch.from_numpy(_dense(self.values)).to(self.device)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            return None

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def are_pixels(self) -> bool:
        return len(self.shape) == 3

    @property
    def are_terms(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def index_device(self) -> torch.device:
        """Where ``fetch`` wants its rows."""
        return torch.device("cpu") if self.resident is None else self.device

    def fetch(self, rows: Tensor) -> Tensor:
        """The raw values of some items, on the device."""
        if self.resident is not None:
            return self.resident.index_select(0, rows)
        part = torch.from_numpy(_dense(self.values[rows.numpy()]))
        return (
            part.pin_memory().to(self.device, non_blocking=True) if self.device.type == "cuda" else part.to(self.device)
        )

    def scaled(self, raw: Tensor) -> Tensor:
        """Raw values as the network reads them."""
        return raw.to(torch.float32, copy=True).sub_(self.centre).mul_(self.gain)

    @torch.no_grad()
    def logits(self, network: nn.Module, items: np.ndarray | None = None, *, mixed: bool = False) -> Tensor:
        """The network's logits for some items, or all, in evaluation mode."""
        rows = torch.as_tensor(np.arange(len(self)) if items is None else items, device=self.index_device)

        def in_batches(size: int) -> Tensor:
            with mixed_precision(self.device, mixed):
                return torch.cat([network(self.scaled(self.fetch(part))) for part in rows.split(size)]).float()

        network.eval()
        return with_smaller_batches(in_batches, self.prediction_batch(network))

    def prediction_batch(self, network: nn.Module) -> int:
        """How many items to predict at once, so that no layer's output exceeds ``LAYER_VALUES``."""
        pixels = math.prod(self.shape[1:])
        widest = max(
            max(weight.shape[:2]) * (pixels if weight.ndim == 4 else 1)
            for weight in network.parameters()
            if weight.ndim > 1
        )
        return min(max(LAYER_VALUES // widest, 1), 512 if self.device.type == "cpu" else 4096)


def _dense(values: Matrix) -> np.ndarray:
    return np.require(dense(values), requirements=["C", "W"])
