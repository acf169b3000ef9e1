"""Learning with few labels: inspect noisy sources, combine them, and certify the result.

Each public name loads its module on first use, so ``import wsui`` is instant and needs no optional library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wsui.analysis.pairs import disagreement
    from wsui.analysis.sources import source_report
    from wsui.certificates.bound import bound
    from wsui.certificates.fitting import fit
    from wsui.data.dataset import Dataset
    from wsui.data.demos import demo
    from wsui.errors import InputError
    from wsui.experiments.sweep import sweep
    from wsui.io import load
    from wsui.learning.model import load_model
    from wsui.learning.training import train

__all__ = [
    "Dataset",
    "InputError",
    "bound",
    "demo",
    "disagreement",
    "fit",
    "load",
    "load_model",
    "source_report",
    "sweep",
    "train",
]

_HOMES = {
    "Dataset": "data.dataset",
    "InputError": "errors",
    "bound": "certificates.bound",
    "demo": "data.demos",
    "disagreement": "analysis.pairs",
    "fit": "certificates.fitting",
    "load": "io",
    "load_model": "learning.model",
    "source_report": "analysis.sources",
    "sweep": "experiments.sweep",
    "train": "learning.training",
}


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("wsui.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'wsui' has no attribute {name!r}")
    return getattr(import_module(f"wsui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "plots"]
