"""``wsui predict``: label new items with a saved model."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from wsui.cli.common import add_json_argument, add_overwrite_argument, check_outputs, print_json, progress_bar
from wsui.cli.reading import INPUTS, add_reading_arguments, read_in_blocks
from wsui.content import DEVICES
from wsui.errors import InputError, counted, listed
from wsui.io.writing import IdsChanged, csv_rows, write_blocks
from wsui.learning.model import load_model
from wsui.methods.model import Model
from wsui.sources.new_items import ABSTAIN, ASK, MISSING
from wsui.workspace.export import kind_of
from wsui.workspace.files import atomic_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a saved label model or trained network")
    parser.add_argument("file", type=Path, help=INPUTS)
    parser.add_argument("-o", "--output", type=Path, help="a .csv, .parquet or .xlsx file (default: print CSV)")
    add_overwrite_argument(parser)
    parser.add_argument(
        "--missing", choices=(ASK, ABSTAIN), default=ASK, help="whether a source without votes is refused, or abstains"
    )
    parser.add_argument("--llm", metavar="URL", help="send the items to this endpoint, for the model's LLM sources")
    parser.add_argument("--download", action="store_true", help="fetch a pretrained network that the model names")
    parser.add_argument("--device", choices=DEVICES, default="auto", help="where a network runs")
    add_reading_arguments(parser, budget=False)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    if args.json and not args.output:
        raise InputError("--json prints figures, so the labels need a file: add -o labels.csv.")
    check_outputs(args, args.output)
    kind, model = args.output and kind_of(args.output), load_model(args.model, args.device, download=args.download)
    counts = np.zeros(len(model.classes), int)
    if not kind:
        for number, table in enumerate(_labeled(model, args, counts)):
            print(csv_rows(table, header=not number).replace("\r\n", "\n"), end="")
        return
    try:
        with atomic_file(args.output) as file:
            write_blocks(file, _labeled(model, args, counts), kind)
    except IdsChanged:
        with atomic_file(args.output) as file:
            write_blocks(file, (table.astype({"id": str}) for table in _labeled(model, args, counts)), kind)
    total = int(counts.sum())
    if args.json:
        shares = dict(zip(model.classes, counts.tolist(), strict=True))
        print_json({"items": total, "labels": shares, "files": [str(args.output)]})
        return
    commonest = (f"{counts[at] / total:.1%} {listed([model.classes[at]])}" for at in np.argsort(-counts)[:5])
    print(f"Labeled {counted(total, 'item')}: {', '.join(commonest)}.\nWrote {args.output}.")


def _labeled(model: Model, args: argparse.Namespace, counts: np.ndarray) -> Iterator[pd.DataFrame]:
    """The table of labels, a block at a time. ``counts`` follows how many there are of each class."""
    counts[:], voters = 0, model.llm_sources(args.llm) if args.llm else ()
    with progress_bar() as progress:
        for block in read_in_blocks(args, model, progress):
            try:
                table = model.to_frame(block, sources=voters, missing=args.missing)
            except InputError as error:
                if not (error.question and error.question.option == MISSING):
                    raise InputError(str(error).replace("set roles", "set --role")) from error
                ways = "add --missing abstain. --llm URL names an LLM's endpoint."
                raise InputError(f"{error.question.text} Add a column for each, or {ways}") from error
            counts += table["label"].value_counts().reindex(model.classes, fill_value=0).to_numpy()
            yield table
