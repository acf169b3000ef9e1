"""Matches class names and ids that are spelled differently."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

_DECIMAL = re.compile(r"[+-]?\d{1,15}([.,]\d+(e[+-]?\d\d?)?|e[+-]\d\d?)?")


def folded(value: object) -> str:
    """What the spellings of one value have in common.

    >>> {folded(value) for value in ["Spam", "spam ", "SPAM."]}, {folded(value) for value in [1, "1.0", "+1,0"]}
    ({'spam'}, {'1'})
    """
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().replace("−", "-").split())
    if _DECIMAL.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    text = text[:-1] if text.endswith(".") and text[-3:-1].isalpha() and text.count(".") == 1 else text
    return {"true": "1", "false": "0"}.get(text, text)


def match_classes(values: Iterable[object], classes: Sequence[str]) -> np.ndarray:
    """The class number of each value, however it is spelled: -1 where it is empty, and -2 where it is no class.

    >>> match_classes(["SPAM ", "", "eggs"], ["ham", "spam"]).tolist()
    [1, -1, -2]
    """
    loose = {"": -1} | {folded(name): number for number, name in enumerate(classes)}
    exact = {name: number for number, name in enumerate(classes)}
    return np.array([exact.get(str(value), loose.get(folded(value), -2)) for value in values], np.int32)
