"""What a user can say about their files, where reading them unaided would be a guess."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wsui.errors import unknown

ROLES = {
    "vote": "a source's votes; in a long table, the answers",
    "id": "the item's id",
    "worker": "who gave the row's answer; makes this a long table",
    "gold": "true labels, which fits may use",
    "truth": "hidden truth: true labels for scoring only",
    "origin": "how each gold label was chosen",
    "text": "the item's text",
    "image": "the item's image",
    "feature": "a number that describes the item",
    "split": "train, validation or test",
    "bag": "the item's bag",
    "proportion": "a class's count or share in each bag",
    "complementary": "a class that the item is not",
    "status": "rows that say Rejected here are skipped",
    "ignore": "left out",
}
ONE_COLUMN = frozenset({"id", "worker", "gold", "truth", "origin", "image", "split", "bag", "status"})
"""The roles that only one column of a table can have."""
PARTS = {
    "votes": "votes, or the items' content",
    "gold": "gold labels",
    "features": "features",
    "bags": "each item's bag",
    "proportions": "proportions per bag",
    "ignore": "left out",
}
CODINGS = {
    "snorkel": "-1 abstains, or is unknown gold (Snorkel's coding)",
    "flyingsquid": "-1 and 1 are the classes, and 0 abstains (FlyingSquid's coding)",
    "classes": "Every value is a class, -1 too",
}


@dataclass(frozen=True)
class Options:
    """The keywords of ``wsui.load`` that say how to read. See there for each one."""

    roles: Mapping[str, str] = dataclasses.field(default_factory=dict)
    files: Mapping[str, str] = dataclasses.field(default_factory=dict)
    coding: str | None = None
    classes: Sequence[object] | None = None
    abstain: Sequence[object] | None = None
    merge: Mapping[str, str] = dataclasses.field(default_factory=dict)
    field: str | None = None
    decimal: str | None = None
    header: int | Mapping[str, int] | None = None
    sheet: str | Mapping[str, str] | None = None
    separator: str | Mapping[str, str] | None = None
    encoding: str | Mapping[str, str] | None = None
    within: Sequence[Path] | None = None

    def __post_init__(self) -> None:
        for kind, given, known in (
            ("role", self.roles.values(), ROLES),
            ("kind of file", self.files.values(), PARTS),
            ("coding", [self.coding] if self.coding else [], CODINGS),
            ("decimal mark", [self.decimal] if self.decimal else [], (".", ",")),
        ):
            for value in given:
                if value not in known:
                    raise unknown(kind, value, known)
        for option in ("abstain", "classes"):
            if isinstance(value := getattr(self, option), str | int):
                object.__setattr__(self, option, [value])

    def answered(self, option: str, value: Any) -> "Options":
        """These options with the answer to a question. An answer about one file or column keeps the others."""
        before = getattr(self, option)
        if isinstance(value, Mapping) and isinstance(before, Mapping):
            value = {**before, **value}
        return dataclasses.replace(self, **{option: value})
