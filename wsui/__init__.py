"""Learning with few labels: inspect noisy sources, combine them, and certify the result.

``__init__.pyi`` lists the public names. Each loads its module on first use, so ``import wsui`` is instant.
"""

from types import FunctionType

import lazy_loader

__version__ = "0.2.0"
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    found = _load(name)
    if isinstance(found, FunctionType):
        from wsui.io.conversion import taking_tables

        globals()[name] = found = taking_tables(found, __name__)
    return found
