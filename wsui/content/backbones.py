"""The frozen, pretrained networks that turn images into features."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wsui.content.devices import has_bfloat16, open_device, with_smaller_batches
from wsui.content.embeddings import BACKBONES
from wsui.data.dataset import Dataset
from wsui.data.images import load_images
from wsui.errors import InputError


def pretrained(backbone: str, side: int) -> Any:
    """The network without its classifier, downloaded on first use."""
    import timm

    weights = BACKBONES[backbone].weights
    size: dict[str, Any] = {"img_size": side} if backbone == "dinov2" else {}
    try:
        return timm.create_model(weights, pretrained=True, num_classes=0, **size)
    except Exception as error:  # The hub's client raises many kinds of error, and not all are an OSError.
        raise InputError(
            f"The pretrained weights timm/{weights} could not be fetched from huggingface.co "
            f"({type(error).__name__}). Connect to the internet once, or train without a backbone."
        ) from error


class Extractor:
    """A backbone on a device, which reads images at ``side`` pixels."""

    def __init__(self, backbone: str, side: int, device: str) -> None:
        self.side, self.device = side, open_device(device)
        self.dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        with torch.random.fork_rng(devices=[]):
            network = pretrained(backbone, side).eval()
        self.network = network.to(self.device, self.dtype).to(memory_format=torch.channels_last)
        self.mean, self.spread = (
            255 * torch.tensor(network.pretrained_cfg[name], device=self.device).view(3, 1, 1)
            for name in ("mean", "std")
        )

    @torch.inference_mode()
    def __call__(self, data: Dataset, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features of some items, and the rows whose image was unreadable."""
        # Small arrays are enlarged on the device.
        side = self.side if data.images is None else min(self.side, *data.images.shape[1:3])
        pixels, unreadable = load_images(data, side, items)
        images = torch.tensor(pixels).view(len(items), side, side, -1).permute(0, 3, 1, 2)

        def in_batches(size: int) -> Tensor:
            return torch.cat([self._features(part.to(self.device)) for part in images.split(size)])

        features = with_smaller_batches(in_batches, 32 if self.device.type == "cpu" else 256)
        return features.float().cpu().numpy(), unreadable

    def _features(self, images: Tensor) -> Tensor:
        # Past four times, the kinks of bilinear enlargement show, and cost DINOv2 two points on CIFAR-10.
        mode = "bicubic" if self.side > 4 * images.shape[2] else "bilinear"
        enlarged = functional.interpolate(images.float(), (self.side, self.side), mode=mode).clamp(0, 255)
        scaled = (enlarged - self.mean) / self.spread
        maps = self.network.forward_features(scaled.to(self.dtype, memory_format=torch.channels_last))
        # A transformer gives its class token, then a token per patch.
        return torch.cat([maps[:, 0], maps[:, 1:].mean(1)], 1) if maps.ndim == 3 else maps.mean((2, 3))
