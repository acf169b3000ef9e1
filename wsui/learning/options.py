"""What can be trained, and on which datasets. Loads no torch, so pages and commands may ask freely."""

import math
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from pathlib import Path

from wsui.data.dataset import Dataset
from wsui.errors import InputError, unknown
from wsui.methods.table import method_named


@dataclass(frozen=True)
class Method:
    """The labels that a training method needs, and what it does in a line."""

    supervision: str
    summary: str


@dataclass(frozen=True)
class Backbone:
    """A pretrained network by its timm name. ``work`` is its billions of multiplications per 224 px image."""

    weights: str
    summary: str
    sides: tuple[int, ...]
    work: float


METHODS = {
    "auto": Method("any", "Uses every label at hand, tries self-training, and keeps what held-out weak labels favour."),
    "end-model": Method("votes", "Fits a label model's probabilities."),
    "amcl": Method("votes", "Lowers the worst-case risk over all labelings that fit the sources' risks on the gold."),
    "llp": Method("bags", "Matches each bag's mean prediction to its proportions."),
    "llp-vat": Method("bags", "Matches the proportions, and resists small adversarial changes of the input."),
    "llp-ot": Method("bags", "Assigns labels within each bag to match its proportions, then fits them."),
    "ure": Method("complementary", "The unbiased risk estimator, which can go negative and overfit."),
    "ure-nn": Method("complementary", "The unbiased estimator, with each class's risk clipped at zero."),
    "ure-ga": Method("complementary", "The unbiased estimator, climbing back where a class's risk is negative."),
    "scl-nl": Method("complementary", "Maximises the likelihood of the classes that are not ruled out."),
    "scl-exp": Method("complementary", "Minimises the exponential of the ruled-out classes' probability."),
    "forward": Method("complementary", "Models how the labels arise, for biased or noisy complementary labels."),
    "supervised": Method("gold", "The baseline: the gold alone."),
}
MODELS = {
    "linear": "Logistic regression.",
    "mlp": "One hidden layer of 500 units.",
    "cnn": "A small convolutional network.",
    "resnet": "ResNet-32.",
    "wide-resnet": "Wide ResNet 28-2.",
    "densenet": "DenseNet-BC-40, with growth rate 24.",
}
LARGE_BAG = 48
FLAT_MODELS = ("linear", "mlp")
BACKBONES = {
    "resnet18": Backbone("resnet18.a1_in1k", "ResNet-18, pretrained on ImageNet.", (224, 160, 128, 96), 1.8),
    "dinov2": Backbone(
        "vit_small_patch14_dinov2.lvd142m", "DINOv2-small, pretrained without labels.", (224, 168, 126, 98), 6.1
    ),
}
DEVICES = ("auto", "cuda", "mps", "cpu")
NEEDS = {
    "any": "votes, bag proportions, complementary labels or gold",
    "votes": "the votes of sources",
    "bags": "bag proportions",
    "complementary": "complementary labels",
    "gold": "gold labels",
}


def input_kind(data: Dataset, model: str | None = None, backbone: str | None = None) -> str | None:
    """What a network reads: "images", "features" or "texts"; None where the items have no content."""
    needs_images = backbone is not None or model not in (None, *FLAT_MODELS)
    if data.has_images and (needs_images or data.features is None):
        return "images"
    if data.features is not None:
        return "features"
    return None if data.texts is None else "texts"


def supervision(data: Dataset) -> tuple[str, ...]:
    """The kinds of label that a fit may use."""
    present = {
        "votes": data.votes.matrix.nnz > 0,
        "bags": data.bags is not None and (data.bags >= 0).any(),
        "complementary": data.complementary is not None and data.complementary.any(),
        "gold": len(data.for_fit().gold_items) > 0,
    }
    return tuple(kind for kind, there in present.items() if there)


def _missing(method: str, kinds: tuple[str, ...]) -> str | None:
    needed = [METHODS[method].supervision, *(["gold"] if method == "amcl" else [])]
    return next((kind for kind in needed if kind not in kinds and not (kind == "any" and kinds)), None)


