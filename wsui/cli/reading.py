"""The options with which every command reads its input."""

import argparse
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wsui.cli.common import progress_bar
from wsui.cli.stored import from_bundle, from_workspace
from wsui.data.dataset import Dataset
from wsui.data.demos import demo
from wsui.data.editing import describe_gold, hide_gold, rename_sources
from wsui.errors import InputError
from wsui.io.blocks import read_blocks
from wsui.io.loading import read_dataset
from wsui.io.options import BESIDE, CODINGS, PARTS, PER_FILE, ROLES, Options, reworded, with_answers
from wsui.io.reading import Report
from wsui.methods.model import Model
from wsui.progress import Progress
from wsui.workspace.bundle import SUFFIX

INPUTS = f"a file, a folder, a {SUFFIX} bundle, workspace:NAME for a dataset of the dashboard, or demo:NAME"
_AS_GIVEN = ("coding", "classes", "abstain", "field", "decimal")
_OPENERS: dict[str, Callable[[str], Dataset]] = {"demo:": demo, "workspace:": from_workspace}
_FLAGS = {"roles": "--role", "files": "--holds"}
_YES_OR_NO = {"yes": True, "no": False}


def add_reading_arguments(parser: argparse.ArgumentParser, budget: bool = True) -> None:
    add = parser.add_argument_group("further files, joined by id").add_argument
    add("--gold", metavar="FILE", help="true labels")
    add("--random-gold", action="store_true", help="your word that the gold is a random sample, so that it certifies")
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
    add(
        "--abstain",
        metavar="VALUE",
        action="append",
        help="a value that means no vote, or '' for none; may be repeated",
    )
    add("--merge", metavar="VALUE=CLASS", help="read a value as another; may be repeated", **pairs)
    add("--field", metavar="NAME", help="the Label Studio or Toloka field with the labels")
    add("--decimal", choices=".,", metavar="MARK", help="the decimal mark: . or ,")
    for option, meaning in (
        ("header", "the row of column names, from 1, or 0 for none"),
        ("sheet", "the sheet of a workbook"),
        ("separator", "such as ; or tab"),
        ("encoding", "such as cp1250"),
        ("quotes", "no, where quotes are part of the text and enclose no cells"),
        ("transpose", "yes, where JSON is keyed by source first and not by item"),
    ):
        add(f"--{option}", metavar="[FILE=]VALUE", action="append", default=[], help=meaning)
    add("--rename", metavar="OLD=NEW", help="rename a source; may be repeated", **pairs)
    add("--without", metavar="SOURCE", action="append", default=[], help="leave a source out; may be repeated")
    if budget:
        add("--budget", type=int, metavar="N", help="hide the true labels, and reveal N random ones as gold")
        add("--budget-seed", type=int, default=0, metavar="SEED", help="of that draw (default 0)")


def read(args: argparse.Namespace, path: str | Path) -> Dataset:
    """The dataset that one of the ``INPUTS`` names. How its files were read, and warnings, go to standard error."""
    return _edited(args, _whole(args, str(path)))


def read_in_blocks(args: argparse.Namespace, model: Model, progress: Progress) -> Iterator[Dataset]:
    """A model's new items. A large table that is given by itself comes a block of rows at a time."""
    path = str(args.file)
    if _is_dataset(path):
        yield read(args, path)
        return
    report = Report(model.expected.options(model.classes, _options(args, path)), progress)
    with _in_command_words():
        beside = _beside(args)
        for block in [read_dataset(path, report, beside)] if any(beside.values()) else read_blocks(path, report):
            yield _edited(args, block)
    _print_reading(report, path)


def _edited(args: argparse.Namespace, data: Dataset) -> Dataset:
    if args.random_gold:
        data = describe_gold(data, random=True)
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


def _is_dataset(path: str) -> bool:
    return path.startswith(tuple(_OPENERS)) or path.lower().endswith(SUFFIX)


def _whole(args: argparse.Namespace, path: str) -> Dataset:
    if not _is_dataset(path):
        return _from_files(args, path)
    kind, colon, name = path.partition(":")
    opener = _OPENERS.get(kind + colon)
    if given := [
        option for option in (*BESIDE, "role", "holds", "merge", *_AS_GIVEN, *PER_FILE) if getattr(args, option)
    ]:
        raise InputError(f"--{given[0]} is for reading files, and {path!r} is a whole dataset. Leave it out.")
    return opener(name) if opener else from_bundle(path)


def _from_files(args: argparse.Namespace, path: str) -> Dataset:
    with _in_command_words(), progress_bar() as progress:
        data = read_dataset(path, report := Report(_options(args, path), progress), _beside(args))
    _print_reading(report, data.name)
    return data


def _options(args: argparse.Namespace, path: str) -> Options:
    given: dict[str, Any] = {option: _per_file(getattr(args, option), Path(path).name, option) for option in PER_FILE}
    given |= {option: getattr(args, option) for option in _AS_GIVEN}
    return Options(dict(args.role), dict(args.holds), merge=dict(args.merge), **given)


def _beside(args: argparse.Namespace) -> dict[str, Any]:
    return {part: getattr(args, part) or None for part in BESIDE}


@contextmanager
def _in_command_words() -> Iterator[None]:
    """Have a refusal name the flags, and not the keywords of ``wsui.load``."""
    try:
        yield
    except InputError as error:
        if (question := error.question) and question.choices:
            message = with_answers(question, lambda value: _as_typed(question.option, value))
            raise InputError(reworded(message, _flag), question) from error
        raise InputError(reworded(str(error), _flag), question) from error


def _print_reading(report: Report, name: str) -> None:
    print(reworded(" ".join(report.summary) or f"Read {name!r}.", _flag), file=sys.stderr)
    for sentence in report.warnings:
        print(f"Warning: {reworded(sentence, _flag)}", file=sys.stderr)


def _flag(option: str) -> str:
    return _FLAGS.get(option, f"--{option}")


def _as_typed(option: str, value: Any) -> str:
    """An option's value as it is typed after its flag.

    >>> _as_typed("roles", {"a b": "id", "c": "worker"}), _as_typed("quotes", {"a.tsv": False})
    ("'a b=id' --role c=worker", 'a.tsv=no')
    """
    if isinstance(value, Mapping):
        value = [f"{key}={('no', 'yes')[it] if isinstance(it, bool) else it}" for key, it in value.items()]
    values = [",".join(value)] if option == "classes" else value if isinstance(value, list) else [value]
    return f" {_flag(option)} ".join(map(shlex.quote, values))


def _per_file(values: list[str], main: str, option: str) -> Any:
    pairs = [value.split("=", 1) if re.match(r".+\.\w+=.", value) else ["", value] for value in values]
    given: dict[str, Any] = {pair[0]: pair[1] for pair in pairs}
    if option == "header":
        if not all(value.isdecimal() for value in given.values()):
            raise InputError("--header takes the number of a row, from 1, or 0 for none.")
        given = {file: int(value) for file, value in given.items()}
    if option in ("quotes", "transpose"):
        if not set(given.values()) <= _YES_OR_NO.keys():
            raise InputError(f"--{option} takes yes or no.")
        given = {file: _YES_OR_NO[value] for file, value in given.items()}
    return given.get("") if given.keys() <= {""} else {file or main: value for file, value in given.items()}


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs an = between its two parts")
    return name, value


def _commas(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
