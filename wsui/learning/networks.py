"""The models. Each maps a batch of inputs to logits."""

import math

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

HIDDEN_UNITS = 500


def build_network(model: str, shape: tuple[int, ...], n_classes: int) -> nn.Sequential:
    """A fresh network for inputs of ``shape``: features, or channels x height x width."""
    if model == "linear":
        body, width = [], math.prod(shape)
    elif model == "mlp":
        body, width = [nn.Flatten(), nn.Linear(math.prod(shape), HIDDEN_UNITS), nn.ReLU()], HIDDEN_UNITS
    elif model == "cnn":
        body, width = _small_cnn(*shape)
    else:
        blocks = {"resnet": (5, 1), "wide-resnet": (4, 2)}
        body, width = _residual(shape[0], *blocks[model]) if model in blocks else _dense(shape[0], 6, 24)
        body += [*_activation(width), nn.AdaptiveAvgPool2d(1)]
    head = nn.Linear(width, n_classes)
    nn.init.zeros_(head.bias)
    if model == "linear":
        nn.init.zeros_(head.weight)
    return nn.Sequential(*body, nn.Flatten(), head)


def start_at_shares(network: nn.Sequential, shares: ArrayLike) -> None:
    """Make a fresh network predict about these shares of the classes."""
    logits = torch.as_tensor(shares).log()
    network.get_parameter(f"{len(network) - 1}.bias").data.copy_(logits - logits.mean())


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)


def _activation(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]


def _small_cnn(channels: int, height: int, width: int) -> tuple[list[nn.Module], int]:
    """Halves the image until it is at most 4 x 4, doubling the channels from 16 (32 in colour) up to 128."""
    layers: list[nn.Module] = []
    outputs = 16 if channels == 1 else 32
    while not layers or max(height, width) > 4:
        layers += [_convolution(channels, outputs), nn.MaxPool2d(2, ceil_mode=True), *_activation(outputs)]
        channels, outputs, height, width = outputs, min(2 * outputs, 128), -(-height // 2), -(-width // 2)
    return [*layers, nn.Flatten(), nn.Linear(channels * height * width, 128), nn.ReLU()], 128


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        first = [*_activation(inputs), _convolution(inputs, outputs, stride=stride)]
        self.branch = nn.Sequential(*first, *_activation(outputs), _convolution(outputs, outputs))
        self.shortcut = nn.Identity() if inputs == outputs else _convolution(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return self.shortcut(x) + self.branch(x)


def _residual(channels: int, blocks: int, widening: int) -> tuple[list[nn.Module], int]:
    layers, width = [_convolution(channels, 16)], 16
    for group in range(3):
        for block in range(blocks):
            outputs = 16 * widening * 2**group
            layers.append(_Residual(width, outputs, stride=2 if group and not block else 1))
            width = outputs
    return layers, width


class _Growing(nn.Module):
    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__()
        narrowing = [*_activation(inputs), _convolution(inputs, 4 * growth, 1)]
        self.branch = nn.Sequential(*narrowing, *_activation(4 * growth), _convolution(4 * growth, growth))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, self.branch(x)], 1)


def _dense(channels: int, blocks: int, growth: int) -> tuple[list[nn.Module], int]:
    layers, width = [_convolution(channels, 2 * growth)], 2 * growth
    for group in range(3):
        if group:
            layers += [*_activation(width), _convolution(width, width // 2, 1), nn.AvgPool2d(2, ceil_mode=True)]
            width //= 2
        layers += [_Growing(width + block * growth, growth) for block in range(blocks)]
        width += blocks * growth
    return layers, width
