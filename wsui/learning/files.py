"""Tensors and a JSON record in one safetensors file, for models and checkpoints alike. Nothing is pickled."""

import json
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from wsui.errors import InputError

FORMAT = 1


def write_tensors(path: str | Path, kind: str, tensors: dict[str, Tensor], record: dict[str, Any]) -> None:
    """Replace ``path`` in one move, so that a kill leaves the old file or the new one."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    header = {"wsui": json.dumps({"kind": kind, "format": FORMAT, "record": record})}
    try:
        partial.write_bytes(save({name: part.detach().cpu().contiguous() for name, part in tensors.items()}, header))
        partial.replace(path)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise InputError(f"The {kind} cannot be written to {path}: {error.strerror}.") from error


def read_tensors(path: str | Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """What ``write_tensors`` wrote."""
    if not Path(path).is_file():
        raise InputError(f"There is no {kind} file at {path}.")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["wsui"])
            tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
        found, newer, record = header["kind"], header["format"] > FORMAT, header["record"]
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a {kind} that wsui wrote, or it is damaged.") from error
    if found != kind:
        raise InputError(f"{path} holds a {found}, not a {kind}.")
    if newer:
        raise InputError(f"{path} was written by a newer wsui. Upgrade to open it.")
    return tensors, record
