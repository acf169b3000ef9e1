"""Finds the classes, what -1 and 0 mean, and the class number of every label as written."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import permutations

import numpy as np

from wsui.data.limits import check_limit
from wsui.data.spelling import folded, match_classes
from wsui.errors import InputError, Question, counted, listed
from wsui.io.build.items import Items
from wsui.io.build.joining import joined
from wsui.io.options import CODINGS, ask
from wsui.io.reading import Reading, Report
from wsui.io.suggest.labels import Labels
from wsui.io.table import Table
from wsui.io.words import is_whole, natural, several_labels

_BETWEEN_LABELS = re.compile(r"[|;#+&/]|(?<!\d),|,(?!\d)")
_SIGNS = {"-1", "0", "1"}


def with_classes(tables: Sequence[Table], readings: Sequence[Reading], report: Report) -> list[Reading]:
    """The readings with their classes and codings, which all tables share."""
    main = min(zip(tables, readings, strict=True), key=lambda pair: pair[1].holds != "votes")[0]
    own = next((table.names["class names"] for table in tables if "class names" in table.names), None)
    asked = [str(name) for name in report.options.classes or ()]
    renamed = bool(asked) and not (own and (match_classes(own, asked) >= 0).all())
    names = asked if renamed else own
    labels = Labels(tables, readings, names or (), report)
    labels.drop_non_labels(set(map(labels.word, names or ())))

    def coded(classes: Sequence[str], number: dict[str, int], as_label: dict[str, int]) -> list[Reading]:
        votes, truths = labels.coding(number), labels.coding(number | as_label)
        return [replace(it, classes=tuple(classes), vote_coding=votes, label_coding=truths) for it in readings]

    def as_three_classes() -> Items:
        return joined(tables, coded(sorted(_SIGNS), {"-1": 0, "0": 1, "1": 2}, {}), Report(report.options))

    coding = report.options.coding or main.coding or _coding(main, labels, asked or own or [], as_three_classes, report)
    abstain = {"snorkel": {"-1"}, "flyingsquid": {"0"}, "classes": set()}[coding]
    if abstain & labels.used or coding == "flyingsquid":
        report.describe(f"{CODINGS[coding]}.")
    used = labels.used - abstain | ({"-1", "1"} if coding == "flyingsquid" else set())
    soft = next((table.arrays["soft"] for table in tables if "soft" in table.arrays), None)
    if soft is not None and names is None:
        names = _soft_classes(soft.shape[2], used)
    if names is None:
        _check_alike(labels, abstain, main.file)
        _check_words(labels, used, report)
        order = _completed(labels, used, main, report)
        names, number = list(map(labels.name, order)), {word: place for place, word in enumerate(order)}
    else:
        number = _numbers_in(names, labels, used, main.numbered and not renamed, main.file, report)
        if asked and not renamed and soft is None:  # The file names its classes, maybe in another order.
            place = match_classes(names, asked)
            names, number = asked, {word: int(place[k]) for word, k in number.items()}
    if coding == "flyingsquid" and "0" in labels.gold and "-1" not in labels.gold:
        report.note("The gold's 0 is the class -1.")
        return coded(names, number, {"0": number["-1"]})
    return coded(names, number, {})


def _coding(main: Table, labels: Labels, classes: list[str], trial: Callable[[], Items], report: Report) -> str:
    """Whether -1 abstains or is a class: Snorkel's coding, FlyingSquid's, or neither."""
    votes, gold, used, names = set(labels.votes), set(labels.gold), labels.used, set(map(folded, classes))
    if "-1" not in used:
        return "flyingsquid" if names == {"-1", "1"} and not main.numbered else "classes"
    if "-1" in names and "class names" not in main.names:
        return "flyingsquid" if names == {"-1", "1"} else "classes"
    if any(is_whole(word) and int(word) < -1 for word in used) and not main.numbered:
        return "classes"
    if not used <= _SIGNS or "1" not in used or "0" in names or len(names) > 3 or "-1" in labels.weak:
        return "snorkel"
    cause = f"The votes of {main.file!r} are {'-1, 0' if '0' in votes else '-1'} and 1, and no gold shows the coding."
    if gold == _SIGNS and not main.numbered:
        cause = f"The gold of {main.file!r} holds -1, 0 and 1, so -1 may be unknown or a class."
    elif "0" in gold:
        if votes == {"-1", "1"}:
            report.warn("No source ever votes 0. If its -1 means the gold's 0, set coding to flyingsquid.")
        return "snorkel"
    elif gold == {"-1", "1"}:
        if _gold_has_signs(trial()):
            return "flyingsquid"
    elif main.numbered and "0" in votes:
        return "snorkel"
    raise ask(f"{cause} What does -1 mean?", "coding", {meaning: name for name, meaning in CODINGS.items()})


def _gold_has_signs(items: Items) -> bool:
    """Whether the gold's -1 is a class: unknown gold is left empty, or the vote -1 goes with it and 0 does not."""
    gold = items.columns["gold" if "gold" in items.columns else "truth"]
    if (gold < 0).any() or items.votes is None:
        return True
    below, above = (np.bincount(items.votes.to_list(gold == side).label, minlength=3) for side in (0, 2))
    ratio = (below + 0.5) / (below.sum() + 1) / ((above + 0.5) / (above.sum() + 1))
    zero_is_a_class = below[1] >= 30 and ratio[1] > max(ratio[0], 1.5)
    return bool(ratio[0] > 1.4 and ratio[2] < 1 and below[0] > below[2] and not zero_is_a_class)


