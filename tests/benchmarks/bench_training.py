"""Examples a second of wsui.train, against a plain fp32 DataLoader loop with the same model, loss and batch size.

The plain loop is given every benefit: images standardised beforehand, no augmentation, no loss read back, and on a
GPU the better of loading in the main process and in four workers with pinned memory. The first epoch is not timed.
"""

import time

import numpy as np
import torch
from torch.utils.data import DataLoader, TensorDataset

import wsui
from wsui.learning import losses
from wsui.learning.devices import describe, open_device
from wsui.learning.networks import build_network

BATCH, EPOCHS = 256, 3
GREY, COLOUR = (28, 28), (32, 32, 3)
CASES = [
    # model, image, items on the CPU, items on a GPU
    ("linear", GREY, 30_720, 30_720),
    ("mlp", GREY, 30_720, 30_720),
    ("cnn", COLOUR, 4096, 30_720),
    ("resnet", COLOUR, 768, 15_360),
    ("wide-resnet", COLOUR, 512, 15_360),
    ("densenet", COLOUR, 512, 15_360),
]


def plain_loop(data, model, device, workers):
    x = torch.tensor(data.images).view(*data.images.shape[:3], -1).permute(0, 3, 1, 2).contiguous().float()
    items = TensorDataset((x - x.mean()) / x.std(), torch.tensor(data.complementary))
    loader = DataLoader(items, BATCH, True, num_workers=workers, pin_memory=workers > 0, persistent_workers=workers > 0)
    network = build_network(model, tuple(x.shape[1:]), len(data.classes)).to(device)
    optimiser, speeds = torch.optim.AdamW(network.parameters()), []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        for images, ruled_out in loader:
            optimiser.zero_grad()
            loss = losses.scl_nl(network(images.to(device)), ruled_out.to(device)).mean()
            loss.backward()
            optimiser.step()
        loss.item()
        speeds.append(len(data) / (time.perf_counter() - start))
    return max(speeds[1:])


def main():
    device, rng = open_device(), np.random.default_rng(0)
    on_gpu = device.type != "cpu"
    print(f"{describe(device)}, batches of {BATCH}\n{'model':12} {'plain':>10} {'wsui':>10}  times faster")
    for model, shape, *counts in CASES:
        images = rng.integers(0, 256, (counts[on_gpu], *shape), np.uint8)
        data = wsui.Dataset.from_arrays(None, images=images, complementary=rng.integers(0, 10, len(images)))
        plain = max(plain_loop(data, model, device, workers) for workers in ((0, 4) if on_gpu else (0,)))
        history = wsui.train(data, "scl-nl", model=model, epochs=EPOCHS, batch_size=BATCH).history
        ours = history["examples_per_second"][1:].max()
        print(f"{model:12} {plain:10,.0f} {ours:10,.0f}  {ours / plain:.1f}", flush=True)


if __name__ == "__main__":
    main()
