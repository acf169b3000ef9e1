"""Finds the classes, what -1 and 0 mean, and the class number of every label as written."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import permutations

from wsui.data.limits import check_limit
from wsui.data.spelling import folded, match_classes
from wsui.errors import InputError, Question, counted, listed
from wsui.io.build.joining import joined
from wsui.io.options import CODINGS, ask
from wsui.io.reading import Reading, Report
from wsui.io.suggest.labels import Labels
from wsui.io.table import Table
from wsui.io.words import is_whole, natural, several_labels

_BETWEEN_LABELS = re.compile(r"[|;#+&/]|(?<!\d),|,(?!\d)")
_SIGNS = {"-1": 0, "0": 1, "1": 2}


def with_classes(tables: Sequence[Table], readings: Sequence[Reading], report: Report) -> list[Reading]:
    """The readings with their classes and codings, which all tables share."""
    pairs = list(zip(tables, readings, strict=True))
    main = min(pairs, key=lambda pair: pair[1].holds != "votes")[0]
    own = next((table.names["class names"] for table in tables if "class names" in table.names), [])
    asked = [str(name) for name in report.options.classes or ()]
    renamed = bool(asked) and not (own and (match_classes(own, asked) >= 0).all())
    labels = Labels(pairs, names := asked if renamed else own, report)

    def coded(classes: Sequence[str], number: dict[str, int], as_label: dict[str, int]) -> list[Reading]:
        votes, truths = labels.coding(number), labels.coding(number | as_label)
        return [replace(it, classes=tuple(classes), vote_coding=votes, label_coding=truths) for it in readings]

    def gold_has_signs() -> bool:
        return _gold_has_signs(tables, coded(list(_SIGNS), _SIGNS, {}), Report(report.options))

    coding = report.options.coding or main.coding or _coding(main, labels, asked or own, gold_has_signs, report)
    abstain = {"snorkel": {"-1"}, "flyingsquid": {"0"}, "classes": set()}[coding]
    if abstain & labels.used or coding == "flyingsquid":
        report.describe(f"{CODINGS[coding]}.")
    used = labels.used - abstain | ({"-1", "1"} if coding == "flyingsquid" else set())
    widths = [table.arrays["soft"].shape[2] for table in tables if "soft" in table.arrays]
    if widths and not names and not all(map(is_whole, used)):
        raise InputError(f"The soft votes have {counted(widths[0], 'class')} without names. Set classes, in order.")
    if names or widths:
        names = names or [str(number) for number in range(widths[0])]
        number = _numbers_in(names, labels, used, main.numbered and not renamed, main.file, report)
    else:
        _check_alike(labels, abstain, main.file)
        _check_words(labels, used, report)
        order = _completed(labels, used, main, report)
        names, number = list(map(labels.name, order)), {word: place for place, word in enumerate(order)}
    if asked and not renamed and not widths:  # The file names its classes, maybe in another order.
        place = match_classes(names, asked)
        names, number = asked, {word: int(place[k]) for word, k in number.items()}
    if coding == "flyingsquid" and "0" in labels.gold and "-1" not in labels.gold:
        report.note("The gold's 0 is the class -1.")
        return coded(names, number, {"0": number["-1"]})
    return coded(names, number, {})


def _coding(main: Table, labels: Labels, classes: list[str], gold_has_signs: Callable[[], bool], report: Report) -> str:
    """Whether -1 abstains or is a class: Snorkel's coding, FlyingSquid's, or neither."""
    votes, gold, used, names = set(labels.votes), set(labels.gold), labels.used, set(map(folded, classes))
    if "-1" not in used:
        return "flyingsquid" if names == {"-1", "1"} and not main.numbered else "classes"
    if "-1" in names and "class names" not in main.names:
        return "flyingsquid" if names == {"-1", "1"} else "classes"
    if any(is_whole(word) and int(word) < -1 for word in used) and not main.numbered:
        return "classes"
    if not used <= _SIGNS.keys() or "1" not in used or "0" in names or len(names) > 3 or "-1" in labels.weak:
        return "snorkel"
    cause = f"The votes of {main.file!r} are {'-1, 0' if '0' in votes else '-1'} and 1, and no gold shows the coding."
    if gold == _SIGNS.keys() and not main.numbered:
        cause = f"The gold of {main.file!r} holds -1, 0 and 1, so -1 may be unknown or a class."
    elif gold == {"-1", "1"}:
        if gold_has_signs():
            return "flyingsquid"
    elif "0" in gold or (main.numbered and "0" in votes):
        if votes == {"-1", "1"}:
            report.warn("No source ever votes 0. If its -1 means the gold's 0, set coding to flyingsquid.")
        return "snorkel"
    raise ask(f"{cause} What does -1 mean?", "coding", {meaning: name for name, meaning in CODINGS.items()})


def _gold_has_signs(tables: Sequence[Table], readings: Sequence[Reading], report: Report) -> bool:
    """Whether the gold's -1 is a class: unknown gold is left empty, or the vote -1 goes with it more than 0 does."""
    items = joined(tables, readings, report)
    gold = items.columns["gold" if "gold" in items.columns else "truth"]
    if (gold < 0).any() or items.votes is None:
        return True
    below, above = (items.votes.counts[gold == side].mean(axis=0) + 0.01 for side in (0, 2))
    minus, zero, plus = below / above
    return bool(minus > max(1.4, zero) and plus < 1 and below[0] > below[2])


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
    ways = [dict(zip(written, order, strict=True)) for order in permutations(spelled)]
    choices = {", ".join(map(" is ".join, way.items())): way if option == "merge" else [*way.values()] for way in ways}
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
    common = [word for word in odd if uses[word] >= 8 and not word[-1].isdigit()]
    for word in [word for word in odd if uses[word] <= 2][:20]:
        for close in labels.names(get_close_matches(word, common, n=1, cutoff=0.75)):
            report.warn(f"The rare class {labels.name(word)!r} looks like {close!r}. If they are one, set merge.")


