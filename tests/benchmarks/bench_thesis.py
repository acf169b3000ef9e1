"""The thesis's Table 1 and Figures 1 to 7, and the README's plot. Redraws the images, in many minutes."""

import sys
import tempfile

import pandas as pd
from PIL import Image

import wsui
from tests.support import ROOT, real, shared
from wsui import plots
from wsui.cli import main as command_line
from wsui.experiments.sweep.summary import group_names, summary_table
from wsui.plots.tables import markdown

IMAGES = ROOT / "docs" / "images"
BASELINES = ["dawid-skene", "mv", "best-source"]
AMCL_TASKS = {
    "bat-rat": ("awa2_pairs/awa2_bat_vs_rat", "AwA2: bat against rat", ["all", "pgmv-p"]),
    "horse-giraffe": ("awa2_pairs/awa2_horse_vs_giraffe", "AwA2: horse against giraffe", ["all", "pgmv-p"]),
    "domainnet": ("votes/domainnet_an2024", "DomainNet, five classes", []),
    "amcl-example": ("votes/amcl_example", "The AMCL authors' example, five classes", []),
}


def draw(figure, path, style="paper", width=720):
    """A small file, as it goes into the repository."""
    plots.save(figure, path, style)
    image = Image.open(path).convert("RGB")
    image.thumbnail((width, 2 * width), Image.Resampling.LANCZOS)
    image.quantize(255, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def pgmv():
    with tempfile.TemporaryDirectory() as folder:
        command_line(["sweep", "--tasks", str(shared("data/awa2_pairs")), "--thesis", "-o", folder])
        rows = pd.read_csv(f"{folder}/rows.csv")
    for number, group in enumerate((1, 4, 5), start=1):
        figure = plots.budget_curves(rows[~rows["method"].str.startswith("mv")], group=group)
        title = f"AwA2 ({group}): {group_names(rows)[group]}"
        draw(plots.edit(figure, title=title), IMAGES / f"thesis-{number}.png")


def amcl():
    for name, (task, title, others) in AMCL_TASKS.items():
        rows = wsui.sweep(real(task), ["amcl-cc", *others, *BASELINES], [10, 25, 50, 100, 200, 300], repeats=5)
        print(title, markdown(summary_table(rows)), sep="\n")
        draw(plots.edit(plots.budget_curves(rows), title=title), IMAGES / f"thesis-{name}.png")


def readme():
    rows = wsui.sweep(real("votes/crowd_rte"), ["auto", "mv", "gold-only"], [10, 25, 50, 100, 200, 400], repeats=10)
    print(markdown(summary_table(rows)))
    figure = plots.edit(plots.budget_curves(rows), title="Accuracy against gold labels on RTE, with 164 crowd workers")
    draw(figure, ROOT / "assets" / "budgets.png", "paper-wide", 1200)


def main():
    parts = {"pgmv": pgmv, "amcl": amcl, "readme": readme}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
