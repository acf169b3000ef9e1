"""Whether -1 abstains or is a class: Snorkel's coding, FlyingSquid's, or neither."""

import numpy as np

from wsui.data.spelling import folded
from wsui.errors import InputError, Question
from wsui.io.draft import Draft
from wsui.io.options import CODINGS
from wsui.io.reading import Reading
from wsui.io.words import is_whole

_SIGNS = {"-1", "0", "1"}


def choose_coding(draft: Draft, votes: set[str], gold: set[str], reading: Reading) -> str:
    """The coding of a draft, given the words of its votes and of its true labels. Asks where nothing shows it."""
    used, names = votes | gold, set(map(folded, reading.options.classes or draft.classes or ()))
    if coding := reading.options.coding or draft.coding:
        return coding
    if "-1" not in used:
        return "flyingsquid" if names == {"-1", "1"} and not draft.numbered else "classes"
    if "-1" in names and not (draft.numbered and draft.classes):
        return "flyingsquid" if names == {"-1", "1"} else "classes"
    if any(is_whole(word) and int(word) < -1 for word in used) and not draft.numbered:
        return "classes"
    if not used <= _SIGNS or "1" not in used or "0" in names or len(names) > 3:
        return "snorkel"
    if gold == _SIGNS and not draft.numbered:
        raise _question(f"The gold of {draft.file!r} holds -1, 0 and 1, so -1 may be unknown or a class.")
    if "0" in gold:
        if votes == {"-1", "1"}:
            reading.warn('No source ever votes 0. If its -1 means the gold\'s 0, set coding to "flyingsquid".')
        return "snorkel"
    if gold == {"-1", "1"}:
        if _has_gaps(draft) or _votes_follow_signs(draft, reading):
            return "flyingsquid"
    elif draft.numbered and "0" in votes:
        return "snorkel"
    values = "-1, 0 and 1" if "0" in votes else "-1 and 1"
    raise _question(f"The votes of {draft.file!r} are {values}, and no gold shows whether -1 abstains.")


def _has_gaps(draft: Draft) -> bool:
    """Gold that is left empty where unknown doesn't also write -1 for that."""
    return any((draft.columns[key] < 0).any() for key in ("gold", "truth") if key in draft.columns)


def _votes_follow_signs(draft: Draft, reading: Reading) -> bool:
    """Whether the vote -1 goes with the gold -1, as a class does. Where both mean "none", the vote 0 does."""
    if draft.votes is None:
        return True
    place = np.array([{"-1": 0, "1": 2}.get(word, 1) for word in reading.vocabulary.words], np.int8)
    gold = place[draft.columns["gold" if "gold" in draft.columns else "truth"]]
    below, above = (np.bincount(place[draft.votes[gold == side].data - 1], minlength=3) for side in (0, 2))
    ratio = (below + 0.5) / (below.sum() + 1) / ((above + 0.5) / (above.sum() + 1))
    zero_is_a_class = below[1] >= 30 and ratio[1] > max(ratio[0], 1.5)
    return bool(ratio[0] > 1.4 and ratio[2] < 1 and below[0] > below[2] and not zero_is_a_class)


def _question(cause: str) -> InputError:
    choices = {meaning: name for name, meaning in CODINGS.items()}
    return InputError(
        f'{cause} Set coding to "snorkel" if -1 abstains, "flyingsquid" if -1 and 1 are the classes and 0 abstains, '
        'or "classes" if every value is a class.',
        Question(f"{cause} What does -1 mean?", "coding", choices),
    )
