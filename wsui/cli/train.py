"""``wsui train``: train a classifier, here or as a job that the dashboard follows."""

import argparse
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wsui.cli.common import add_json_argument, add_overwrite_argument, check_outputs, print_json, progress_bar
from wsui.cli.reading import add_reading_arguments, read
from wsui.data.dataset import Dataset
from wsui.data.weak import BAG_KINDS, COMPLEMENTARY_KINDS, NOISE_KINDS
from wsui.errors import InputError
from wsui.io.writing import MEDIA_TYPES, table_bytes
from wsui.jobs.recipe import Recipe
from wsui.jobs.runs import launch_run, summarise
from wsui.learning.settings import SETTINGS
from wsui.methods.table import DEFAULT_METHOD, TRAINING_METHODS
from wsui.workspace import Workspace
from wsui.workspace.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, a folder, a name such as mnist, or demo:shifted-domains")
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL", help="write the model, for wsui.load_model")
    parser.add_argument("--predictions", type=Path, metavar="TABLE", help="write them as .csv, .parquet or .xlsx")
    parser.add_argument("--checkpoint", type=Path, metavar="FILE", help="save progress here, and resume from it")
    parser.add_argument("--background", action="store_true", help="queue it as a job, to follow on the Train page")
    add_overwrite_argument(parser)
    add_json_argument(parser)

    training = parser.add_argument_group("training", "What has no default is chosen for the data.")
    training.add_argument(
        "-m", "--method", default=DEFAULT_METHOD, help=f"{', '.join(TRAINING_METHODS)} (default %(default)s)"
    )
    add_settings(training, SETTINGS)
    training.add_argument("--all-gold", action="store_true", help="keep no random gold back to measure the accuracy")

    making = parser.add_argument_group("making weak labels from true ones, in place of the votes")
    making.add_argument("--make-bags", type=int, metavar="SIZE", help="bags of about this many items")
    making.add_argument("--bag-kind", choices=BAG_KINDS, default="random", help="default random")
    making.add_argument("--make-complementary", choices=COMPLEMENTARY_KINDS, help="labels of this kind")
    making.add_argument("--per-item", type=int, default=1, metavar="N", help="complementary labels (default 1)")
    making.add_argument("--make-noisy", choices=NOISE_KINDS, help="one column of labels, with this kind of noise")
    making.add_argument("--make-positives", type=int, metavar="N", help="gold on N items of the second class only")
    making.add_argument("--noise", type=float, default=0.1, help="how often a noisy one is wrong (default 0.1)")
    add_reading_arguments(parser)


def add_settings(parser: argparse._ActionsContainer, names: Iterable[str]) -> None:
    """An option for each of these settings of training, but for arrays."""
    forms: dict[str, dict[str, Any]] = {
        "switch": {"action": "store_true"},
        "choice": {"metavar": "NAME"},
        "count": {"type": int, "metavar": "N"},
        "number": {"type": float, "metavar": "X"},
    }
    for name in names:
        if (setting := SETTINGS[name]).kind in forms:
            choices = f" One of {', '.join(setting.choices)}." if setting.choices else ""
            default = "" if setting.default in (None, False) else f" Default: {setting.default}."
            about = setting.help + choices + default
            parser.add_argument(f"--{name.replace('_', '-')}", default=None, help=about, **forms[setting.kind])


def given_settings(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of the options of ``add_settings`` that were given."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def run(args: argparse.Namespace) -> None:
    _check_outputs(args)
    recipe, data = _recipe(args), read(args, args.file)
    recipe.check(data)
    if args.background:
        _queue(recipe, data, args)
    else:
        _train(recipe, data, args)


def _recipe(args: argparse.Namespace) -> Recipe:
    kind = args.make_complementary
    return Recipe(
        args.method,
        bags=None if args.make_bags is None else {"size": args.make_bags, "kind": args.bag_kind},
        complementary=kind and {"kind": kind, "per_item": args.per_item, "noise": args.noise},
        noisy=args.make_noisy and {"kind": args.make_noisy, "noise": args.noise},
        positives=None if args.make_positives is None else {"count": args.make_positives},
        hold_out=not args.all_gold,
        **given_settings(args, SETTINGS),
    )


def _check_outputs(args: argparse.Namespace) -> None:
    """Find now what would otherwise lose the run at its end."""
    if args.background and (args.output or args.predictions or args.checkpoint):
        raise InputError("A background run keeps its files in the workspace. Leave out the paths to write to.")
    check_outputs(args, args.output, args.predictions, resumed=args.checkpoint)
    if args.predictions and _kind(args.predictions) not in MEDIA_TYPES:
        raise InputError(f"The name {args.predictions} must end in .csv, .parquet or .xlsx.")


def _kind(path: Path) -> str:
    return path.suffix[1:].lower()


def _queue(recipe: Recipe, data: Dataset, args: argparse.Namespace) -> None:
    workspace = Workspace()
    job = launch_run(workspace, workspace.add(data), recipe)
    if args.json:
        print_json({"job": job.id, "dataset": job.dataset_id, "folder": str(job.folder)})
    else:
        print(f"Queued {job.title}. Follow it on the Train page. Its files will be in {job.folder}")


def _train(recipe: Recipe, whole: Dataset, args: argparse.Namespace) -> None:
    from wsui.learning.training import train

    data = recipe.prepare(whole)
    with progress_bar() as progress:
        model = train(data, recipe.method, **recipe.keywords(), progress=progress, checkpoint=args.checkpoint)
    if args.output:
        model.save(args.output)
    predictions = model.to_frame(data)
    if args.predictions:
        write_atomically(args.predictions, table_bytes(predictions, _kind(args.predictions), model.record))
    summary = summarise(whole, data, predictions, model)
    if args.json:
        print_json(model.record | asdict(summary) | {"history": model.history})
        return
    print(f"Trained {recipe.title} on {summary.device}, with {summary.gold:,} gold labels.")
    print(summary.sentence, *summary.notes, sep="\n")
    written = [str(path) for path in (args.output, args.predictions) if path]
    print(f"Wrote {' and '.join(written)}." if written else "Nothing was written: give -o or --predictions for that.")
