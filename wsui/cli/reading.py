"""The options with which every command reads its input."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wsui.cli.common import progress_bar
from wsui.cli.stored import from_bundle, from_workspace
from wsui.data.dataset import Dataset
from wsui.data.demos import demo
from wsui.data.editing import hide_gold, rename_sources
from wsui.errors import InputError
from wsui.io.loading import read_dataset
from wsui.io.options import CODINGS, PARTS, ROLES, Options
from wsui.io.reading import Reading
from wsui.workspace.bundle import SUFFIX

INPUTS = f"a file, a folder, a {SUFFIX} bundle, workspace:NAME for a dataset of the dashboard, or demo:NAME"
_BESIDE = ("gold", "features", "bags", "proportions", "images")
_OF_FILES = (*_BESIDE, "votes", "role", "holds", "coding", "classes", "abstain", "merge", "field", "decimal")
_PER_FILE = ("header", "sheet", "separator", "encoding")
_OPENERS: dict[str, Callable[[str], Dataset]] = {"demo:": demo, "workspace:": from_workspace}
_FLAGS = {"roles": "--role COLUMN=ROLE"}
_OPTIONS = "roles|coding|classes|abstain|merge|field|decimal|header|sheet|separator|encoding|images"
_OPTION = re.compile(rf"(?:(?<=[Ss]et )|(?<=with )|(?<=under )|(?<=folder as ))({_OPTIONS})\b")


def add_reading_arguments(parser: argparse.ArgumentParser, budget: bool = True) -> None:
    add = parser.add_argument_group("further files, joined by id").add_argument
    add("--gold", metavar="FILE", help="true labels")
    add("--votes", metavar="FILE", action="append", default=[], help="more sources or more answers; may be repeated")
    add("--features", metavar="FILE", help="numbers that describe each item")
    add("--bags", metavar="FILE", help="each item's bag")
    add("--proportions", metavar="FILE", help="counts, shares or percentages of the classes per bag")
    add("--images", metavar="FOLDER", help="the items' images")
    add = parser.add_argument_group("how to read (rarely needed; see docs/formats.md)").add_argument
    pairs: dict[str, Any] = {"action": "append", "default": [], "type": _pair}
    add("--role", metavar="COLUMN=ROLE", help=f"one of {', '.join(ROLES)}; may be repeated", **pairs)
    add("--holds", metavar="FILE=KIND", help=f"what a file in the folder holds: {', '.join(PARTS)}", **pairs)
    add("--coding", choices=CODINGS, help="-1 abstains, 0 abstains, or every value is a class")
    add("--classes", metavar="A,B", type=_commas, help="the class names, in the order of their numbers")
    add("--abstain", metavar="VALUE", action="append", help="a value that means no vote; may be repeated")
    add("--merge", metavar="VALUE=CLASS", help="read a value as another; may be repeated", **pairs)
    add("--field", metavar="NAME", help="the Label Studio field with the labels")
    add("--decimal", choices=".,", metavar="MARK", help="the decimal mark: . or ,")
    for option, meaning in (
        ("header", "the row of column names, from 1, or 0 for none"),
        ("sheet", "the sheet of a workbook"),
        ("separator", "such as ; or tab"),
        ("encoding", "such as cp1250"),
    ):
        add(f"--{option}", metavar="[FILE=]VALUE", action="append", default=[], help=meaning)
    add("--rename", metavar="OLD=NEW", help="rename a source; may be repeated", **pairs)
    add("--without", metavar="SOURCE", action="append", default=[], help="leave a source out; may be repeated")
    if budget:
        add("--budget", type=int, metavar="N", help="hide the true labels, and reveal N random ones as gold")
        add("--budget-seed", type=int, default=0, metavar="SEED", help="of that draw (default 0)")


def read(args: argparse.Namespace, path: str | Path) -> Dataset:
    """The dataset that one of the ``INPUTS`` names. Warnings go to standard error."""
    data = _whole(args, str(path))
    if args.without:
        data.source_numbers(args.without)
        data = data.take_sources([name for name in data.sources if name not in args.without])
    if args.rename:
        data = rename_sources(data, dict(args.rename))
    if getattr(args, "budget", None) is None:
        return data
    if args.budget_seed < 0:
        raise InputError("--budget-seed must not be negative.")
    return hide_gold(data).reveal(args.budget, args.budget_seed)


def _whole(args: argparse.Namespace, path: str) -> Dataset:
    kind, colon, name = path.partition(":")
    opener = _OPENERS.get(kind + colon)
    if opener is None and not path.lower().endswith(SUFFIX):
        return _from_files(args, path)
    if given := [option for option in (*_OF_FILES, *_PER_FILE) if getattr(args, option)]:
        raise InputError(f"--{given[0]} is for reading files, and {path!r} is a whole dataset. Leave it out.")
    return opener(name) if opener else from_bundle(path)


def _from_files(args: argparse.Namespace, path: str | Path) -> Dataset:
    per_file: dict[str, Any] = {
        option: _per_file(getattr(args, option), Path(path).name, option) for option in _PER_FILE
    }
    words = {option: getattr(args, option) for option in ("coding", "classes", "abstain", "field", "decimal")}
    options = Options(dict(args.role), dict(args.holds), merge=dict(args.merge), **words, **per_file)
    try:
        with progress_bar() as progress:
            reading = Reading(options, progress)
            sources = [path, *args.votes] if args.votes else path
            data = read_dataset(sources, reading, {part: getattr(args, part) for part in _BESIDE})
    except InputError as error:
        raise InputError(_as_flags(str(error))) from error
    for sentence in reading.warnings:
        print(f"Warning: {_as_flags(sentence)}", file=sys.stderr)
    return data


def _as_flags(message: str) -> str:
    """A message that names an option of ``wsui.load``, with the flag in its place.

    >>> _as_flags('Set coding to "snorkel".')
    'Set --coding to "snorkel".'
    """
    return _OPTION.sub(lambda match: _FLAGS.get(match[1], f"--{match[1]}"), message)


def _per_file(values: list[str], main: str, option: str) -> Any:
    pairs = [value.split("=", 1) if re.match(r".+\.\w+=.", value) else ["", value] for value in values]
    given: dict[str, Any] = {pair[0]: pair[1] for pair in pairs}
    if option == "header":
        if not all(value.isdecimal() for value in given.values()):
            raise InputError("--header takes the number of a row, from 1, or 0 for none.")
        given = {file: int(value) for file, value in given.items()}
    return given.get("") if given.keys() <= {""} else {file or main: value for file, value in given.items()}


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs an = between its two parts")
    return name, value


def _commas(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
