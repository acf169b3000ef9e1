"""``wsui label``: label every item, with a certified error."""

import argparse
import json
from pathlib import Path
from typing import Any

from wsui.certificates.fitting import fit
from wsui.certificates.result import Result
from wsui.cli.common import (
    add_confidence_argument,
    add_json_argument,
    add_overwrite_argument,
    check_outputs,
    print_json,
    progress_bar,
)
from wsui.cli.reading import INPUTS, add_reading_arguments, read
from wsui.content.embeddings import BACKBONES
from wsui.content.text_embeddings import TEXT_MODELS
from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources
from wsui.errors import InputError, counted, listed
from wsui.experiments.advice import audit_advice
from wsui.experiments.estimate import Estimate, estimate
from wsui.experiments.leaderboard import plug_in_loss
from wsui.experiments.standing import audited_result
from wsui.learning.embedding import embed
from wsui.methods.table import DEFAULT_METHOD, LABEL_MODELS, title
from wsui.sources.zero_shot import ZeroShot
from wsui.workspace.export import label_paths, label_record, save_labels

_OWN_FLAGS = ("seed", "confidence", "progress", "data", "method")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help=INPUTS)
    parser.add_argument("-o", "--output", type=Path, help="a .csv, .parquet or .xlsx file for the labels")
    parser.add_argument("--save-model", type=Path, metavar="FILE", help="write the label model, for wsui predict")
    add_overwrite_argument(parser)
    parser.add_argument(
        "-m", "--method", choices=LABEL_MODELS, default=DEFAULT_METHOD, metavar="NAME", help=", ".join(LABEL_MODELS)
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting of the method, such as smoothing=0.1",
    )
    models = ", ".join([*TEXT_MODELS, *BACKBONES])
    parser.add_argument(
        "--backbone", "--embed", metavar="MODEL", help=f"embed the items first: {models}, a folder or owner/name"
    )
    parser.add_argument("--zero-shot", action="store_true", help="add a source that is made from the class names")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--estimate", action="store_true", help="also estimate the accuracy; takes five more fits")
    parser.add_argument("--threshold", type=float, metavar="P", help="mark the labels this probable as accepted")
    parser.add_argument("--audit", type=int, metavar="N", help="in place of a fit, the labels that audit N froze")
    add_reading_arguments(parser)
    add_confidence_argument(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    check_outputs(args, *(label_paths(args.output) if args.output else ()), args.save_model)
    if args.seed < 0:
        raise InputError("--seed must not be negative.")
    settings = dict(map(_setting, args.set))
    data = read(args, args.file)
    result, scored = _fitted(data, args, settings) if args.audit is None else (_audited(data, args), None)
    if args.threshold is not None:
        result = result.accept(args.threshold)
    if args.save_model:
        result.save(args.save_model)
    files = [*(save_labels(result, args.output) if args.output else ()), *filter(None, [args.save_model])]
    if args.json:
        accuracy = scored and {"accuracy": scored.accuracy, "interval": scored.interval, "basis": scored.basis}
        print_json({**label_record(result), "estimate": accuracy, "files": list(map(str, files))})
        return
    print(*_summary(result, scored, args.audit is not None), sep="\n")
    if args.estimate and not scored:
        print("Too little random gold to estimate the accuracy.")
    print(f"Wrote {' and '.join(map(str, files))}." if files else "Nothing was written: add -o labels.csv.")


def _fitted(data: Dataset, args: argparse.Namespace, settings: dict[str, Any]) -> tuple[Result, Estimate | None]:
    with progress_bar() as progress:
        if args.backbone or (args.zero_shot and data.embeddings is None and not data.has_images):
            data = embed(data, args.backbone, progress=progress)
        if args.zero_shot:
            data = add_sources(data, [ZeroShot()], progress)
        result = fit(data, args.method, seed=args.seed, confidence=args.confidence, progress=progress, **settings)
        says_nothing = result.bound.certified < 1 and not result.bound.beats_guessing
        return result, estimate(result, progress=progress) if args.estimate or says_nothing else None


def _audited(data: Dataset, args: argparse.Namespace) -> Result:
    audits = data.annotation.audits
    if args.method != DEFAULT_METHOD or args.set or args.backbone or args.zero_shot or args.estimate:
        raise InputError("--audit fits nothing, so it takes no --method, --set, --backbone or --estimate.")
    if not 1 <= args.audit <= len(audits):
        raise InputError(
            f"There is no audit {args.audit}: this dataset has {counted(len(audits), 'audit')}. Audits come with "
            "workspace:NAME or a bundle, and not with exported gold."
        )
    return audited_result(data, audits[args.audit - 1], args.confidence)


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    name = name.replace("-", "_")
    if name in _OWN_FLAGS:
        raise InputError(f"{listed([name])} is no setting of a method. See `wsui label --help`.")
    try:
        parsed = json.loads(value.lower())
    except ValueError:
        parsed = value
    if not isinstance(parsed, int | float):
        raise InputError(f"--set takes NAME=VALUE with a number, true or false, not {listed([text])}.")
    return name, parsed


def _summary(result: Result, scored: Estimate | None, audited: bool) -> list[str]:
    data, bound = result.data, result.bound
    if len(data.gold_items) == len(data):
        return [bound.reason]
    certified = (
        f"{bound.certified:.1%} at {100 * bound.confidence:g}% confidence" if bound.beats_guessing else "not certified"
    )
    lines = [
        f"{title(result.method)} labeled {counted(len(data), 'item')}; {len(data.gold_items):,} keep their gold.",
        f"Certified error: {certified}. {bound.reason}",
        bound.withdrawn,
    ]
    if bound.audit and not audited:
        lines.append(f"With --audit {bound.audit.number} you get the very labels that it tested.")
    if bound.plug_in is not None:
        lines.append(
            f"Plug-in worst case ({plug_in_loss(result)}): {bound.plug_in:.3f}, if the measured rates were exact."
        )
    if scored:
        low, high = scored.interval
        lines.append(f"Accuracy: {scored.accuracy:.1%} ({low:.1%} to {high:.1%}), {scored.description}.")
    if not bound.beats_guessing:
        lines.append(audit_advice(result, scored))
    return [*filter(None, lines), *result.notes]
