"""``wsui target``: label items in the terminal until a target error is certified."""

import argparse
import sys
from pathlib import Path

import numpy as np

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
from wsui.data.dataset import Dataset
from wsui.data.editing import hide_gold
from wsui.data.rounds import ACCEPTED, ALL, Target
from wsui.data.spelling import match_classes
from wsui.errors import InputError, counted, listed
from wsui.experiments.target import (
    TARGETS,
    check_labelable,
    forecast_labels,
    label_to_target,
    labels_done_and_left,
    target_result,
)
from wsui.experiments.target.drawing import is_finished
from wsui.workspace import Workspace
from wsui.workspace.annotator import Annotator
from wsui.workspace.export import label_paths, label_record, save_labels
from wsui.workspace.history import TO_TARGET

_STORED = "workspace:"
_MOST_FIELDS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help=INPUTS)
    parser.add_argument(
        "--max-error", type=float, help="the share of wrong labels to accept (default 0.05, or as last time)"
    )
    parser.add_argument("--among", choices=(ALL, ACCEPTED), help="all the items (default), or the accepted labels")
    parser.add_argument("-o", "--output", type=Path, help="a .csv, .parquet or .xlsx file for the labels")
    add_overwrite_argument(parser)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--forecast", action="store_true", help="only say how many labels each target would take")
    instead.add_argument("--replay", action="store_true", help="hide the known labels, and let them answer")
    parser.add_argument("--seed", type=int, default=0, help="of a replay")
    add_reading_arguments(parser)
    add_confidence_argument(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    check_outputs(args, *(label_paths(args.output) if args.output else ()))
    data = read(args, args.file)
    check_labelable(data)
    last = data.annotation.rounds[-1].target if data.annotation.rounds else Target(0.05)
    among, confidence = args.among or last.among, args.confidence
    target = Target(last.max_error if args.max_error is None else args.max_error, among, confidence)
    if args.forecast:
        costs = forecast_labels(data, sorted({*TARGETS, target.max_error}), among=among, confidence=confidence)
        (print_json if args.json else print)(costs if args.json else costs.to_string(index=False))
        return
    result = _replayed(data, target, args) if args.replay else _answered(_annotator(data, args), target)
    files = list(map(str, save_labels(result, args.output))) if args.output else []
    if args.json:
        print_json({**label_record(result), "files": files})
        return
    outcome = result.bound.target
    assert outcome
    print(f"{'Done' if outcome.reached else 'Stopped'} after {counted(outcome.answered, 'answer')}. {outcome}")
    print(f"Wrote {' and '.join(files)}." if files else "No labels were written: add -o labels.csv.")


def _replayed(data: Dataset, target: Target, args: argparse.Namespace) -> Result:
    with progress_bar() as progress:
        hidden = data if getattr(args, "budget", None) is not None else hide_gold(data)
        return label_to_target(hidden, **vars(target), seed=args.seed, progress=progress)


def _annotator(data: Dataset, args: argparse.Namespace) -> Annotator:
    """Answers are saved in the workspace, to which a file is added first."""
    workspace = Workspace()
    if str(args.file).startswith(_STORED) and data.stored_as:
        annotator = Annotator(workspace, data.stored_as[0])
        if annotator.data.fingerprint != data.fingerprint:
            raise InputError(
                "A stored dataset is labeled as it is. Change it on the Data page, and leave the options out."
            )
        return annotator
    identifier = workspace.add(data)
    _say(f"Each answer is saved. To go on later: wsui target {_STORED}{identifier}")
    return Annotator(workspace, identifier)


def _answered(annotator: Annotator, target: Target) -> Result:
    """Ask until the target is met or the input ends. The items that were skipped come once more at the end."""
    annotator.set_target(**vars(target))
    _say(f"Type a class: {listed(annotator.data.classes, 30)}. An empty line skips, and Ctrl+D stops.")
    try:
        while len(items := annotator.upcoming(TO_TARGET)):
            _ask(annotator, int(items[0]))
        for item in annotator.skipped(TO_TARGET).tolist():
            if not is_finished(annotator.data):
                _ask(annotator, item)
        while len(items := annotator.upcoming(TO_TARGET)):
            _ask(annotator, int(items[0]))
    except (EOFError, KeyboardInterrupt):
        _say("")
    return target_result(annotator.data)


def _ask(annotator: Annotator, item: int) -> None:
    data = annotator.data
    done, left = labels_done_and_left(data)
    _say(f"\n{done:,} labeled, about {left:,} to go")
    row = data.take(np.array([item])).content_frame().iloc[0]
    for name in row.index.difference(() if data.columns is None else data.columns.columns, sort=False)[:_MOST_FIELDS]:
        _say(f"{name}: {row[name]}")
    while typed := input().strip():
        if (label := int(match_classes([typed], data.classes)[0])) >= 0:
            annotator.answer(TO_TARGET, item, label)
            return
        _say(f"That is none of the classes {listed(data.classes, 30)}.")
    annotator.skip(TO_TARGET, item)


def _say(text: str) -> None:
    """To standard error, without the control characters by which an item's text could drive the terminal."""
    print("".join(sign if sign.isprintable() or sign == "\n" else " " for sign in text), file=sys.stderr, flush=True)
