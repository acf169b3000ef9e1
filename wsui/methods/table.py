"""The table of methods: label models and training methods. Pages, sweeps, plots and commands ask it about them.

A label model is a function ``(data, *, seed, progress, confidence, <settings>)`` that names only the keywords it
needs. It sees no hidden truth, and raises ``InputError`` with a plain reason for data that it does not apply to.

A training method is a function ``(trainer, labels, stage)`` that gives a network. One that differs only in its loss
has the function ``ON_LOSSES``, and names that ``loss``.
"""

import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pkgutil import resolve_name
from typing import Any, Literal

from wsui.data.dataset import Dataset
from wsui.errors import InputError, unknown
from wsui.methods.model import FittedLabelModel
from wsui.progress import Progress, silent


@dataclass(frozen=True)
class Setting:
    """A keyword of a method, with what a page needs to offer it.

    A "content" setting is a switch that matters only where the items have content. A "confidence" setting is None or
    the user's confidence level. A "choice" is one of ``choices``. A "count" is a whole number, or None for automatic.
    A "number" is positive, a "switch" is on or off, and an "array" can only be given in Python.
    """

    name: str
    title: str
    help: str
    kind: Literal["content", "confidence", "choice", "count", "number", "switch", "array"]
    default: Any = None
    choices: tuple[Any, ...] = ()
    _: KW_ONLY
    least: int = 1
    """The lowest count."""
    takes_array: bool = False
    """In Python, an array may stand in for the name of a choice."""
    about: str | None = None
    """What a run must read for the setting to matter: "pixels", or a kind of label."""
    words: str = ""
    """How a value other than the default is written in a run's title."""


@dataclass(frozen=True)
class Method:
    """One line of the table. ``name`` is for code, files and options; ``title`` is for people."""

    name: str
    title: str
    summary: str
    home: str
    """Its function, as ``module:function`` within ``wsui``."""
    needs: tuple[str, ...]
    """The kinds of label that it cannot do without, the one that it learns from first. Empty if any kind will do."""
    _: KW_ONLY
    colour: str
    """A colour of the plots' palette. Marker and dash follow from the place in the table."""
    settings: tuple[Setting, ...] = ()
    baseline: bool = False
    """Every leaderboard includes it."""
    slow: bool = False
    """Leaderboards and sweeps fit it after the others."""
    refit: bool = False
    """A certificate may fit it again on part of the gold, and test that on the rest."""
    aim: Literal["plug-in", "certified"] | None = None
    """For a search of subsets, the error that it minimises."""
    program: Literal["pairwise", "distribution"] | None = None
    """For a search of subsets, the worst-case program that it always uses."""
    loss: str | None = None
    """For a training method, the ``module:function`` that replaces the usual loss of its kind of label."""
    raw_votes: bool = False
    """For a training method, that it reads the sources' votes itself, with no label model."""

    @property
    def function(self) -> Callable[..., Any]:
        """Imported on first use, so that reading the table loads neither torch nor a solver."""
        return resolve_name(f"wsui.{self.home}")

    @property
    def loss_function(self) -> Callable[..., Any]:
        """From a batch's logits and labels to a loss per item."""
        return resolve_name(f"wsui.{self.loss}")

    @property
    def trained(self) -> bool:
        """Whether it trains a network, by ``wsui.train``. The others are label models, for ``wsui.fit``."""
        return self.home.startswith("learning.")

    @property
    def supervision(self) -> str:
        """The kind of label that it learns from, or "any"."""
        return self.needs[0] if self.needs else "any"


VOTES, GOLD, BOTH, BAGS, RULED_OUT = ("votes",), ("gold",), ("votes", "gold"), ("bags",), ("complementary",)
NOISY, POSITIVES = ("noisy",), ("positives",)
ON_LOSSES = "learning.training:train_on_losses"

# fmt: off
CONTENT = Setting("use_content", "Use the items' content",
                  "Their features, text or pixels. Without it, the model sees only the votes.", "content", True)
RISKS = Setting("risk_confidence", "Widen the risks to intervals",
                "Lets the adversary move each source's error rate within its confidence interval.", "confidence")
SMOOTHING = Setting("smoothing", "Smoothing of the adversary",
                    "Near 0 this is the exact minimax, which with weak features makes all classes equally likely.",
                    "choice", 1.0, (0.001, 0.01, 0.1, 1.0, 10.0))
