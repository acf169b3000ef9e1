"""Copies a .mat file's arrays into a folder: ``python -m wsui.io.formats.matlab FILE FOLDER`` prints their names.

It runs as a process of its own because a damaged file can crash scipy's parser, which would end the dashboard too.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.io import loadmat, whosmat

from wsui.data.limits import check_limit


def convert(path: Path, folder: Path) -> list[str]:
    """Save the arrays as 0.npz, 1.npz... and give their names. A struct's fields are arrays of their own."""
    check_limit("cells in a table", sum(math.prod(shape) for _, shape, kind in whosmat(path) if kind != "sparse"))
    arrays: dict[str, Any] = {}
    for name, value in loadmat(path).items():
        if not name.startswith("__"):
            fields = value.dtype.names if value.size == 1 else None
            arrays |= {f"{name}_{field}": value[field].item() for field in fields} if fields else {name: value}
    for number, value in enumerate(arrays.values()):
        if sp.issparse(value):
            sp.save_npz(folder / str(number), value, compressed=False)
        else:
            np.savez(folder / str(number), _plain(value), allow_pickle=False)
    return list(arrays)


def _plain(value: np.ndarray) -> np.ndarray:
    """Cells become text, without the spaces that MATLAB pads it with."""
    if value.dtype.hasobject:
        value = np.array([str(np.ravel(cell)[0]) if np.size(cell) else "" for cell in value.flat]).reshape(value.shape)
    return np.char.rstrip(value) if value.dtype.kind == "U" else value


if __name__ == "__main__":
    print(json.dumps(convert(Path(sys.argv[1]), Path(sys.argv[2]))))
