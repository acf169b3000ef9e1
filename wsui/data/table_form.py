"""How the user's table was written, so that ids go out as they came in and later batches are read alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd
import pyarrow as pa


@dataclass(frozen=True)
class TableForm:
    """What reading a table has made uniform."""

    id_type: str = "str"
    """The pandas type of the ids. A Dataset holds them as strings."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Of the columns whose names a Dataset loses: the id, the texts, and a long table's workers and answers."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """The class of each vote that is not written as its class's name, or "" where it abstains."""

    @property
    def is_long(self) -> bool:
        """Whether there was a row per answer, so that a source without a row gave no answer."""
        return "worker" in self.roles.values()

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """From the fields as JSON holds them."""
        words = ({str(key): str(word) for key, word in values[part].items()} for part in ("roles", "spellings"))
        return cls(str(values["id_type"]), *words)


def id_type_of(ids: Any) -> str:
    """The type to remember for ids: that of numbers and times, and otherwise "str"."""
    kind = pd.Index(ids).infer_objects().dtype
    kind = kind.categories.dtype if isinstance(kind, pd.CategoricalDtype) else kind
    return str(kind) if kind.kind in "iufM" else "str"


def typed_ids(ids: pd.Index, id_type: str) -> pd.Index:
    """Ids in their own type. They stay strings unless all are of that type.

    >>> typed_ids(pd.Index(["7", "12"]), "int64").tolist(), typed_ids(pd.Index(["007", "12"]), "int64").tolist()
    ([7, 12], ['007', '12'])
    """
    try:
        if not pd.api.types.is_integer_dtype(kind := pd.api.types.pandas_dtype(id_type)):
            return ids.astype(kind) if kind.kind in "fM" else ids
        written = pa.array(ids, pa.large_string())
        numbers = written.cast(pa.uint64() if kind.kind == "u" else pa.int64())
        typed = pd.Index(numbers.to_numpy())
        return typed if numbers.cast(pa.large_string()).equals(written) else ids
    except (TypeError, ValueError):
        return ids
