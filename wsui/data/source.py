"""What a dataset knows about each of its sources, apart from the votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

ZERO_SHOT = "zero-shot"
"""The kind of definition that is computed from the names of the classes."""


@dataclass(frozen=True, slots=True)
class Source:
    """A rule, a model or a person that votes. Its votes are a column of ``Dataset.all_votes``.

    >>> source = Source("keywords", "keywords", made=1, switched=(3,))
    >>> [source.in_use_at(version) for version in range(4)]
    [False, True, True, False]
    """

    name: str
    id: str
    """The name that it was first given. Renaming leaves this as it is."""
    made: int = 0
    """The dataset's version when the source was added or last changed. It may have seen all the older gold."""
    switched: tuple[int, ...] = ()
    """The versions at which it was left out, taken back, left out again, and so on."""
    definition: Mapping[str, Any] | None = None
    """Where wsui made the source: its "kind", the "values" from which it can vote on new items, and the "classes"
    that it was made with, each with its present name."""
    deleted: bool = False
    """A deleted source, or the earlier form of an edited one. It is hidden, and kept only as some gold tests it."""

    @property
    def in_use(self) -> bool:
        return len(self.switched) % 2 == 0

    @property
    def may_memorise(self) -> bool:
        """Whether it may know the gold that is older than it, item by item. A few words per class cannot."""
        return self.definition is None or self.definition.get("kind") != ZERO_SHOT

    def in_use_at(self, version: int) -> bool:
        return self.made <= version and sum(switch <= version for switch in self.switched) % 2 == 0
