"""Options and output that the commands share."""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from tqdm import tqdm

from wsui.progress import Progress


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_confidence_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--confidence", type=float, default=0.95, help="of intervals and certificates (default 0.95)")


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
