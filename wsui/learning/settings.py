"""The settings of training, listed once. ``wsui.train``, jobs, commands, forms and sweeps derive theirs from it."""
# ruff: noqa: RUF009

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from wsui.content import DEVICES
from wsui.content.embeddings import BACKBONES
from wsui.errors import InputError, unknown
from wsui.learning.options import MODELS
from wsui.methods.table import DEFAULT_METHOD, LABEL_MODELS, Setting

F = TypeVar("F", bound=Callable[..., Any])


def _setting(title: str, help: str, kind: Any, default: Any = None, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting("", title, help, kind, default, **more)})


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The keywords of ``wsui.train``. One that is left as None is chosen for the data. Bad values are refused."""

    # fmt: off
    model: str | None = _setting(
        "Model", "The network that is trained.", "choice", choices=tuple(MODELS))
    backbone: str | None = _setting(
        "Backbone", "For images: a frozen, pretrained network, on whose features the model is trained. Its weights "
        "are downloaded once.", "choice", choices=tuple(BACKBONES))
    device: str = _setting(
        "Device", "auto takes CUDA, then Apple's MPS, then the CPU.", "choice", "auto", choices=DEVICES)
    seed: int = _setting(
        "Seed", "On a CPU, the same seed and threads give the same model.", "count", 0, least=0, words="seed {}")
    epochs: int | None = _setting(
        "Epochs", "Passes over the items. auto trains several candidates, so it makes more in all.", "count",
        words="{} epochs")
    batch_size: int | None = _setting(
        "Batch size", "The items in one step.", "count", least=2, words="batches of {}")
    learning_rate: float | None = _setting(
        "Learning rate", "AdamW's highest rate, between a short rise and a cosine fall.", "number", words="rate {:g}")
    mirror: bool = _setting(
        "Mirror the images", "Also train on images flipped left to right. Good for photographs, and bad for digits "
        "or letters.", "switch", False, words="mirrored", about="pixels")
    label_model: Any = _setting(
        "Label model", "Combines the votes into the probabilities that are fitted.", "choice", DEFAULT_METHOD,
        choices=tuple(LABEL_MODELS), takes_array=True, words="label model {}", about="votes")
    prior: float | None = _setting(
        "Share of positives", "Where only one class is labeled: its share of all the items, between 0 and 1. "
        "Without it, the share is estimated.", "number", words="prior {:g}", about="positives")
    transition: Any = _setting(
        "Transition matrix", "For each class, the probability of each complementary or noisy label.", "array")
    # fmt: on

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            if (value := getattr(self, name)) is not setting.default:
                _check(setting, value)
        if self.prior is not None and self.prior >= 1:
            raise InputError(f"prior is a share of the items, so it must be below 1, not {self.prior:g}.")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """The settings that a user gave by name. An unknown name is refused."""
        for name in keywords:
            if name not in SETTINGS:
                raise unknown("setting of training", name, SETTINGS)
        return cls(**keywords)

    def keywords(self) -> dict[str, Any]:
        """These settings as keywords of ``wsui.train``."""
        return {name: getattr(self, name) for name in SETTINGS}


SETTINGS: dict[str, Setting] = {
    one.name: replace(one.metadata["setting"], name=one.name) for one in fields(TrainingSettings)
}


def _check(setting: Setting, value: Any) -> None:
    if setting.kind == "choice" and (isinstance(value, str) or not setting.takes_array):
        if value not in setting.choices:
            raise unknown(setting.title.lower(), value, setting.choices)
    elif setting.kind == "count" and not (isinstance(value, Integral) and int(value) >= setting.least):
        raise InputError(f"{setting.name} must be a whole number, at least {setting.least}, not {value!r}.")
    elif setting.kind == "number" and not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{setting.name} must be a positive number, not {value!r}.")


def takes_settings(function: F) -> F:
    """Spell out a function's ``**settings`` in its signature, and in its docstring in place of that line."""
    signature = inspect.signature(function)
    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(name, keyword, default=setting.default) for name, setting in SETTINGS.items()]
    vars(function)["__signature__"] = signature.replace(parameters=[*list(signature.parameters.values())[:-1], *added])
    entries = (
        f"{name} : {', '.join([*map(repr, one.choices), f'default={one.default!r}'])}\n    {one.help}"
        for name, one in SETTINGS.items()
    )
    function.__doc__ = (inspect.getdoc(function) or "").replace("**settings", "\n".join(entries))
    return function
