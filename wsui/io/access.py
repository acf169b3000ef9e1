"""The gate through which every file is reached: it must exist, be allowed and be of an allowed size."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wsui.data.limits import check_limit
from wsui.errors import InputError

Folders = Sequence[Path] | None
"""The folders outside which nothing may be read, or None for no such rule."""


def is_allowed(path: str | Path, within: Folders) -> bool:
    """Whether ``path`` lies in one of the folders once every link is followed."""
    if "\0" in str(path):
        return False
    if within is None:
        return True
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(os.path.realpath(folder)) for folder in within)


def checked(path: str | Path, within: Folders) -> Path:
    """``path`` as a file or folder that may be read. The refusal of one that may not doesn't say whether it exists."""
    if not is_allowed(path, within):
        raise InputError(f"{Path(path).name!r} is outside the folder that this server shares. Upload it instead.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 (resolve() would rename a link to its target)
    with parsing(path.name, "a file"):
        if not path.is_dir() and not path.is_file():
            raise InputError(f"There is no file or folder at {str(path)!r}. Check the path.")
        check_limit("bytes in a file", path.stat().st_size, f"Split {path.name!r}.")
        if path.is_file() and not path.stat().st_size:
            raise InputError(f"{path.name!r} is empty. Export it again.")
    return path


def files_under(folder: Path, within: Folders) -> list[Path]:
    """Every allowed file below a folder, sorted, without hidden files and what editors and macOS leave behind."""
    found: list[Path] = []
    seen, waiting = set(), [folder]
    while waiting:
        here = waiting.pop()
        if (real := os.path.realpath(here)) in seen:
            continue
        seen.add(real)
        with parsing(here.name, "a folder"), os.scandir(here) as entries:
            for entry in entries:
                if entry.name.startswith((".", "~$", "__MACOSX")):
                    continue
                if entry.is_symlink() and not is_allowed(entry.path, within):
                    continue
                if entry.is_dir() or entry.is_file():
                    (waiting if entry.is_dir() else found).append(here / entry.name)
        check_limit("files in a folder", len(found), "Name the folder that holds just this dataset.")
    return sorted(found, key=str)


@contextmanager
def parsing(file: str, kind: str) -> Iterator[None]:
    """Refuse a file on which a library fails. Parsers raise nearly every kind of error on damaged input."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"{file!r} can't be read as {kind}: {cause}.") from error
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{file!r} can't be read as {kind} ({cause}). If it is damaged, export it again.") from error


def run_module(module: str, *arguments: str | Path) -> str:
    """What a module prints, run as a process of its own. If it fails, ``ChildProcessError`` has its last line."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    child = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=Path(__file__).parents[2])
    if child.returncode:
        complaint = child.stderr.strip().splitlines()[-1:] if child.returncode > 0 else []
        raise ChildProcessError(complaint[0].split(": ", 1)[-1][:200] if complaint else "its reader crashed")
    return child.stdout
