"""The thesis's Table 1 and figures, and the README's plot. Redraws the images, in many minutes."""

import sys
from dataclasses import replace

from PIL import Image

import wsui
from tests.support import ROOT, real, shared
from wsui import plots
from wsui.plots.tables import markdown

IMAGES = ROOT / "docs" / "images"
DOMAIN_TASKS = {"domainnet_an2024": "DomainNet, five classes", "amcl_example": "The AMCL authors' example"}


def draw(figure, path, style="paper-wide", width=800):
    """A small file, as it goes into the repository."""
    plots.save(figure, path, style)
    image = Image.open(path).convert("RGB")
    image.thumbnail((width, 2 * width), Image.Resampling.LANCZOS)
    image.quantize(255, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def reproduce(experiment, data, *images):
    """Print the table, and draw the figures that are given a name."""
    result = wsui.reproduce(experiment, data, keep=wsui.Workspace().root / "sweep-cells.jsonl")
    print(result.caption, markdown(result.table), result.finding, *result.notes, sep="\n", flush=True)
    for name, figure in zip(images, plots.paper_figures(result), strict=False):
        if name:
            draw(figure, IMAGES / f"thesis-{name}.png")


def pgmv():
    reproduce("table-1", shared("data/awa2_pairs"))
    reproduce("pgmv-curves", shared("data/awa2_pairs"), 1, None, 3)


def amcl():
    reproduce("amcl-pairs", shared("data/awa2_pairs"), "bat-rat", "horse-giraffe")
    tasks = [replace(real(f"votes/{task}"), name=name) for task, name in DOMAIN_TASKS.items()]
    reproduce("amcl-domains", tasks, "domainnet", "amcl-example")


def readme():
    rows = wsui.sweep(real("votes/crowd_rte"), ["auto", "mv", "gold-only"], [10, 25, 50, 100, 200, 400], repeats=10)
    print(markdown(wsui.summary_table(rows)))
    figure = plots.edit(plots.budget_curves(rows), title="Accuracy against gold labels on RTE, with 164 crowd workers")
    draw(figure, ROOT / "assets" / "budgets.png", "paper-wide", 1200)


def main():
    parts = {"pgmv": pgmv, "amcl": amcl, "readme": readme}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