def methods_for(data: Dataset) -> list[str]:
    """The methods that apply, the default first.

    >>> methods_for(Dataset.from_arrays(None, features=[1, 2], bags=[0, 0], proportions=[[0.5, 0.5]]))
    ['auto', 'llp', 'llp-vat', 'llp-ot']
    """
    kinds = supervision(data) if input_kind(data) else ()
    return [name for name in METHODS if not _missing(name, kinds)]


def _has_large_bags(data: Dataset) -> bool:
    """Large bags say so little in each step that a convolutional network needs many more epochs to get started."""
    if data.bags is None or data.proportions is None:
        return False
    return bool((data.bags >= 0).sum() >= LARGE_BAG * len(data.proportions))


def models_for(data: Dataset, backbone: str | None = None) -> list[str]:
    """The models that apply, the default first."""
    kind = input_kind(data, backbone=backbone)
    convolves = kind == "images" and backbone is None and not _has_large_bags(data)
    default = "linear" if kind == "texts" else "cnn" if convolves else "mlp"
    names = MODELS if data.has_images and backbone is None else FLAT_MODELS
    return [default, *(name for name in names if name != default)]


def backbones_for(data: Dataset) -> list[str]:
    """The frozen backbones that apply."""
    return list(BACKBONES) if data.has_images else []


def check_backbone(data: Dataset, backbone: str) -> None:
    """Refuse an unknown backbone, or items that it cannot read."""
    if backbone not in BACKBONES:
        raise unknown("backbone", backbone, BACKBONES)
    if not data.has_images:
        raise InputError(f"The backbone {backbone} reads images, and these items have none. Train without it.")


def check(
    data: Dataset,
    method: str = "auto",
    *,
    model: str | None = None,
    backbone: str | None = None,
    device: str = "auto",
    seed: int = 0,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    label_model: object = "auto",
) -> None:
    """Refuse a run that cannot be trained, before any work is done."""
    if not isinstance(data, Dataset):
        raise InputError("train takes a Dataset. Make one with wsui.load or wsui.Dataset.from_arrays.")
    for kind, name, known in (("method", method, METHODS), ("model", model, MODELS), ("device", device, DEVICES)):
        if name not in known and (kind, name) != ("model", None):
            raise unknown(kind, name, known)
    if isinstance(label_model, str):
        method_named(label_model)
    if input_kind(data) is None:
        raise InputError("A network needs images, features or text to learn from, and these items have none.")
    if missing := _missing(method, supervision(data)):
        advice = f"Use {', '.join(others)} instead." if (others := methods_for(data)) else "Add some first."
        raise InputError(f"{method} needs {NEEDS[missing]}, and the dataset has none. {advice}")
    if backbone is not None:
        check_backbone(data, backbone)
    if model is not None and model not in models_for(data, backbone):
        given = "a backbone gives features" if backbone else "these items have none"
        raise InputError(f"The model {model} reads images, and {given}. Use linear or mlp.")
    for name, count, least in (("seed", seed, 0), ("epochs", epochs, 1), ("batch_size", batch_size, 2)):
        if count is not None and not (isinstance(count, Integral) and count >= least):
            raise InputError(f"{name} must be a whole number, at least {least}, not {count!r}.")
    if learning_rate is not None and not (isinstance(learning_rate, Real) and 0 < learning_rate < math.inf):
        raise InputError(f"learning_rate must be a positive number, not {learning_rate!r}.")


@cache
def describe_device(device: str = "auto") -> str:
    """Where a run would train, in words. Asks another process, which takes a few seconds the first time."""
    command = [sys.executable, "-m", "wsui.learning.devices", device]
    answer = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], check=False)
    if answer.returncode:
        cause = answer.stderr.strip().rpartition("\n")[2]
        raise InputError(f"The device could not be opened. {cause}")
    return answer.stdout.strip()
