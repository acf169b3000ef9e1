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
from wsui.methods.table import TRAINING_METHODS, Method, method_named


@dataclass(frozen=True)
class Supervision:
    """A kind of label. ``targets`` is its class, as ``module:class`` within ``wsui.learning``."""

    title: str
    is_in: Callable[[Dataset], object]
    targets: str


# fmt: off
SUPERVISION = {
    "votes": Supervision("votes", lambda data: data.votes.count, "targets:VoteTargets"),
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


def kinds_fitted(method: Method, present: tuple[str, ...]) -> tuple[str, ...]:
    """Of the kinds that are present, those whose loss the method lowers: its own, or all, and always the gold."""
    own = ("gold",) if method.raw_votes else (*method.needs, "gold")
    return tuple(kind for kind in present if kind in own or not method.needs)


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
        missing = [kind for kind in needs if kind not in kinds_in(data)][:1] or SUPERVISION
        wanted = " or ".join(SUPERVISION[kind].title for kind in missing)
        advice = f"Use {', '.join(others)} instead." if others else "Add some first."
        raise InputError(f"{method} needs {wanted}, and the dataset has none. {advice}")
    if settings.backbone is not None:
        check_backbone(data, settings.backbone)
    if settings.model not in (None, *models_for(data, settings.backbone)):
        given = "a backbone gives features" if settings.backbone else "these items have none"
        raise InputError(f"The model {settings.model} reads images, and {given}. Use linear or mlp.")
