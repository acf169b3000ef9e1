"""Making text fit, from estimates of its width, so that a figure is laid out without a browser."""

import unicodedata

from wsui.plots.theme import escape, plain, short

LINE = 1.3
"""Plotly's line height, in font sizes."""


def width(text: str, size: float) -> float:
    """About how many pixels wide plain text is in Helvetica, erring on the wide side.

    >>> width("ill", 10) < width("WWW", 10)
    True
    """
    return size * sum(map(_ems, text))


def label_width(label: str, size: float) -> float:
    """The width of a Plotly label's longest line."""
    return max(width(plain(line), size) for line in label.split("<br>"))


def cut(text: str, room: float, size: float) -> str:
    """Plain text as a label of one line that fits the room.

    >>> cut("a rather long name", 50, 10)
    'a ra…ame'
    """
    most = min(len(text), int(room / size / 0.3))
    while most > 3 and label_width(short(text, most), size) > room:
        most -= 1
    return short(text, max(most, 3))


def wrap(text: str, room: float, size: float, lines: int = 2) -> str:
    """Plain text as a label of at most so many lines that fit the room.

    >>> wrap("a rather long name", 60, 10)
    'a rather<br>long name'
    """
    words, done = text.split(), list[str]()
    while len(done) < lines - 1 and width(" ".join(words), size) > room:
        count = sum(width(" ".join(words[: last + 1]), size) <= room for last in range(min(len(words), 60)))
        if not count:
            break
        done.append(escape(" ".join(words[:count])))
        del words[:count]
    return "<br>".join([*done, cut(" ".join(words), room, size)])


def height(label: str, size: float) -> float:
    """How many pixels high a label is."""
    return (label.count("<br>") + 1) * LINE * size if label else 0


def _ems(letter: str) -> float:
    if letter in "mwMW%@…" or unicodedata.east_asian_width(letter) in "WF":
        return 0.95
    return 0.3 if letter in " ijlft.,:;'!|I()[]/" else 0.72 if letter.isupper() else 0.56
