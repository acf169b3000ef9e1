"""``wsui export``: write a trained network as ONNX, which runs without wsui."""

import argparse
from pathlib import Path

from wsui.cli.common import add_overwrite_argument, check_outputs
from wsui.errors import InputError
from wsui.learning.model import TrainedNetwork, load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a trained network's file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the .onnx file to write")
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    check_outputs(args, args.output)
    # Exporting runs no pretrained network, so nothing is fetched.
    if not isinstance(model := load_model(args.model, "cpu", download=True), TrainedNetwork):
        raise InputError("This is a label model, and only a network exports. Train one on its labels with wsui train.")
    model.export_onnx(args.output)
    print(f"Wrote {args.output}.")
