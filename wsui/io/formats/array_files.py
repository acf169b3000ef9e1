"""Named arrays from .npy, .npz and .mat files. Nothing is ever unpickled."""

import json
import zipfile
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


def read(file: File, report: Report) -> list[Arrays] | None:
    if file.suffix in PICKLE_SUFFIXES or file.content(2) in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise _pickled(file.name)
    return [Arrays(file.name, read_arrays(file.path))] if file.suffix in SUFFIXES else None


def _pickled(file: str) -> InputError:
    return InputError(
        f"{file!r} is or needs a pickle, which can run any code when opened, so wsui won't. Save it again as plain "
        "numbers, with numpy.save(path, numpy.asarray(votes, dtype=int)), or as a table, with DataFrame.to_csv(path)."
    )


def read_arrays(path: Path) -> dict[str, Any]:
    """The file's dense and sparse arrays by name. A file with one array lends it its own name."""
    if path.suffix.lower() == ".mat":
        return _matlab(path)
    with parsing(path.name, "a numpy file"), path.open("rb") as file:
        start = file.read(2)
        file.seek(0)
        if start[:1] == b"\x80":
            raise _pickled(path.name)
        if start != b"PK":
            return {path.stem: _array(file, path.stat().st_size, path.name)}
        with zipfile.ZipFile(file) as archive:
            check_unpacked_size(archive)
            arrays = {
                entry.filename.removesuffix(".npy"): _array(archive.open(entry), entry.file_size, path.name)
                for entry in archive.infolist()
            }
        if {"format", "shape", "data"} <= arrays.keys():
            file.seek(0)
            return {path.stem: _checked_sparse(sp.load_npz(file))}
    return arrays


def _array(file: Any, size: int, name: str) -> np.ndarray:
    version = np.lib.format.read_magic(file)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, _, kind = read_header(file)
    if kind.hasobject:
        raise _pickled(name)
    if np.prod(shape, dtype=float) * max(kind.itemsize, 1) > size:
        raise InputError(f"{name!r} is shorter than its array of shape {shape}, so it was cut short. Save it again.")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def _checked_sparse(matrix: Any) -> sp.coo_array:
    check_limit("items", max(matrix.shape))
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return sp.coo_array(matrix)


def _matlab(path: Path) -> dict[str, Any]:
    with parsing(path.name, "a MATLAB file"), path.open("rb") as file, TemporaryDirectory() as folder:
        if file.read(10) == b"MATLAB 7.3":
            raise InputError(f"{path.name!r} is in MATLAB's format 7.3. Save it again with save(..., '-v7').")
        names = json.loads(run_module("wsui.io.formats.matlab", path, folder))
        copies = (read_arrays(Path(folder) / f"{number}.npz") for number in range(len(names)))
        return {name: copy.popitem()[1] for name, copy in zip(names, copies, strict=True)}
