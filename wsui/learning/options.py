"""The models, and which suit a dataset. Loads no torch, so pages and commands may ask freely."""

from wsui.content.fitting import content_kinds
from wsui.data.dataset import Dataset

MODELS = {
    "linear": "Logistic regression.",
    "mlp": "One hidden layer of 500 units.",
    "cnn": "A small convolutional network.",
    "resnet": "ResNet-32.",
    "wide-resnet": "Wide ResNet 28-2.",
    "densenet": "DenseNet-BC-40, with growth rate 24.",
}
MODEL_TITLES = dict(zip(MODELS, ("Linear", "MLP", "CNN", "ResNet", "Wide ResNet", "DenseNet"), strict=True))
LARGE_BAG = 48
BAGS_PER_SIZE = 16
"""Bags are few where there are under this many for each item in one."""
FLAT_MODELS = ("linear", "mlp")


def input_kind(data: Dataset, model: str | None = None, backbone: str | None = None) -> str | None:
    """What a network reads: "images", "features" or "texts"; None where the items have no content."""
    needs_images = backbone is not None or model not in (None, *FLAT_MODELS)
    return "images" if needs_images and data.has_images else next(iter(content_kinds(data)), None)


def _has_large_bags(data: Dataset) -> bool:
    """Large or few bags say so little that a convolutional network needs many more epochs to get started."""
    if data.bags is None or data.proportions is None:
        return False
    size = (data.bags >= 0).sum() / len(data.proportions)
    return bool(size >= LARGE_BAG or len(data.proportions) < BAGS_PER_SIZE * size)


def models_for(data: Dataset, backbone: str | None = None) -> list[str]:
    """The models that apply, the default first."""
    kind = input_kind(data, backbone=backbone)
    convolves = kind == "images" and backbone is None and not _has_large_bags(data)
    default = "linear" if kind == "texts" else "cnn" if convolves else "mlp"
    names = MODELS if data.has_images and backbone is None else FLAT_MODELS
    return [default, *(name for name in names if name != default)]
