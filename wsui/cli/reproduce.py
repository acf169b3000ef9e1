"""``wsui reproduce``: run an experiment of the thesis or the slides, beside its published values."""

import argparse
from pathlib import Path

from wsui.cli.common import add_json_argument, add_overwrite_argument, check_outputs, print_json, progress_bar
from wsui.cli.train import add_settings, given_settings
from wsui.experiments.papers.results import Reproduction
from wsui.experiments.papers.running import reproduce
from wsui.experiments.papers.table import EXPERIMENTS
from wsui.experiments.sweep.plan import TRAINING
from wsui.jobs.sweep import CELLS
from wsui.workspace import Workspace

_FILES = ("rows.csv", "table.csv", "table.tex", "table.md", "figures.html", "figures.pptx")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    titles = "; ".join(f"{name} ({one.title})" for name, one in EXPERIMENTS.items())
    add("experiment", metavar="EXPERIMENT", choices=EXPERIMENTS, help=titles)
    add("file", metavar="PATH", nargs="?", help="a folder of tasks, or for the slides one dataset (default: a demo)")
    add("--repeats", type=int, help="default: the thesis's, or 1 for the slides")
    add("--seed", type=int, default=0)
    add("--workers", type=int, help="processes (default: one per core)")
    add("-o", "--output", type=Path, metavar="FOLDER", help=f"write {', '.join(_FILES)} here")
    add("--style", default="slide", help="of the figures: slide (default), dark, paper, paper-wide or poster")
    add_overwrite_argument(parser)
    add_json_argument(parser)
    add_settings(parser.add_argument_group("for networks"), TRAINING)


def run(args: argparse.Namespace) -> None:
    if folder := args.output:
        from wsui.plots.styles import style_named

        style_named(args.style)
        check_outputs(args, *(folder / name for name in _FILES), resumed=folder / CELLS, folder=folder)
        folder.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        result = reproduce(
            args.experiment,
            args.file,
            training=given_settings(args, TRAINING),
            keep=(folder or Workspace().root) / CELLS,
            progress=progress,
            **{name: getattr(args, name) for name in ("repeats", "seed", "workers")},
        )
    written = [_write(result, folder, args.style)] if folder else []
    if args.json:
        print_json({"finding": result.finding, "table": result.table.reset_index(), "rows": result.rows})
    else:
        published = f"{result.experiment.paper}: {result.experiment.claim}"
        table = f"{result.caption}\n{result.table.reset_index().to_string(index=False)}"
        print(f"{result.finding}\n{published}", table, *result.notes, *written, sep="\n\n")


def _write(result: Reproduction, folder: Path, style: str) -> str:
    from wsui.plots import browser, export
    from wsui.plots.papers import paper_figures

    rows, *tables, report, deck = (folder / name for name in _FILES)
    export.save(result.rows, rows)
    for path in tables:
        export.save(result.table, path)
    export.save_all(figures := paper_figures(result), report, style)
    if not browser.has_chrome():
        return f"Wrote the rows, the table and {report.name} to {folder}. {browser.NO_CHROME}"
    export.save_all(figures, deck, style)
    return f"Wrote the rows, the table, {report.name} and {deck.name} to {folder}."
