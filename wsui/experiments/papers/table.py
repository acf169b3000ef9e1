"""The table of the papers' experiments: what each runs, and what was published.

The thesis is Dylan Sam, "Learning from Dependent Weak Supervision Sources" (2021), sections 5 and 7. The slides are
Hsuan-Tien Lin, "Learning with Limited Labeled Data" (2022).
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from wsui.errors import unknown
from wsui.experiments.sweep.plan import HALF
from wsui.methods.table import SURROGATES, THESIS_SWEEP, UNBIASED

THESIS, SLIDES = "Sam (2021)", "Lin (2022)"


@dataclass(frozen=True)
class Experiment:
    """One line of the table. ``claim`` is what its paper found, in our words."""

    name: str
    title: str
    paper: str
    reads: Literal["pairs", "domains", "items"]
    """Two-class tasks with votes, tasks of any number of classes with votes, or one dataset of labeled items."""
    shows: Literal["table", "groups", "tasks", "bags", "losses", "gradients"]
    methods: tuple[str, ...]
    claim: str
    _: KW_ONLY
    budgets: tuple[int | str, ...] = (HALF,)
    repeats: int = 1
    published: Mapping[tuple[str, ...], tuple[Any, ...]] = field(default_factory=dict)
    """The rows of the slides' table, by their labels. The thesis prints only ``TABLE_1``."""
    seconds: float = 0
    """Of one core, for all label models on one task of 2,000 items at one budget."""


GROUPS = 5
BAG_SIZES = (16, 32, 64, 128, 256)
UNSEEN = ("sheep", "dolphin", "bat", "seal", "blue+whale", "rat", "horse", "walrus", "giraffe", "bobcat")
"""The unseen classes of AwA2 in the split that the thesis uses, by Xian, Lampert, Schiele and Akata (2018)."""
GROUP_FIGURES = {1: 1, 4: 2, 5: 3, 2: 8, 3: 8}
PAIR_FIGURES = {("bat", "rat"): 4, ("giraffe", "horse"): 5, ("blue+whale", "dolphin"): 9, ("seal", "walrus"): 10}
DOMAIN_FIGURES = {"clipart": 6, "infograph": 7, "painting": 11, "quickdraw": 12, "real": 13, "sketch": 14}
DOMAIN_SAMPLES = (
    ("sea_turtle", "vase", "whale", "bird", "violin"),
    ("tornado", "trombone", "submarine", "feather", "zebra"),
)

# fmt: off
TABLE_1 = {  # Mean and standard error, in the order of THESIS_SWEEP.
    1: ((55.9, 2.7), (79.1, 1.1), (80.0, 1.8), (84.2, 0.9), (82.0, 1.1), (85.5, 0.9), (84.3, 1.3)),
    2: ((81.4, 1.7), (90.0, 0.7), (94.7, 0.4), (93.5, 0.5), (93.7, 0.4), (93.7, 0.5), (94.1, 0.4)),
    3: ((88.6, 1.1), (92.3, 1.0), (96.7, 0.3), (95.5, 0.5), (95.4, 0.3), (95.9, 0.3), (96.3, 0.2)),
    4: ((93.7, 0.9), (94.2, 0.6), (96.8, 0.2), (93.8, 0.8), (96.8, 0.2), (97.0, 0.3), (96.8, 0.2)),
    5: ((97.3, 0.9), (97.6, 0.6), (99.0, 0.2), (96.3, 0.7), (97.5, 0.3), (98.3, 0.3), (98.8, 0.2)),
}
_BASELINES = ("dawid-skene", "mv", "best-source")
_AMCL_BUDGETS = (10, 25, 50, 100, 200, 300)

EXPERIMENTS = {experiment.name: experiment for experiment in (
    Experiment("table-1", "Table 1: PGMV and its baselines", THESIS, "pairs", "table", THESIS_SWEEP,
               "On the hardest fifth of the AwA2 tasks, PGMV (pairwise) leads with 85.5%.",
               repeats=5, seconds=2),
    Experiment("pgmv-curves", "Figures 1 to 3 and 8: PGMV with fewer labels", THESIS, "pairs", "groups",
               ("dawid-skene", "all", "pgmv", "pgmv-p", "pgmv-d"),
               "PGMV is ahead of Dawid-Skene on the hardest tasks, and about a point behind on the easiest.",
               budgets=(10, 30, 100, HALF), repeats=3, seconds=1.5),
    Experiment("amcl-pairs", "Figures 4, 5, 9 and 10: AMCL on two classes", THESIS, "pairs", "tasks",
               ("amcl-lr", "amcl-cc", "all", "pgmv-p", *_BASELINES),
               "On image features, AMCL (logistic) is never behind PGMV or adversarial label learning.",
               budgets=_AMCL_BUDGETS, repeats=5, seconds=1.5),
    Experiment("amcl-domains", "Figures 6, 7 and 11 to 14: AMCL across domains", THESIS, "domains", "tasks",
               ("amcl-cc", *_BASELINES),
               "On DomainNet's Clipart and Infograph, AMCL (weighted vote) is never behind a baseline.",
               budgets=_AMCL_BUDGETS, repeats=5, seconds=0.5),
    Experiment("bag-size", "Accuracy against bag size, with and without VAT", SLIDES, "items", "bags",
               ("llp", "llp-vat"),
               "VAT adds up to 3.6 points, and loses only on SVHN in bags of 256.",
               published={("SVHN", "llp"): (95.28, 95.20, 94.41, 88.93, 12.64),
                          ("SVHN", "llp-vat"): (95.66, 95.73, 94.60, 91.24, 11.18),
                          ("CIFAR-10", "llp"): (88.77, 85.02, 70.68, 47.48, 38.69),
                          ("CIFAR-10", "llp-vat"): (89.30, 85.41, 72.49, 50.78, 41.62),
                          ("CIFAR-100", "llp"): (58.58, 48.09, 20.66, 5.82, 2.82),
                          ("CIFAR-100", "llp-vat"): (59.47, 48.98, 22.84, 9.40, 3.29)}),
    Experiment("ure-scl", "Complementary labels: URE against SCL", SLIDES, "items", "losses",
               (UNBIASED, SURROGATES[1]),
               "The surrogate loss (SCL) is 5 to 38 points ahead of the unbiased risk (URE).",
               published={("MNIST", "linear"): (85.0, 90.2), ("MNIST", "mlp"): (80.1, 92.5),
                          ("CIFAR-10", "resnet"): (10.9, 49.2), ("CIFAR-10", "densenet"): (29.1, 54.4)}),
    Experiment("gradients", "Complementary labels: the gradients' error and direction", SLIDES, "items", "gradients",
               (UNBIASED, *SURROGATES),
               "The unbiased risk has no bias but a large variance. Surrogate losses have little of either, and "
               "their gradients point closer to the target.",
               published={(UNBIASED,): ("0", "large", "large", "low"),
                          ("Surrogate loss",): ("small", "small", "small", "high")}),
)}
# fmt: on


def experiment_named(name: str) -> Experiment:
    """Look an experiment up, or refuse the name."""
    if name not in EXPERIMENTS:
        raise unknown("experiment", name, EXPERIMENTS)
    return EXPERIMENTS[name]


def table_1(group: int) -> dict[str, tuple[float, float]]:
    """The published mean and standard error of each method in a group, in percent."""
    return dict(zip(THESIS_SWEEP, TABLE_1[group], strict=False))
