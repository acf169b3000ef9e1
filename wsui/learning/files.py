"""Checkpoints: tensors and a JSON record, in the file format of models."""

from pathlib import Path
from typing import Any

import torch

from wsui.methods.files import read_arrays, write_arrays


def write_tensors(path: str | Path, kind: str, tensors: dict[str, torch.Tensor], record: dict[str, Any]) -> None:
    """Replace ``path`` in one move, so that a kill leaves the old file or the new one."""
    write_arrays(path, kind, {name: part.numpy(force=True) for name, part in tensors.items()}, record)


def read_tensors(path: str | Path, kind: str) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    """What ``write_tensors`` wrote."""
    arrays, record, _ = read_arrays(path, kind)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}, record
