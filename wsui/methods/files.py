"""Models as files: arrays and a JSON record in one safetensors file. Nothing is pickled, and torch is not needed.

The record mirrors the model's fields. A part's class is the one that its field's annotation names or, where that allows
several, one of ``STORED_NAMES``. So opening a file builds nothing but parts of a model, and classes may move.
"""

import hashlib
import json
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args, get_type_hints

import numpy as np
import pandas as pd
import scipy.sparse as sp
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wsui.errors import InputError
from wsui.methods.stored_names import STORED_NAMES

Arrays = dict[str, np.ndarray]

FORMAT = 2
"""Format 1 had the record in the header, whose size is limited, and no checksum."""
_NAME_OF = {home: name for name, home in STORED_NAMES.items()}
_CONTAINERS: dict[str, type] = {"tuple": tuple, "list": list, "frozenset": frozenset}


def write_arrays(path: str | Path, kind: str, arrays: Arrays, record: Any) -> None:
    """Replace ``path`` in one move, so that a kill leaves the old file or the new one."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    arrays[".record"] = np.frombuffer(json.dumps(record).encode(), np.uint8)
    # The empty record lets release 1 get as far as saying that the file is newer.
    header = {"kind": kind, "format": FORMAT, "record": None, "checksum": _checksum(arrays)}
    try:
        partial.write_bytes(save(arrays, {"wsui": json.dumps(header)}))
        partial.replace(path)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise InputError(f"The {kind} cannot be written to {path}: {error.strerror}.") from error


def read_arrays(path: str | Path, kind: str) -> tuple[Arrays, Any, int]:
    """What ``write_arrays`` wrote, and the file's format."""
    if not Path(path).is_file():
        raise InputError(f"There is no {kind} file at {path}.")
    try:
        with safe_open(path, "np") as file:
            header = json.loads(file.metadata()["wsui"])
            if header["format"] > FORMAT:
                raise InputError(f"{path} was written by a newer wsui. Upgrade to open it.")
            if header["kind"] != kind:
                raise InputError(f"{path} holds a {header['kind']}, not a {kind}.")
            arrays = {name: np.array(file.get_tensor(name)) for name in list(file.keys())}
        if header["format"] == 1:
            return arrays, header["record"], 1
        if header["checksum"] != _checksum(arrays):
            raise InputError(f"{path} is damaged: it has changed since wsui wrote it.")
        return arrays, json.loads(arrays.pop(".record").tobytes()), FORMAT
    except InputError:
        raise
    except (OSError, SafetensorError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a {kind} that wsui wrote, or it is damaged.") from error


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.reshape(-1).data)
    return digest.hexdigest()


def to_record(value: Any, arrays: Arrays, annotation: Any = None) -> Any:
    """``value`` as JSON, with its arrays moved to ``arrays``. All but a plain value becomes ``{tag: contents}``.

    >>> to_record({"sizes": (1, np.ones(2))}, arrays := {}), list(arrays)
    ({'dict': {'sizes': {'tuple': [1, {'array': '0'}]}}}, ['0'])
    """
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays[name := str(len(arrays))] = value
        return {"array": name}
    if isinstance(value, sp.csr_array):
        return {"sparse": to_record((value.data, value.indices, value.indptr, value.shape), arrays)}
    if isinstance(value, pd.DataFrame):
        columns = {name: (column.tolist(), str(column.dtype)) for name, column in value.items()}
        return {"table": to_record((value.index.tolist(), columns), arrays)}
    if type(value) in _CONTAINERS.values():
        return {type(value).__name__: [to_record(part, arrays, annotation) for part in value]}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: to_record(part, arrays, annotation) for key, part in value.items()}}
    if not is_dataclass(value):
        raise TypeError(f"A model file cannot hold a {type(value).__name__}.")
    home = f"{type(value).__module__}:{type(value).__qualname__}"
    tag = _NAME_OF.get(home, "part" if _dataclasses_in(annotation) == {type(value)} else None)
    if tag is None:
        raise InputError(f"A model file holds only wsui's own classes, and {home} is none of them.")
    hints, saved = get_type_hints(type(value)), (one.name for one in fields(value) if one.metadata.get("saved", True))
    return {tag: {name: to_record(getattr(value, name), arrays, hints[name]) for name in saved}}


def from_record(record: Any, arrays: Arrays, annotation: Any) -> Any:
    """The inverse of ``to_record``, for a value of the type ``annotation``. A malformed record raises."""
    if not isinstance(record, dict):
        return record
    ((tag, contents),) = record.items()
    if tag == "array":
        return arrays[contents]
    if tag == "sparse":
        *parts, shape = from_record(contents, arrays, None)
        matrix = sp.csr_array(tuple(parts), shape=shape)
        matrix.check_format()
        return matrix
    if tag == "table":
        index, columns = from_record(contents, arrays, None)
        return pd.DataFrame({name: pd.Series(cells, index, dtype) for name, (cells, dtype) in columns.items()})
    if tag in _CONTAINERS:
        return _CONTAINERS[tag](from_record(part, arrays, annotation) for part in contents)
    if tag == "dict":
        return {key: from_record(part, arrays, annotation) for key, part in contents.items()}
    allowed = _dataclasses_in(annotation)
    (found,) = allowed if tag == "part" else [resolve_name(STORED_NAMES[tag])]
    if not issubclass(found, tuple(allowed)):
        raise TypeError(f"{tag} does not belong here.")
    hints = get_type_hints(found)
    return found(**{name: from_record(part, arrays, hints[name]) for name, part in contents.items()})


def _dataclasses_in(annotation: Any) -> set[type]:
    if isinstance(annotation, type) and is_dataclass(annotation):
        return {annotation}
    return {found for part in get_args(annotation) for found in _dataclasses_in(part)}