SHORTLIST = Setting("shortlist", "Sources to search", "How many of the most promising sources are searched.", "count")

TABLE = {method.name: method for method in (
    Method("auto", "Auto", "Blends several views of the votes and the content, weighted by the gold.",
           "methods.auto:fit", (), colour="blue", settings=(CONTENT,), slow=True, refit=True),
    Method("auto-certified", "Auto (certified)",
           "Auto fitted on part of the gold, so that the rest tests these very labels.",
           "certificates.auto_certified:fit", (), colour="sky", slow=True),
    Method("mv", "Majority vote", "The majority vote of all sources.",
           "methods.majority:fit_all", VOTES, colour="orange", baseline=True),
    Method("mv-flip", "Majority vote (flipped)", "The majority vote, with sources that are mostly wrong flipped.",
           "methods.majority:fit_flipped", VOTES, colour="olive"),
    Method("best-source", "Best source", "The single source that does best on the gold.",
           "methods.majority:fit_best_source", BOTH, colour="sky"),
    Method("constant", "Constant guess", "The most common gold class, for every item.",
           "methods.majority:fit_constant", (), colour="grey", baseline=True),
    Method("gold-only", "Gold only", "Logistic regression on the gold items alone.",
           "methods.gold_only:fit", GOLD, colour="grey", settings=(CONTENT,), refit=True),
    Method("dawid-skene", "Dawid-Skene", "A confusion matrix per source, assuming independent errors.",
           "methods.dawid_skene:fit", VOTES, colour="pink", refit=True),
    Method("pgmv", "PGMV (three sources)", "The three sources with the lowest plug-in worst case.",
           "methods.pgmv:fit_triple", BOTH, colour="sky", settings=(SHORTLIST,), aim="plug-in"),
    Method("pgmv-p", "PGMV (pairwise)", "A greedy search of subsets under the pairwise program.",
           "methods.pgmv:fit_pairwise", BOTH, colour="green", settings=(SHORTLIST,), slow=True,
           aim="plug-in", program="pairwise"),
    Method("pgmv-d", "PGMV (distribution)", "A greedy search of subsets under the distribution program.",
           "methods.pgmv:fit_distribution", BOTH, colour="indigo", settings=(SHORTLIST,), slow=True,
           aim="plug-in", program="distribution"),
    Method("pgmv-certified", "PGMV (certified)", "The subset with the lowest certified error.",
           "certificates.pgmv_certified:fit", BOTH, colour="green", aim="certified"),
    Method("amcl-cc", "AMCL (weighted vote)", "The weighted vote with the lowest worst-case Brier loss.",
           "methods.amcl_cc:fit", BOTH, colour="red", settings=(RISKS,), slow=True, refit=True),
    Method("amcl-lr", "AMCL (logistic)", "Logistic regression with the lowest worst-case cross-entropy.",
           "methods.amcl_lr:fit", BOTH, colour="red", settings=(CONTENT, RISKS, SMOOTHING), slow=True, refit=True),
    Method("minimax", "Minimax rule", "The rule with the lowest worst-case error of all.",
           "methods.minimax:fit", BOTH, colour="indigo", settings=(RISKS,), slow=True, refit=True),
    Method("all", "Adversarial label learning", "A classifier that is trained against the worst labeling.",
           "methods.adversarial_labels:fit", BOTH, colour="wine", settings=(CONTENT, RISKS), slow=True, refit=True),

    Method("train-auto", "Auto (network)",
           "Uses every label at hand, tries self-training, and keeps what held-out weak labels favour.",
           "learning.auto:train_auto", (), colour="blue"),
    Method("end-model", "End model", "Fits a label model's probabilities.",
           ON_LOSSES, VOTES, colour="indigo"),
    Method("amcl", "AMCL (network)",
           "Lowers the worst-case risk over all labelings that fit the sources' risks on the gold.",
           "learning.amcl:train_amcl", BOTH, colour="red", raw_votes=True),
    Method("llp", "Proportion matching", "Matches each bag's mean prediction to its proportions.",
           ON_LOSSES, BAGS, colour="green"),
    Method("llp-vat", "Proportions with VAT",
           "Matches the proportions, and resists small adversarial changes of the input.",
           "learning.llp:train_vat", BAGS, colour="olive"),
    Method("llp-ot", "Proportions with optimal transport",
           "Assigns labels within each bag to match its proportions, then fits them.",
           "learning.llp:train_transport", BAGS, colour="sky"),
    Method("ure", "Unbiased risk", "The unbiased risk estimator, which can go negative and overfit.",
           ON_LOSSES, RULED_OUT, colour="wine", loss="learning.losses:ure"),
    Method("ure-nn", "Unbiased risk (non-negative)", "The unbiased estimator, with each class's risk clipped at zero.",
           ON_LOSSES, RULED_OUT, colour="pink", loss="learning.losses:ure_nn"),
    Method("ure-ga", "Unbiased risk (gradient ascent)",
           "The unbiased estimator, climbing back where a class's risk is negative.",
           ON_LOSSES, RULED_OUT, colour="wine", loss="learning.losses:ure_ga"),
    Method("scl-nl", "Surrogate loss (log)", "Maximises the likelihood of the classes that are not ruled out.",
           ON_LOSSES, RULED_OUT, colour="orange", loss="learning.losses:scl_nl"),
    Method("scl-exp", "Surrogate loss (exponential)",
           "Minimises the exponential of the ruled-out classes' probability.",
           ON_LOSSES, RULED_OUT, colour="red", loss="learning.losses:scl_exp"),
    Method("forward", "Forward correction", "Models how the labels arise, for biased or noisy complementary labels.",
           ON_LOSSES, RULED_OUT, colour="pink"),
    Method("gce", "Robust loss", "The generalised cross-entropy, which learns little from labels that look wrong.",
           ON_LOSSES, NOISY, colour="olive", loss="learning.noisy:gce"),
    Method("forward-noisy", "Forward correction of noise",
           "Estimates which classes get which wrong labels, and models that.",
           ON_LOSSES, NOISY, colour="sky"),
    Method("upu", "Unbiased PU risk", "The unbiased risk from positives and unlabeled items, which can overfit.",
           ON_LOSSES, POSITIVES, colour="wine", loss="learning.positives:upu"),
    Method("nnpu", "Non-negative PU risk", "The risk from positives and unlabeled items, kept from going below zero.",
           ON_LOSSES, POSITIVES, colour="indigo", loss="learning.positives:nnpu"),
    Method("supervised", "Gold only (network)", "The baseline: the gold alone.",
           ON_LOSSES, GOLD, colour="grey"),
)}
# fmt: on

