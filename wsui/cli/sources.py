"""``wsui sources``: each source's coverage, accuracy and flags."""

import argparse
from pathlib import Path

import pandas as pd

from wsui.analysis.flags import flag_phrases, source_flags
from wsui.analysis.sources import committee_potential, source_report
from wsui.certificates.representative import sample_bias
from wsui.cli.common import add_confidence_argument, add_json_argument, print_json
from wsui.cli.reading import INPUTS, add_reading_arguments, read
from wsui.errors import counted
from wsui.methods.majority import require_sources

_SHARES = ["coverage", "overlap", "conflict", "accuracy", "accuracy_low", "accuracy_high"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help=INPUTS)
    add_reading_arguments(parser)
    add_confidence_argument(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    data = read(args, args.file)
    require_sources(data)
    report, flags = source_report(data, args.confidence), source_flags(data, args.confidence)
    potential, bias = committee_potential(data), sample_bias(data)
    if args.json:
        sizes = {"items": len(data), "classes": data.classes, "gold": len(data.gold_items), "gold_bias": bias}
        figures = {"committee_potential": potential, "sources": report.reset_index(), "flags": flags}
        print_json({**sizes, "confidence": args.confidence, **figures})
        return
    sizes_line = f"{counted(len(data), 'item')}, {counted(len(report), 'source')}, {len(data.gold_items):,} gold"
    print(sizes_line if pd.isna(potential) else f"{sizes_line}; committee potential {potential:.1f}", end="\n\n")
    print(_as_text(report.assign(flags=flag_phrases(flags))))
    if bias:
        print(f"\nThe imported gold is no random sample, so it certifies nothing: {bias}.")


def _as_text(report: pd.DataFrame) -> str:
    """The best supported source first. Control characters in names are written as escapes."""
    report = report.sort_values(["accuracy_low", "votes"], ascending=False, kind="stable")
    shown = report[_SHARES].map("{:.1%}".format, na_action="ignore").fillna("no data")
    shown.columns = [name.removeprefix("accuracy_") for name in _SHARES]
    shown["right"] = report["gold_right"].astype(str) + "/" + report["gold_votes"].astype(str)
    shown["flags"] = report["flags"].fillna("").map(_printable)
    return shown.rename(index=_printable).rename_axis(None).to_string()


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
