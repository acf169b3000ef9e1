"""What the cells of votes and labels say. A *word* is a label as ``folded`` spells it."""

import json
import re
from collections.abc import Collection
from typing import Any

from wsui.data.spelling import folded
from wsui.errors import InputError, listed
from wsui.io.table import Column

_WHOLE = re.compile(r"-?[0-9]{1,18}")
_TICKS = {"1": True, "yes": True, "x": True, "0": False, "no": False}
_IN_A_LIST = re.compile(r"[^\[\],\"' ][^\[\],\"']*")

SPREADSHEET_ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
NO_VOTE = frozenset({"", "-1", "abstain", "nan", *SPREADSHEET_ERRORS})
"""Words that as a rule stand for no vote, and so say nothing of what a column holds."""
MISSING = frozenset({"na", "n/a", "<na>", "nan", "null", "\\n", "-", "--", "?", "."})
"""What programs and people write into an empty cell. It may yet be a class."""
VAGUE = frozenset({"none", "unknown", "unk", "unlabeled", "unlabelled", "missing", "todo", "tbd", "skip", "skipped"})
"""Words that are as often a class as an empty cell."""


def is_whole(word: str) -> bool:
    """Whether a folded value is a whole number."""
    return bool(_WHOLE.fullmatch(word))


def natural(name: str) -> tuple[int, list[Any], str]:
    """A sort key that puts -1 before 2, 2 before 10 and "w2" before "w10"."""
    if is_whole(name):
        return 0, [int(name)], name
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def several_labels(where: str, example: object) -> InputError:
    """The refusal of multi-label and span annotations."""
    return InputError(
        f"{where} holds several labels or spans for one item, such as {listed([example])}. wsui takes one class per "
        "item: make a yes/no dataset for each label."
    )


def yes_and_no(words: Collection[str]) -> dict[str, str]:
    """The words that spell 1 and 0. Single letters count only in pairs, and where there are no others.

    >>> yes_and_no({"y", "n", "no", "maybe"}), yes_and_no({"x", "y"})
    ({'no': '0', 'y': '1', 'n': '0'}, {})
    """
    letters = {word for word in words if len(word) == 1 and word.isalpha()}
    spellings = {"yes": "1", "no": "0"}
    if letters in ({"y", "n"}, {"t", "f"}, {"y", "n", "t", "f"}):
        spellings |= {"y": "1", "n": "0", "t": "1", "f": "0"}
    return {word: digit for word, digit in spellings.items() if word in words}


def ruled_out(column: Column) -> list[list[str]]:
    """The classes in each value of complementary labels: names such as "cat" or "cat|dog", or a tick in "not cat"."""
    name = re.fullmatch(r"(?i)not[_ ](?!(?:label|class|y)?s?[_ ]?\d*$)(.+)", column.name)
    if name and all(folded(value) in _TICKS for value in column.values):
        return [[name[1]] * _TICKS[folded(value)] for value in column.values]
    return [_IN_A_LIST.findall(value) if value.startswith("[") else re.split("[|;]", value) for value in column.values]


def unwrapped(value: str, where: str) -> str:
    """The one label in a cell such as {"choices": ["spam"]}, which is how annotation tools export answers."""
    if not value.startswith(("[", "{")):
        return value
    try:
        labels = _leaves(json.loads(value if '"' in value else value.replace("'", '"')))
    except (ValueError, RecursionError):
        return value
    if len(labels) > 1:
        raise several_labels(where, value)
    return labels[0] if labels else ""


def _leaves(value: Any) -> list[str]:
    if isinstance(value, dict):
        if len(value) > 1 and all(isinstance(ticked, bool) for ticked in value.values()):
            return [option for option, ticked in value.items() if ticked]
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for part in value for leaf in _leaves(part)]
    return [] if value is None else [str(value).strip()]
