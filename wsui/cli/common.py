"""Options and output that the commands share."""

import argparse
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from wsui.errors import InputError
from wsui.progress import Progress

INPUT_ARGUMENTS = ("model", "file", "files", "gold", "votes", "features", "bags", "proportions", "images")
"""The arguments that name a file or a folder to read, or a list of them."""


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_confidence_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--confidence", type=float, default=0.95, help="of intervals and certificates (default 0.95)")


def add_overwrite_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace outputs that exist; never an input")


def check_outputs(
    args: argparse.Namespace, *outputs: Path | None, resumed: Path | None = None, folder: Path | None = None
) -> None:
    """Refuse, before any work, an output that can't be written or that would destroy a file.

    ``resumed`` is one more output, such as a checkpoint, that may exist without ``--overwrite``. ``folder`` is one
    that the command will make for its outputs if it is missing.
    """
    paths = [path for path in (*outputs, resumed) if path]
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("Each output needs a file of its own.")
    for path in paths:
        name, target = repr(str(path)), Path(os.path.realpath(path))
        parent = next(filter(os.path.lexists, path.parents)) if folder in path.parents else path.parent
        if not parent.is_dir():
            raise InputError(f"There is no folder {str(parent)!r} to write to.")
        if path.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"Can't write {name}. Name a file in a folder that you may write to.")
        if _in_workspace(target) or _in_workspace(path.parent.resolve() / path.name):
            raise InputError(f"{name} is among the files that a workspace keeps. Name another output.")
        if path.exists() and any(map(path.samefile, _input_files(args))):
            raise InputError(f"{name} is itself an input, or in a folder that is one. Name another output.")
        if os.path.lexists(path) and path != resumed and not args.overwrite:
            raise InputError(f"{name} exists. Name another output, or add --overwrite.")


def _in_workspace(path: Path) -> bool:
    roots = (root for root in path.parents if (root / "workspace.json").is_file())
    return any(path.relative_to(root).parts[0] in ("workspace.json", "datasets") for root in roots)


def _input_files(args: argparse.Namespace) -> Iterator[Path]:
    """The files that the arguments name, and those in the folders that they name, but for labels written there."""
    for argument in INPUT_ARGUMENTS:
        given = getattr(args, argument, None) or []
        for name in given if isinstance(given, list) else [given]:
            path = Path(os.path.expanduser(name))  # noqa: PTH111
            inside = (Path(root, file) for root, _, files in os.walk(path, followlinks=True) for file in files)
            yield from filter(os.path.isfile, (path, *(file for file in inside if not _is_label_output(file))))


def _is_label_output(file: Path) -> bool:
    return file.name.endswith(".record.json") or (file.suffix == ".csv" and file.with_suffix(".record.json").exists())


def print_json(figures: Any) -> None:
    """Print dicts, lists, arrays and tables (as lists of rows) as strict JSON, with null for what is missing."""
    plain = json.loads(json.dumps(figures, default=_plain), parse_constant=lambda _: None)
    print(json.dumps(plain, indent=2))


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.to_dict("records")
    return None if value is pd.NA else value.tolist()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws a bar where standard error is a terminal."""
    layout = "{percentage:3.0f}% {bar:24} {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.5, miniters=0) as bar:

        def report(done: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(min(done, 1.0) - bar.n)

        yield report
