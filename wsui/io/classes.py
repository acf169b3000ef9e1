"""Turns a reading's words into classes, once every file is read."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import permutations

import numpy as np

from wsui.data.limits import check_limit
from wsui.data.spelling import folded, match_classes
from wsui.errors import InputError, Question, counted, listed
from wsui.io.coding import choose_coding
from wsui.io.draft import Draft
from wsui.io.options import CODINGS
from wsui.io.reading import Reading
from wsui.io.words import SPREADSHEET_ERRORS, is_whole, natural, several_labels

_MISSING = {"na", "n/a", "<na>", "null", "none", "-", "?", "."}


@dataclass(frozen=True, eq=False)
class Classes:
    """The class names, and the class or -1 of each word as a vote and as a true label. Word -1 has class -1."""

    names: list[str]
    of_vote: np.ndarray
    of_label: np.ndarray


def find_classes(draft: Draft, others: np.ndarray, reading: Reading) -> Classes:
    """The classes of a draft. ``others`` has further words that name classes: the columns of the proportions."""
    words = reading.vocabulary.words
    votes = _used(words, None if draft.votes is None else draft.votes.data - 1)
    gold = _used(words, draft.columns.get("gold")) | _used(words, draft.columns.get("truth"))
    weak = _used(words, draft.columns.get("complementary")) | _used(words, others)
    asked = [str(name) for name in reading.options.classes or ()]
    renamed = bool(asked) and not (draft.classes and (match_classes(draft.classes, asked) >= 0).all())
    names = asked if renamed else draft.classes
    blank = _no_vote(votes | gold | weak, names, reading)
    votes, gold, weak = votes - blank, gold - blank, weak - blank
    coding = choose_coding(draft, votes, gold, reading) if "-1" not in weak else reading.options.coding or "snorkel"
    abstain = {"snorkel": {"-1"}, "flyingsquid": {"0"}, "classes": set()}[coding]
    if abstain & (votes | gold) or coding == "flyingsquid":
        reading.note(f"{CODINGS[coding]}.")
    negative = coding == "flyingsquid" and "0" in gold and "-1" not in gold
    used = (votes | gold | weak) - abstain | ({"-1", "1"} if coding == "flyingsquid" else set())
    if draft.soft is not None:
        names = names or _soft_classes(draft, used)
    if names is None:
        _check_alike(votes - abstain, gold - abstain, draft, reading)
        order = _completed(used, draft, reading)
        names, number = [reading.vocabulary.name(word) for word in order], {word: k for k, word in enumerate(order)}
    else:
        number = _numbers_in(names, used, draft.numbered and not renamed, draft.file, reading)
        if asked and not renamed and draft.soft is None:  # The file names its classes, maybe in another order.
            place = match_classes(names, asked)
            names, number = asked, {word: place[k] for word, k in number.items()}
    of_vote = np.array([*(number.get(word, -1) for word in words), -1], np.int16)
    of_label = of_vote.copy()
    if negative:
        reading.note("The gold's 0 is the class -1.")
        of_label[words.index("0")] = number["-1"]
    return Classes(names, of_vote, of_label)


def _used(words: list[str], numbers: np.ndarray | None) -> set[str]:
    seen = np.zeros(len(words) + 1, bool)
    if numbers is not None:
        seen[numbers] = True
    return {words[number] for number in np.flatnonzero(seen[:-1])}


def _no_vote(used: set[str], names: list[str] | None, reading: Reading) -> set[str]:
    """Words that stand for an empty cell. "NA" and "None" are classes, unless they stand among class numbers."""
    used = used - set(map(folded, names or ()))
    if errors := used & SPREADSHEET_ERRORS:
        reading.warn(f"Cells with a spreadsheet error count as empty: {listed(map(reading.vocabulary.name, errors))}.")
    if reading.options.abstain is not None:
        return errors
    numbers = set(filter(is_whole, used))
    blank = used & {"abstain"} | (used & {"nan"} if numbers else set())
    if blank:
        reading.note(f"{listed(map(reading.vocabulary.name, sorted(blank)))} counts as no vote.")
    rest = used - numbers - errors - blank
    written = [reading.vocabulary.name(word) for word in sorted(rest & _MISSING)]
    if written and rest <= _MISSING and len(numbers) > 1 and names is None:
        blanks = sorted(blank)
        raise InputError(
            f"The labels are numbers, except {listed(written)}, which may be a class or a missing value. Set abstain "
            f"to {written} for missing, or name every class with classes.",
            Question(f"What is {listed(written)}?", "abstain", {"No vote": written + blanks, "A class": blanks}),
        )
    if written and names is None:
        reading.note(f"{listed(written)} is kept as a class. If it means no vote, list it under abstain.")
    return errors | blank


def _soft_classes(draft: Draft, used: set[str]) -> list[str]:
    assert draft.soft is not None
    count = draft.soft.shape[2]
    if all(map(is_whole, used)):
        return [str(number) for number in range(count)]
    raise InputError(
        f"The soft votes have {counted(count, 'class')} without names, and the gold holds {listed(sorted(used))}. "
        "Set classes to their names, in the order of the votes' last axis."
    )


def _check_alike(votes: set[str], gold: set[str], draft: Draft, reading: Reading) -> None:
    """Refuse votes in numbers beside gold in names, or the reverse."""
    kinds = [{is_whole(word) for word in words} for words in (votes, gold)]
    if kinds not in ([{True}, {False}], [{False}, {True}]):
        return
    numbers, names = (votes, gold) if kinds[0] == {True} else (gold, votes)
    if len(numbers) == 1 and "0" in numbers:
        return
    spelled = [reading.vocabulary.name(word) for word in sorted(names)]
    values = sorted(numbers, key=natural)
    orders = list(permutations(spelled)) if len(spelled) == len(values) <= 3 else []
    choices = {", ".join(f"{v} is {name}" for v, name in zip(values, order, strict=True)): order for order in orders}
    raise InputError(
        f"The votes and the gold of {draft.file!r} share no class: {listed(values)} against {listed(spelled)}. "
        "Set classes to the names, in the order of their numbers.",
        Question("Which number is which class?", "classes", choices) if choices else None,
    )


def _completed(used: set[str], draft: Draft, reading: Reading) -> list[str]:
    """The classes in their order: at least two, and for arrays every number up to the largest."""
    _check_words(used, reading)
    if used and all(map(is_whole, used)):
        low, high = min(map(int, used)), max(map(int, used))
        if draft.numbered and low < -1:
            raise InputError(f"{draft.file!r} holds {low}. Number the classes from 0, and write -1 to abstain.")
        if low >= 0 and (draft.numbered or len(used) == 1 >= high):
            start = 1 if low >= 1 and high > 1 and "-1" not in reading.vocabulary.words else 0
            check_limit("classes", high - start + 1, f"Does {draft.file!r} hold ids or measurements, not classes?")
            return [str(number) for number in range(start, max(high, 1) + 1)]
    order = sorted(used, key=natural)
    if not order:
        raise InputError(f"{draft.file!r} holds no vote and no label. Set roles, or name the classes with classes.")
    if len(order) == 1:
        only = reading.vocabulary.name(order[0])
        reading.warn(f"Only the class {only!r} occurs, so a second was added. Name it with classes.")
        order.append(f"not {only}")
    return order


def _check_words(used: set[str], reading: Reading) -> None:
    """Refuse cells that list several classes, and point out likely typing errors."""
    name, known = reading.vocabulary.name, used & set(reading.vocabulary.words)
    for word in known:
        parts = [folded(part) for part in re.split("[|;,]", word)]
        if len(parts) > 1 and not re.fullmatch(r"\d+,\d+", word) and all(part in used for part in parts):
            raise several_labels("A cell", name(word))
    odd = sorted(word for word in known if not is_whole(word))
    if len(known) - len(odd) > max(len(odd), 1) and odd:
        reading.warn(f"The class {listed(map(name, odd))} stands among numbers. Correct it, or list it under abstain.")
        return
    common = [word for word in odd if reading.vocabulary.uses(word) >= 8 and not word[-1].isdigit()]
    for word in [word for word in odd if reading.vocabulary.uses(word) <= 2][:20]:
        if close := get_close_matches(word, common, n=1, cutoff=0.75):
            reading.warn(f"The rare class {name(word)!r} looks like {name(close[0])!r}. If they are one, set merge.")


def _numbers_in(names: list[str], used: set[str], by_number: bool, file: str, reading: Reading) -> dict[str, int]:
    """The class of each word where the classes are named: by name, or else as a class number."""
    by_name = {folded(name): number for number, name in enumerate(names)}
    numbers = sorted(int(word) for word in used if is_whole(word))
    if not by_number and (used <= by_name.keys() or any(map(is_whole, by_name))):
        numbers = []
    if numbers and numbers[0] < 0:
        places = {str(value): place for place, value in enumerate(numbers)} if len(numbers) == len(names) else {}
    else:
        start = int(bool(numbers) and numbers[0] >= 1 and numbers[-1] == len(names))
        places = {str(value): value - start for value in numbers if value - start < len(names)}
    if any(word != names[place] for word, place in places.items()) and not by_number:
        reading.note(f"Class numbers were given names: {listed(f'{word} = {names[k]}' for word, k in places.items())}.")
    found = by_name | places if not by_number else {w: k for w, k in by_name.items() if not is_whole(w)} | places
    if strange := sorted(used - found.keys(), key=natural):
        raise InputError(
            f"{file!r} holds {listed(map(reading.vocabulary.name, strange))}, but the classes are {listed(names, 12)}. "
            "Correct the labels or the classes, or list those that mean no vote under abstain."
        )
    return {word: number for word, number in found.items() if word in used}
