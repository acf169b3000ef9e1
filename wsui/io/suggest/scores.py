"""Finds the columns in which sources say how sure they are: probabilities per class, and confidences."""

import re

import numpy as np

from wsui.data.spelling import folded
from wsui.data.validation import ROUNDING
from wsui.errors import InputError
from wsui.io.names import mentions, tokens
from wsui.io.suggest.draft import Draft, class_in

_SHARE = r"^(0?[.,]\d+(e-\d+)?|0([.,]0*)?|1([.,]0*)?|[\d.,]+ ?%)$"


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
    voters = draft.having("vote")
    only = voters if len(voters) == 1 else [name for name in voters if mentions(name, "model")]
    found = [name for name in draft.free if mentions(name, "sure") and draft.columns[name].share(_SHARE) == 1]
    for name in found + draft.having("confidence"):
        rest = [word for word in tokens(name) if not mentions(word, "sure")]
        owners = [source for source in voters if tokens(source)[: len(rest)] == rest] if rest else only
        owners = owners or (only if name in draft.chosen else [])
        if len(owners) == 1:
            draft.roles[name], draft.sources[name] = "confidence", owners[0]
        elif name in draft.chosen:
            raise InputError(f"Whose confidence is {name!r}? Name it after its source, as in 'model_confidence'.")
