"""Finds the columns in which sources say how sure they are: probabilities per class, and confidences."""

import math
import re

import numpy as np

from wsui.data.spelling import folded
from wsui.data.validation import ROUNDING
from wsui.errors import InputError
from wsui.io.names import mentions, tokens
from wsui.io.suggest.draft import Draft, class_in

_MOST_SOFT_VOTES = 10**7


def find_probabilities(draft: Draft) -> None:
    """Columns that are named after the classes and add up to 1 are one source. Its likeliest class adds nothing."""
    columns, labels, groups = draft.columns, draft.named("label", "answer"), dict[str, dict[str, str]]()
    known = draft.classes.union(*map(draft.words, draft.having("gold") + labels))
    for name in draft.free + draft.having("probability"):
        label = class_in(name)
        cuts = [(label[: cut.start()], label[cut.end() :]) for cut in re.finditer(r"[_ .:]", label)]
        source, label = next((cut for cut in [("", label), *cuts] if folded(cut[1]) in known), ("", label))
        if (folded(label) in known or label != name) and columns[name].is_numeric:
            groups.setdefault(source, {})[name] = label
    if not groups and not labels and not draft.having("gold", "text", "bag"):  # A file of nothing else.
        groups[""] = {name: name for name in draft.free if columns[name].is_fractional}
    for source, classes in [group for group in groups.items() if group[1]]:
        shares = np.stack([columns[name].sample.numbers(draft.table.file, draft.options.decimal) for name in classes])
        shares /= 100 if len(classes) > 1 and np.nanmax(shares, initial=0) > 2 else 1
        if len(classes) == 1 and len(known) == 2 and {*map(folded, classes.values())} <= known - classes.keys():
            shares = np.vstack([shares, abs(1 - shares)])
        totals = np.nan_to_num(shares.sum(axis=0))
        if ((shares > 0) & (shares < 1)).any() and ((abs(totals - 1) <= ROUNDING) | (totals == 0)).all():
            draft.give_all("probability", classes)
            draft.sources |= dict.fromkeys(classes, source)
            draft.class_columns |= classes
            draft.give_all("ignore", draft.named("confidence"))
            place = {folded(label): place for place, label in enumerate(classes.values())}
            for name in labels:
                named = [place.get(folded(cell), -1) for cell in columns[name].sample.strings()]
                if (shares[named, range(len(named))] == shares.max(axis=0)).all():
                    draft.roles[name] = "ignore"


def find_confidences(draft: Draft) -> None:
    """A confidence belongs to the source that it is named after, or else to the only source, or the only model."""
    voters, file = draft.having("vote"), draft.table.file
    only = voters if len(voters) == 1 else [name for name in voters if mentions(name, "model")]
    named = [name for name in draft.free if mentions(name, "confidence") and draft.columns[name].is_numeric]
    for name in named + draft.having("confidence"):
        rest = [word for word in tokens(name) if not mentions(word, "confidence")]
        owners = [source for source in voters if tokens(source)[: len(rest)] == rest] if rest else only
        owners = owners or (only if name in draft.roles else [])
        if len(owners) == 1 and _is_confidence(draft, name, owners[0]):
            draft.roles[name], draft.sources[name] = "confidence", owners[0]
        elif name in draft.chosen:
            raise InputError(
                f"{name!r} in {file!r} is no source's confidence. It needs numbers from 0 to 1 or per cent, and beside "
                "several sources a name such as 'model_confidence'."
            )
        elif name in draft.roles or (owners and mentions(name, "sure")):
            draft.roles[name] = "ignore"


def _is_confidence(draft: Draft, name: str, source: str) -> bool:
    """A rating from 1 to 5 is none. A mere "score" is one if the answer is always the likeliest class by it."""
    if name in draft.roles and name not in draft.chosen:  # So it was when the model was fitted.
        return True
    if math.prod(len(draft.columns[it].values) for it in draft.having("id", "worker")) > _MOST_SOFT_VOTES:
        return False
    column = draft.columns[name].sample
    numbers = column.numbers(draft.table.file, draft.options.decimal) if column.is_numeric else np.array([])
    if not len(numbers := numbers[~np.isnan(numbers)]):
        return False
    if name in draft.chosen or mentions(name, "sure"):
        return numbers.min() >= 0 and (numbers.max() <= 1 or 10 < numbers.max() <= 100)
    n_classes = max(2, len(draft.classes | draft.words(source).keys()))
    return column.is_fractional and 1 / n_classes - ROUNDING <= numbers.min() <= numbers.max() <= 1
