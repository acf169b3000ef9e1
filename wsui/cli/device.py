"""``wsui device``: check that training works on this machine's device, and time it."""

import argparse
import json
from pathlib import Path
from typing import Any

from wsui.cli.common import add_overwrite_argument, check_outputs
from wsui.cli.train import add_settings, given_settings
from wsui.errors import InputError
from wsui.workspace.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, ["device"])
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="keep the results, a line of JSON each")
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    check_outputs(args, args.output)
    from wsui.learning.device_check import check_device

    rows = []
    for row in check_device(*given_settings(args, ["device"]).values()):
        rows.append(row)
        if args.output:
            write_atomically(args.output, "".join(f"{json.dumps(done)}\n" for done in rows).encode())
        print(in_words(row), flush=True)
    if failed := [f"{row['part']} {row['name']}" for row in rows if not row.get("passed", True)]:
        raise InputError(f"These failed on {rows[0]['device']}: {', '.join(failed)}. Train on another device.")
    print("Every check passed.")


def in_words(row: dict[str, Any]) -> str:
    """One result as a line."""
    if row["part"] == "device":
        precision = "bfloat16" if row["bfloat16"] else "float32"
        return " ".join([f"{row['device']}, in {precision}, with torch {row['torch']}.", *row["notes"]])
    if "error" in row:
        outcome = f"FAILED: {row['error']}"
    elif row["part"] == "speed":
        ratio = row["wsui"] / row["plain"]
        outcome = f"{row['wsui']:,.0f} examples a second, {ratio:.1f} times the plain loop's {row['plain']:,.0f}"
    else:
        agreement = f", within {row['difference']:.1g} of the CPU's probabilities" if "difference" in row else ""
        outcome = f"{'ok' if row['passed'] else 'FAILED'}: {row['accuracy']:.0%} right{agreement}"
    return f"{row['part']:7}{row['name']:12} {outcome}"
