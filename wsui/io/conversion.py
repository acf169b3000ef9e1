"""Lets every public function that takes a Dataset take a DataFrame or a matrix of votes in its place."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.io import read_with_warnings
from wsui.io.options import Options


def as_dataset(given: Any, beside: Dataset | None = None) -> Any:
    """A DataFrame as ``wsui.load`` reads it, and a matrix as ``from_arrays`` does. Anything else stays as it is.

    With ``beside``, they are further sources of that dataset.
    """
    classes = None if beside is None else beside.classes
    if isinstance(given, pd.DataFrame):
        return read_with_warnings(given, Options(classes=classes, adds_sources=beside is not None))
    are_rows = isinstance(given, list | tuple) and len(given) and isinstance(given[0], list | tuple | np.ndarray)
    if are_rows or sp.issparse(given) or isinstance(given, np.ndarray):
        return Dataset.from_arrays(given, classes=classes)
    return given


def taking_tables(function: Callable[..., Any], module: str) -> Callable[..., Any]:
    """The function as ``module`` offers it: with ``as_dataset`` on each argument that is annotated as a Dataset."""
    signature = inspect.signature(function)
    names = [name for name, one in signature.parameters.items() if _allows_dataset(one.annotation)]
    if not names:
        return function

    @wraps(function)
    def converting(*args: Any, **keywords: Any) -> Any:
        tables = {name: keywords.pop(name) for name in names if name in keywords}
        bound, first = signature.bind_partial(*args, **tables), None  # The function judges the other keywords.
        for name in filter(bound.arguments.__contains__, names):
            bound.arguments[name] = as_dataset(bound.arguments[name], first)
            if first is None and isinstance(bound.arguments[name], Dataset):
                first = bound.arguments[name]
        return function(*bound.args, **bound.kwargs, **keywords)

    converting.__module__ = module  # Where pickle looks for it.
    return converting


def _allows_dataset(annotation: Any) -> bool:
    kinds = inspect.formatannotation(annotation).strip("'").split(" | ")
    return any(kind.rpartition(".")[2] == "Dataset" for kind in kinds)
