"""The ``wsui`` command. Each subcommand is a module with ``add_arguments(parser)`` and ``run(args)``."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from wsui.errors import InputError

COMMANDS = {
    "dashboard": "open the dashboard (the default)",
    "sources": "report each source's coverage and accuracy",
    "label": "label every item, with a certified error",
    "target": "label by hand until a target error is certified",
    "train": "train a classifier from weak labels",
    "predict": "label new items with a saved model",
    "export": "write a trained network as ONNX",
    "sweep": "compare methods across label budgets",
    "reproduce": "run an experiment of the thesis or the slides, beside its published values",
    "device": "check and time training on this machine, in about three minutes",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status: 2 for bad input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows encodes redirected output as cp1252, which lacks most names.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "dashboard")
    parser = _Parser(prog="wsui", description="Learning with few labels.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name == words[0]:
            module = import_module(f"wsui.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    try:
        arguments = parser.parse_args(words)
        arguments.run(arguments)
    except BrokenPipeError:
        return 1
    except (InputError, OSError) as error:
        print("wsui:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