def _completed(labels: Labels, used: set[str], main: Table, report: Report) -> list[str]:
    """The classes in their order: at least two, and for arrays every number up to the largest."""
    if not used:
        text = f"{main.file!r} holds no votes and no labels. What are the classes?"
        raise InputError(f"{text} Set classes, or set roles if a column holds labels.", Question(text, "classes", {}))
    order = sorted(used, key=natural)
    if all(map(is_whole, used)):
        low, high = int(order[0]), int(order[-1])
        if main.numbered and low < -1:
            raise InputError(f"{main.file!r} holds {low}. Number the classes from 0, and write -1 to abstain.")
        if low >= 0 and (main.numbered or len(used) == 1 >= high):
            from_one = low >= 1 and high > 1 and ("-1" not in labels.used or not report.options.respelled("0"))
            check_limit("classes", high - from_one + 1, f"Does {main.file!r} hold ids or measurements, not classes?")
            return [str(number) for number in range(from_one, max(high, 1) + 1)]
    if len(order) == 1:
        report.warn(f"Only the class {labels.name(order[0])!r} occurs, so a second was added. Name it with classes.")
        order.append(f"not {labels.name(order[0])}")
    return order


def _numbers_in(
    names: list[str], labels: Labels, used: set[str], by_number: bool, file: str, report: Report
) -> dict[str, int]:
    """The class of each word where the classes are named: by name, or else as a class number."""
    by_name = {labels.word(name): number for number, name in enumerate(names)}
    are_names = not by_number and (used <= by_name.keys() or any(map(is_whole, by_name)))
    numbers = [] if are_names else sorted(int(word) for word in used if is_whole(word))
    if numbers and numbers[0] < 0:
        places = {str(value): place for place, value in enumerate(numbers)} if len(numbers) == len(names) else {}
    else:
        from_one = bool(numbers) and numbers[0] >= 1 and numbers[-1] == len(names)
        places = {str(value): value - from_one for value in numbers if value - from_one < len(names)}
    if any(word != names[place] for word, place in places.items()) and not by_number:
        report.describe(f"Class numbers were given names: {listed(f'{it} = {names[k]}' for it, k in places.items())}.")
    found = {word: k for word, k in by_name.items() if not (by_number and is_whole(word))} | places
    if strange := labels.names(used - found.keys()):
        cause = f"{file!r} holds {listed(strange)}, but the classes are {listed(names, 12)}."
        choices = {"No vote or label": [*map(str, report.options.abstain or ()), *strange]}
        question = Question(f"{cause} What is it? If it is a class, merge it below.", "abstain", choices)
        raise InputError(f"{cause} Correct them, set merge, or list those that mean no vote under abstain.", question)
    return found
