"""What can be asked to vote on a dataset's items: a definition from ``wsui.sources``, or a function of a row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.dataset import Dataset
from wsui.data.spelling import match_classes
from wsui.data.votes import Votes, row_blocks
from wsui.errors import InputError, listed
from wsui.progress import Progress


@runtime_checkable
class Voter(Protocol):
    """What ``add_sources`` needs of a source. ``wsui.sources.definition.Definition`` describes each part."""

    kind: ClassVar[str]

    @property
    def name(self) -> str: ...

    def prepared(self, data: Dataset, progress: Progress) -> Self: ...

    def vote(self, data: Dataset, progress: Progress) -> np.ndarray: ...

    def to_values(self) -> Mapping[str, Any] | None: ...


@dataclass(frozen=True)
class RowFunction:
    """A function of a row, such as a Snorkel labeling function. Only its votes are kept, since code is never stored."""

    kind: ClassVar[str] = "function"
    name: str
    function: Callable[[pd.Series], Any]

    def prepared(self, data: Dataset, progress: Progress) -> Self:
        return self

    def vote(self, data: Dataset, progress: Progress) -> np.ndarray:
        rows, answers = data.content_frame().astype(object), []
        for block in row_blocks(len(data)):
            progress(block.start / len(data), f"Running {self.name}")
            answers += [self.function(row) for _, row in rows[block].iterrows()]
        try:
            numbers = {answer: self._class_number(answer, data.classes) for answer in set(answers)}
        except TypeError as error:
            raise InputError(f"The function {listed([self.name])} must return one class for each item.") from error
        return np.array([numbers[answer] for answer in answers])

    def _class_number(self, answer: Any, classes: tuple[str, ...]) -> int:
        if pd.isna(answer):
            return -1
        if not isinstance(answer, str | bool | np.bool_) and answer in range(-1, len(classes)):
            return int(answer)
        if (number := match_classes([answer], classes)[0]) < -1:
            raise InputError(
                f"The function {listed([self.name])} returned {listed([answer])}. It must return one of the classes "
                f"{listed(classes)} or its number, and None or -1 to abstain."
            )
        return int(number)

    def to_values(self) -> None:
        return None


def as_voter(source: object) -> Voter:
    """A definition as it is, or a function under its own name."""
    if isinstance(source, Voter) and not isinstance(source, type):
        return source
    if not callable(source) or isinstance(source, type):
        raise InputError(f"A source is a Rule(...), ZeroShot(...), LLM(...) or function, not {listed([source])}.")
    name = getattr(source, "name", None) or getattr(source, "__name__", "<lambda>")
    return RowFunction("function" if name == "<lambda>" else str(name), source)


def votes_of(voter: Voter, data: Dataset, progress: Progress) -> tuple[Votes, dict[str, Any] | None]:
    """A new source's votes, and its ``Source.definition``. It sees no more of the labels than a fit does."""
    visible = data.for_fit()
    voter = voter.prepared(visible, progress)
    votes, values = as_votes(voter.vote(visible, progress), len(data), len(data.classes)), voter.to_values()
    if values is None:
        return votes, None
    return votes, {"kind": voter.kind, "values": values, "classes": {name: name for name in data.classes}}


def as_votes(cast: np.ndarray, n_items: int, n_classes: int) -> Votes:
    """What ``Voter.vote`` gave, as the votes of one source."""
    return validation.hold_votes(validation.votes(cast[:, None]), n_items, n_classes)
