"""Every figure of the dashboard as a plain function that returns a Plotly figure, for notebooks and scripts.

``dir(wsui.plots)`` lists them. They load on first use.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

_MODULES = ("budgets", "sources", "subsets", "labels", "training", "annotate", "export")


def _public() -> Iterator[tuple[str, Callable[..., Any]]]:
    for home in _MODULES:
        module = import_module(f"{__name__}.{home}")
        yield from ((name, getattr(module, name)) for name in module.__all__)


def __getattr__(name: str) -> Any:
    if name.startswith("_") or find_spec(f"{__name__}.{name}"):
        raise AttributeError(name)  # The import system asks before it loads a submodule.
    for public, function in _public():
        if public == name:
            return function
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for name, _ in _public()]
