"""``wsui sweep``: compare methods across label budgets, on one dataset or on a folder of tasks."""

import argparse
from pathlib import Path

import pandas as pd

from wsui.cli.common import (
    add_confidence_argument,
    add_json_argument,
    add_overwrite_argument,
    check_outputs,
    print_json,
    progress_bar,
)
from wsui.cli.reading import add_reading_arguments, read
from wsui.cli.train import add_settings, given_settings
from wsui.experiments.papers.table import EXPERIMENTS
from wsui.experiments.papers.tasks import task_paths
from wsui.experiments.sweep import answers, sweep
from wsui.experiments.sweep.plan import HALF, TRAINING, default_budgets, read_budgets
from wsui.experiments.sweep.series import PRICES, default_methods, series_named
from wsui.experiments.sweep.summary import MEASURES, failures, group_names, mean_curves, measure_title, summary_table
from wsui.jobs.sweep import CELLS
from wsui.methods.table import THESIS_SWEEP
from wsui.workspace import Workspace

THESIS_BUDGETS = EXPERIMENTS["pgmv-curves"].budgets
_IMAGES = ("png", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="a dataset, or several")
    add("--tasks", action="store_true", help="FILE is a folder in which each entry is a dataset")
    add("--methods", nargs="+", help="such as auto mv gold-only auto:targeted scl-nl llp:16")
    add("--budgets", nargs="+", help=f"numbers of gold labels, or '{HALF}' (default: up to six that the data allows)")
    add("--thesis", action="store_true", help="default to the thesis's methods and budgets, with auto")
    add("--repeats", type=int, default=5, help="default 5")
    add("--seed", type=int, default=0)
    add("--groups", type=int, default=5, help="of several datasets, by committee potential (default 5)")
    add("--measure", choices=MEASURES, default="accuracy", help="of the table and the figures")
    add("--target", type=float, default=0.9, help="the accuracy to find the labels needed for (default 0.9)")
    for kind, price in PRICES.items():
        add(f"--price-{kind}", type=float, default=price, metavar="PRICE", help=f"of one (default {price:g})")
    add("--workers", type=int, help="processes (default: one per core)")
    add("--dask", metavar="ADDRESS", help="of a running Dask scheduler")
    add("-o", "--output", type=Path, metavar="FOLDER", help="write the rows, the table and a figure per group here")
    add("--style", default="paper-wide", help="of the figures: slide, paper, paper-wide (default), poster or dark")
    add_confidence_argument(parser)
    add_overwrite_argument(parser)
    add_json_argument(parser)
    add_settings(parser.add_argument_group("for trained methods"), TRAINING)
    add_reading_arguments(parser, budget=False)


def run(args: argparse.Namespace) -> None:
    answers.check_target(args.target)
    datasets = [read(args, path) for path in _paths(args)]
    methods = THESIS_SWEEP if args.thesis else default_methods(datasets[0])
    budgets = THESIS_BUDGETS if args.thesis else min(map(default_budgets, datasets), key=max)
    if args.output:
        _prepare_output(args, min(args.groups, len(datasets)))
    with progress_bar() as progress:
        rows = sweep(
            datasets,
            " ".join(args.methods or methods).replace(",", " ").split(),
            read_budgets(" ".join(args.budgets)) if args.budgets else budgets,
            args.repeats,
            prices={kind: getattr(args, f"price_{kind}") for kind in PRICES},
            training=given_settings(args, TRAINING),
            keep=(args.output or Workspace().root) / CELLS,
            progress=progress,
            **{name: getattr(args, name) for name in ("seed", "confidence", "groups", "workers", "dask")},
        )
    notes = _write(rows, args) if args.output else []
    if args.json:
        print_json({"curves": mean_curves(rows, args.measure), "rows": rows})
    else:
        print(*_report(rows, args), *notes, sep="\n\n")


def _paths(args: argparse.Namespace) -> list[str]:
    if not args.tasks:
        return args.files
    return [str(path) for folder in args.files for path in task_paths(Path(folder))]


def _report(rows: pd.DataFrame, args: argparse.Namespace) -> list[str]:
    table = summary_table(rows, args.measure, titles=True).reset_index().to_string(index=False)
    parts = [f"{measure_title(rows, args.measure)} in %, mean ± standard error\n{table}"]
    if rows["group"].nunique() == 1:
        by_title = answers.labels_needed(rows, args.target).rename(index=lambda name: series_named(name).title)
        needs = by_title.reset_index().to_string(index=False)
        heading = f"Labels needed for {100 * args.target:g}%, certified at {100 * args.confidence:g}% confidence"
        parts = [" ".join(answers.findings(rows)), *parts, f"{heading}\n{needs}"]
        parts.append(answers.trust(rows))
    return [*parts, *(f"{which} {reason}" for reason, which in failures(rows).items())]


def _prepare_output(args: argparse.Namespace, groups: int) -> None:
    from wsui.plots.export import TABLES
    from wsui.plots.styles import style_named

    style_named(args.style)
    images = (f"figure-{group + 1}.{kind}" for group in range(groups) for kind in _IMAGES)
    names = ("rows.csv", "figures.html", *(f"table.{kind}" for kind in TABLES), *images)
    check_outputs(args, *(args.output / name for name in names), resumed=args.output / CELLS, folder=args.output)
    args.output.mkdir(parents=True, exist_ok=True)


def _write(rows: pd.DataFrame, args: argparse.Namespace) -> list[str]:
    """Return what there is to say about the files."""
    from wsui.plots import browser, export
    from wsui.plots.budgets import budget_curves
    from wsui.plots.spec import spec_of

    folder: Path = args.output
    export.save(rows, folder / "rows.csv")
    for kind in export.TABLES:
        export.save(summary_table(rows, args.measure, titles=kind != "csv"), folder / f"table.{kind}")
    curves = (budget_curves(rows, args.measure, group=group) for group in group_names(rows))
    figures = [export.StyledFigure(spec_of(figure), args.style) for figure in curves]
    (folder / "figures.html").write_bytes(export.report(figures))
    if not browser.has_chrome():
        return [f"Wrote the rows, the table and figures.html to {folder}. {browser.NO_CHROME}"]
    for kind in _IMAGES:
        for number, image in enumerate(export.images(figures, kind), start=1):
            (folder / f"figure-{number}.{kind}").write_bytes(image)
    return [f"Wrote the rows, the table and the figures to {folder}."]
