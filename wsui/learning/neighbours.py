"""The graph that joins each item to its nearest neighbours, and the spreading of labels over it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wsui.learning.inputs import Inputs

DIMENSIONS = 64
BLOCK = 65_536
"""Neighbours are sought within random blocks of at most this many items, so the time grows in step with the items."""


def nearest_neighbours(inputs: Inputs, count: int, rng: np.random.Generator) -> Tensor:
    """Items x ``count`` positions, by the cosine between the inputs' leading principal components."""
    points = _projected(inputs, rng)
    blocks = np.array_split(rng.permutation(len(inputs)), -(-len(inputs) // BLOCK))
    count = min(count, len(blocks[-1]) - 1)
    found = torch.empty(len(inputs), count, dtype=torch.int64, device=inputs.device)
    for block in blocks:
        members = torch.as_tensor(block, device=inputs.device)
        others = points[members].T.contiguous()
        for rows in members.split(256 if inputs.device.type == "cpu" else 2048):
            found[rows] = members[(points[rows] @ others).topk(count + 1).indices[:, 1:]]
    return found


def _projected(inputs: Inputs, rng: np.random.Generator) -> Tensor:
    def flat(rows: Tensor) -> Tensor:
        return inputs.scaled(inputs.fetch(rows)).flatten(1)

    sample = flat(torch.as_tensor(rng.permutation(len(inputs))[:4096], device=inputs.index_device)).cpu()
    centre, axes = sample.mean(0), torch.pca_lowrank(sample, min(DIMENSIONS, *sample.shape), niter=3)[2]
    centre, axes = centre.to(inputs.device), axes.to(inputs.device)
    parts = torch.arange(len(inputs), device=inputs.index_device).split(4096)
    return functional.normalize(torch.cat([(flat(rows) - centre) @ axes for rows in parts]))


def spread(values: Tensor, neighbours: Tensor, hops: int) -> Tensor:
    """Replace each item's row by the mean of its neighbours' rows, ``hops`` times."""
    for _ in range(hops):
        values = functional.embedding_bag(neighbours, values, mode="mean")
    return values