LABEL_MODELS = {name: method for name, method in TABLE.items() if not method.trained}
TRAINING_METHODS = {name.removeprefix("train-"): method for name, method in TABLE.items() if method.trained}
"""By the names that ``wsui.train`` takes, where "train-auto" is "auto"."""

DEFAULT_METHOD = "auto"
GOLD_BASELINE = "supervised"
UNBIASED, SURROGATES = "ure", ("scl-nl", "scl-exp")
"""The losses that the diagnostics of complementary labels compare."""
DEFAULT_SWEEP = ("auto", "mv", "dawid-skene", "gold-only")
DEFAULT_SWEEP_WITHOUT_SOURCES = ("scl-nl", "llp", "supervised")
THESIS_SWEEP = ("mv", "mv-flip", "dawid-skene", "all", "pgmv", "pgmv-p", "pgmv-d", "auto")


def title(name: str) -> str:
    """A method's title. Any other name, such as that of a saved subset, is its own title.

    >>> title("mv"), title("my subset")
    ('Majority vote', 'my subset')
    """
    return TABLE[name].title if name in TABLE else name


def method_named(name: str, among: dict[str, Method] = LABEL_MODELS) -> Method:
    """Look a method up, or refuse the name."""
    if name not in among:
        raise unknown("method", name, among)
    return among[name]


def fit_model(
    data: Dataset, method: str, seed: int = 0, progress: Progress = silent, confidence: float = 0.95, **settings: Any
) -> FittedLabelModel:
    """Fit a label model without certifying it, as folds and sweeps need."""
    function = method_named(method).function
    accepted = list(inspect.signature(function).parameters)[1:]
    common = {"seed": seed, "progress": progress, "confidence": confidence}
    own = [name for name in accepted if name not in common]
    for name in settings:
        if name not in own:
            raise unknown(f"setting of {method}", name, own) if own else InputError(f"{method} has no settings.")
    return function(data.for_fit(), **{name: value for name, value in common.items() if name in accepted}, **settings)
