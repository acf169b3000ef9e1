"""Every figure of the dashboard as a plain function that returns a Plotly figure, for notebooks and scripts.

``dir(wsui.plots)`` lists them. They are each module's ``__all__``, and load on first use.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from typing import Any


def _public() -> Iterator[tuple[str, Callable[..., Any]]]:
    for home in iter_modules(__path__):
        module = import_module(f"{__name__}.{home.name}")
        yield from ((name, getattr(module, name)) for name in getattr(module, "__all__", ()))


def __getattr__(name: str) -> Any:
    if name.startswith("_") or find_spec(f"{__name__}.{name}"):
        raise AttributeError(name)  # The import system asks before it loads a submodule.
    for public, function in _public():
        if public == name:
            return function
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for name, _ in _public()]
