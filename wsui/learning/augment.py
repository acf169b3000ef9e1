"""Random changes of a batch that keep its labels. They run on the device, in fixed shapes, and never synchronise."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Augmentation:
    """The most by which an input is changed. The first five apply to images; lengths are shares of the side."""

    shift: float = 0
    turn: float = 0
    """In degrees."""
    zoom: float = 0
    mirror: bool = False
    erase: float = 0
    """The side of a square that is blanked."""
    drop: float = 0
    """The share of the values that is set to their mean."""
    noise: float = 0
    """The standard deviation of noise on the standardised values."""

    def __call__(self, x: Tensor) -> Tensor:
        if self.shift or self.turn or self.zoom or self.mirror:
            x = self._moved(x)
        if self.erase:
            rows, columns = (_near_a_point(len(x), side, self.erase / 2, x.device) for side in x.shape[2:])
            x = x * ~(rows[:, None, :, None] & columns[:, None, None, :])
        if self.drop:
            x = x * (torch.rand_like(x) >= self.drop) / (1 - self.drop)
        return x + self.noise * torch.randn_like(x) if self.noise else x

    def _moved(self, images: Tensor) -> Tensor:
        count, _, height, width = images.shape
        across, down, turn, zoom, side = (2 * torch.rand(5, count, 1, 1, device=images.device) - 1).unbind()
        angle, size = turn * math.radians(self.turn), 1 + zoom * self.zoom
        cosine, sine = size * angle.cos(), size * angle.sin()
        u = torch.linspace(1 / width - 1, 1 - 1 / width, width, device=images.device)
        v = torch.linspace(1 / height - 1, 1 - 1 / height, height, device=images.device)[:, None]
        u = torch.where(side < 0, -u, u) if self.mirror else u
        columns = (cosine * u + 2 * self.shift * across) - sine * v
        rows = (sine * u + 2 * self.shift * down) + cosine * v
        # Shifts alone move whole pixels, so that the network trains on images as sharp as those it will meet.
        mode = "bilinear" if self.turn or self.zoom else "nearest"
        return functional.grid_sample(images, torch.stack([columns, rows], 3), mode, "reflection", align_corners=False)


def _near_a_point(count: int, side: int, reach: float, device: torch.device) -> Tensor:
    return (torch.linspace(0, 1, side, device=device) - torch.rand(count, 1, device=device)).abs() < reach
