"""The kinds of label that training learns from, and whether a method applies to a dataset. Loads no torch.

A new kind is a subclass of ``targets.Targets``, which holds its loss, and a line of ``SUPERVISION``.
"""

from collections.abc import Callable
from dataclasses import dataclass

from wsui.content.embeddings import check_backbone
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.learning.options import input_kind, models_for
from wsui.learning.settings import TrainingSettings
from wsui.methods.positives import lone_class
from wsui.methods.table import DEFAULT_METHOD, TRAINING_METHODS, Method, method_named

FEW_LABELS = 3
"""Votes count as noisy labels where no item has more than this many."""


@dataclass(frozen=True)
class Supervision:
    """A kind of label. ``targets`` is its class, as ``module:class`` within ``wsui.learning``."""

    title: str
    is_in: Callable[[Dataset], object]
    targets: str
    made_of: tuple[str, ...] = ()
    """The kinds of which this is another reading."""
    meaning: str = ""
    """What it takes, for one who is told that it is missing."""


def _has_noisy_labels(data: Dataset) -> bool:
    data = data.for_fit()
    several_classes = data.votes.totals.any(axis=0).sum() > 1
    return bool(several_classes and 0 < data.votes.per_item[data.gold < 0].max(initial=0) <= FEW_LABELS)


# fmt: off
SUPERVISION = {
    "votes": Supervision("votes", lambda data: data.votes.count, "targets:VoteTargets"),
    "noisy": Supervision("noisy labels", _has_noisy_labels, "noisy:NoisyTargets", ("votes",),
                         f"votes for several classes, and at most {FEW_LABELS} on an item without gold"),
    "positives": Supervision("positives only", lambda data: lone_class(data.for_fit()) is not None,
                             "positives:PositiveTargets", ("votes", "gold"),
                             "two classes, of which the votes and the gold name one, with no random gold"),
    "bags": Supervision("bag proportions", lambda data: data.bags is not None and (data.bags >= 0).any(),
                        "targets:BagTargets"),
    "complementary": Supervision("complementary labels",
                                 lambda data: data.complementary is not None and data.complementary.any(),
                                 "targets:ComplementaryTargets"),
    "gold": Supervision("gold labels", lambda data: len(data.for_fit().gold_items), "targets:GoldTargets"),
}
"""Gold comes last, so that it has the last word on an item's class."""
# fmt: on


def kinds_in(data: Dataset) -> tuple[str, ...]:
    """The kinds of label that a fit may use."""
    return tuple(name for name, kind in SUPERVISION.items() if kind.is_in(data))


def kinds_fitted(method: Method, present: tuple[str, ...], settings: TrainingSettings) -> tuple[str, ...]:
    """Of the kinds that are present, those whose loss the method lowers: its own and the gold, or all.

    The method for all kinds takes votes as votes beside other weak labels, or if the user names a label model.
    Positives hold the gold already.
    """
    if method.needs:
        own = {"gold"} if method.raw_votes else {*method.needs, "gold"}
    else:
        usual = isinstance(settings.label_model, str) and settings.label_model == DEFAULT_METHOD
        as_votes = {"bags", "complementary"} & set(present) or ("votes" in present and not usual)
        own = {kind for kind in present if not (as_votes and SUPERVISION[kind].made_of)}
    return ("positives",) if "positives" in own else tuple(kind for kind in present if kind in own)


def kinds_in_words(present: tuple[str, ...]) -> list[str]:
    """The titles of these kinds, with each label named once.

    >>> kinds_in_words(("votes", "noisy", "gold")), kinds_in_words(("positives", "gold"))
    (['votes', 'gold labels'], ['positives only'])
    """
    hidden = SUPERVISION["positives"].made_of if "positives" in present else ("noisy",)
    return [SUPERVISION[kind].title for kind in present if kind not in hidden]


def methods_for(data: Dataset) -> list[str]:
    """The training methods that apply, the default first.

    >>> methods_for(Dataset.from_arrays(None, features=[1, 2], bags=[0, 0], proportions=[[0.5, 0.5]]))
    ['auto', 'llp', 'llp-vat', 'llp-ot']
    """
    return methods_on(kinds_in(data)) if input_kind(data) else []


def methods_on(present: tuple[str, ...]) -> list[str]:
    """The training methods that these kinds of label are enough for."""
    return [name for name, method in TRAINING_METHODS.items() if present and set(present) >= set(method.needs)]


def check(data: Dataset, method: str, settings: TrainingSettings) -> None:
    """Refuse a run that cannot be trained, before any work is done."""
    if not isinstance(data, Dataset):
        raise InputError("train takes a Dataset. Make one with wsui.load or wsui.Dataset.from_arrays.")
    needs = method_named(method, TRAINING_METHODS).needs
    if input_kind(data) is None:
        raise InputError("A network needs images, features or text to learn from, and these items have none.")
    if method not in (others := methods_for(data)):
        if not others:
            raise InputError(f"{method} needs labels of some kind, and the dataset has none. Add some first.")
        kind = next(SUPERVISION[kind] for kind in needs if kind not in kinds_in(data))
        lack = f": {kind.meaning}" if kind.meaning else ", and the dataset has none"
        raise InputError(f"{method} needs {kind.title}{lack}. Use {', '.join(others)} instead.")
    if settings.backbone is not None:
        check_backbone(data, settings.backbone)
    if settings.model not in (None, *models_for(data, settings.backbone)):
        given = "a backbone gives features" if settings.backbone else "these items have none"
        raise InputError(f"The model {settings.model} reads images, and {given}. Use linear or mlp.")