def _soft_classes(count: int, used: set[str]) -> list[str]:
    if all(map(is_whole, used)):
        return [str(number) for number in range(count)]
    raise InputError(
        f"The soft votes have {counted(count, 'class')} without names, and the gold holds {listed(sorted(used))}. "
        "Set classes to their names, in the order of the votes' last axis."
    )


def _check_alike(labels: Labels, abstain: set[str], file: str) -> None:
    """Ask where some columns hold numbers and others names, or the votes and the gold are in different words."""
    columns = [column & labels.used - abstain for column in labels.by_column]
    values = set[str]().union(*(column for column in columns if all(map(is_whole, column))))
    names, option = set[str]().union(*(column for column in columns if not column <= values)), "classes"
    if not values or not names or values & names or values == {"0"}:
        values, names, option = labels.votes.keys() - abstain, labels.gold.keys() - abstain, "merge"
        if values & names or min(len(values), len(names)) < 2:
            return
    written, spelled = [labels.name(word) for word in sorted(values, key=natural)], labels.names(names)
    cause = f"The labels of {file!r} are in two sets that share no class: {listed(written)} and {listed(spelled)}."
    if not len(names) == len(values) <= 3:
        raise InputError(f"{cause} Say which is which with {option}.")
    choices = {}
    for order in permutations(spelled):
        pairs = dict(zip(written, order, strict=True))
        choices[", ".join(map(" is ".join, pairs.items()))] = pairs if option == "merge" else list(order)
    raise ask(f"{cause} Which is which?", option, choices)


def _check_words(labels: Labels, used: set[str], report: Report) -> None:
    """Refuse cells that list several classes, and point out likely typing errors."""
    check_limit("classes", len(used), "Does a column of labels hold ids, free text or measurements?")
    lists = {word: tuple(map(folded, _BETWEEN_LABELS.split(word))) for word in used}
    orders = Counter(map(frozenset, set(lists.values())))
    for word, parts in sorted(lists.items()):
        if len(parts) > 1 and all(parts) and (set(parts) <= used or orders[frozenset(parts)] > 1):
            raise several_labels("A cell", labels.name(word))
    odd, uses = sorted(word for word in used if not is_whole(word)), labels.votes + labels.gold
    if len(used) - len(odd) > max(len(odd), 1) and odd:
        report.warn(f"The class {listed(labels.names(odd))} is no number. Correct it, or list it under abstain.")
        return
    common = [word for word in odd if uses[word] >= 8 and not word[-1].isdigit()]
    for word in [word for word in odd if uses[word] <= 2][:20]:
        if close := get_close_matches(word, common, n=1, cutoff=0.75):
            rare, usual = labels.name(word), labels.name(close[0])
            report.warn(f"The rare class {rare!r} looks like {usual!r}. If they are one, set merge.")


def _completed(labels: Labels, used: set[str], main: Table, report: Report) -> list[str]:
    """The classes in their order: at least two, and for arrays every number up to the largest."""
    if not used:
        text = f"{main.file!r} holds no votes and no labels. What are the classes?"
        raise InputError(f"{text} Set classes, or set roles if a column holds labels.", Question(text, "classes", {}))
    if all(map(is_whole, used)):
        low, high = min(map(int, used)), max(map(int, used))
        if main.numbered and low < -1:
            raise InputError(f"{main.file!r} holds {low}. Number the classes from 0, and write -1 to abstain.")
        if low >= 0 and (main.numbered or len(used) == 1 >= high):
            start = int(low >= 1 and high > 1 and ("-1" not in labels.used or not report.options.respelled("0")))
            check_limit("classes", high - start + 1, f"Does {main.file!r} hold ids or measurements, not classes?")
            return [str(number) for number in range(start, max(high, 1) + 1)]
    order = sorted(used, key=natural)
    if len(order) == 1:
        only = labels.name(order[0])
        report.warn(f"Only the class {only!r} occurs, so a second was added. Name it with classes.")
        order.append(f"not {only}")
    return order


def _numbers_in(
    names: list[str], labels: Labels, used: set[str], by_number: bool, file: str, report: Report
) -> dict[str, int]:
    """The class of each word where the classes are named: by name, or else as a class number."""
    by_name = {labels.word(name): number for number, name in enumerate(names)}
    numbers = sorted(int(word) for word in used if is_whole(word))
    if not by_number and (used <= by_name.keys() or any(map(is_whole, by_name))):
        numbers = []
    if numbers and numbers[0] < 0:
        places = {str(value): place for place, value in enumerate(numbers)} if len(numbers) == len(names) else {}
    else:
        start = int(bool(numbers) and numbers[0] >= 1 and numbers[-1] == len(names))
        places = {str(value): value - start for value in numbers if value - start < len(names)}
    if any(word != names[place] for word, place in places.items()) and not by_number:
        report.describe(f"Class numbers were given names: {listed(f'{it} = {names[k]}' for it, k in places.items())}.")
    found = {word: k for word, k in by_name.items() if not (by_number and is_whole(word))} | places
    if strange := labels.names(used - found.keys()):
        cause = f"{file!r} holds {listed(strange)}, but the classes are {listed(names, 12)}."
        choices = {"No vote or label": [*map(str, report.options.abstain or ()), *strange]}
        question = Question(f"{cause} What is it? If it is a class, merge it below.", "abstain", choices)
        raise InputError(f"{cause} Correct them, set merge, or list those that mean no vote under abstain.", question)
    return found
