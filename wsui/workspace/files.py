"""Writes that happen whole or not at all, and reads that name what is damaged."""

import errno
import json
import os
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from wsui.errors import InputError

FORMAT = 2
"""The version of the stored forms. Raise it with any change that an older release would misread."""

UNFINISHED = ".partial"
"""The suffix of a file that is still being written. Readers never look at one."""

T = TypeVar("T")

_PAUSES = [0.001 * 1.5**attempt for attempt in range(18)]
_BAD_VALUES = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, MemoryError)
_BAD_BYTES = (OSError, EOFError, BadZipFile, SyntaxError, TokenError, zlib.error)


class StorageError(InputError):
    """Something stored can't be read or written."""


def check_format(version: int, what: str) -> None:
    """Refuse what a later release wrote."""
    if version > FORMAT:
        raise StorageError(
            f"{what} has format {version}, and this wsui reads up to format {FORMAT}. Upgrade wsui to open it. "
            "Nothing was changed."
        )


def now() -> str:
    """The time, as stored."""
    return datetime.now(UTC).isoformat()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal of a write into advice."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "The disk is full. Free some space and try again" if full else error.strerror or str(error)
        raise StorageError(f"Could not write {path}. {advice}. What was stored before is intact.") from error


@contextmanager
def reading(what: object) -> Iterator[None]:
    """Turn whatever a damaged file causes into a ``StorageError`` that names it."""
    try:
        yield
    except StorageError:
        raise
    except (*_BAD_VALUES, *_BAD_BYTES) as error:
        raise StorageError(f"{what} is damaged ({type(error).__name__}: {str(error)[:200]}).") from error


@contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """A binary file that replaces ``path`` only once all of it is on the disk."""
    partial = path.with_name(f".{secrets.token_hex(8)}{UNFINISHED}")
    with writing(path):
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: partial.replace(path))
        finally:
            partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def patiently(action: Callable[[], T]) -> T:
    """Try for a few seconds: Windows refuses to replace or open a file while another process is using it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut, on the systems that can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file, whose folder must exist."""
    with atomic_file(path) as file:
        file.write(content)


def write_json(path: Path, value: object) -> None:
    """Replace a JSON file. NumPy's numbers and arrays are written as plain ones."""
    write_atomically(path, json.dumps(value, default=_plain).encode())


def read_json(path: Path) -> dict[str, Any]:
    """A stored JSON object."""
    with reading(path):
        value = json.loads(patiently(path.read_bytes))
        if not isinstance(value, dict):
            raise TypeError("not a JSON object")
        return value


def link_or_copy(source: Path, target: Path) -> None:
    """Give a file a second name, which takes no space, or copy it where the disk does not allow that."""
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        shutil.copyfile(source, target)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} can't be stored as JSON")
