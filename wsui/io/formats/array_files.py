"""Named arrays from .npy, .npz and .mat files. Nothing is ever unpickled."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import scipy.sparse as sp

from wsui.data.limits import check_limit
from wsui.errors import InputError
from wsui.io.access import parsing, run_module
from wsui.io.archives import check_unpacked_size
from wsui.io.reading import Arrays, File, Report

SUFFIXES = (".npy", ".npz", ".mat")
PICKLE_SUFFIXES = (".pkl", ".pickle", ".p", ".pt", ".pth", ".joblib")
_NO_PICKLES = (
    "{!r} is or needs a pickle, which can run any code when opened, so wsui won't. Save it again as plain numbers, "
    "with numpy.save(path, numpy.asarray(votes, dtype=int)), or as a table, with DataFrame.to_csv(path)."
)


def refuse_pickle(file: File) -> None:
    if file.suffix in PICKLE_SUFFIXES or file.content(2) in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise InputError(_NO_PICKLES.format(file.name))


def read(file: File, report: Report) -> list[Arrays]:
    """The file's dense and sparse arrays by name. A file with one array lends it its own name."""
    if file.suffix != ".mat":
        return [Arrays(file.name, _loaded(file.path))]
    if file.content(10) == b"MATLAB 7.3":
        raise InputError(f"{file.name!r} is in MATLAB's format 7.3. Save it again with save(..., '-v7').")
    with parsing(file.name, "a MATLAB file"), TemporaryDirectory() as folder:
        names = json.loads(run_module("wsui.io.formats.matlab", file.path, folder))
        copies = {name: _loaded(Path(folder) / f"{number}.npz") for number, name in enumerate(names)}
    return [Arrays(file.name, {name: copy.popitem()[1] for name, copy in copies.items()})]


def _loaded(path: Path) -> dict[str, Any]:
    with parsing(path.name, "a numpy file"), path.open("rb") as file:
        try:
            if isinstance(found := np.load(file, allow_pickle=False), np.ndarray):
                arrays = {path.stem: found}
            else:
                check_unpacked_size(found.zip)
                arrays = dict(found)
        except ValueError as error:
            raise InputError(_NO_PICKLES.format(path.name)) if "pickle" in str(error) else error from None
        check_limit("cells in a table", max((array.size for array in arrays.values() if not array.itemsize), default=0))
        if not {"format", "shape", "data"} <= arrays.keys():
            return arrays
        check_limit("items", max(arrays["shape"]))
        if hasattr(matrix := sp.load_npz(path), "check_format"):
            matrix.check_format(full_check=True)
        return {path.stem: sp.coo_array(matrix)}
