r"""Finds words and regular expressions in texts of any script, with RE2, whose time is linear in the text.

RE2's ``\w``, ``\d``, ``\s`` and ``\b`` know only ASCII. So texts with other characters get a rewritten pattern.
"""

import re
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsui.errors import InputError, listed

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, where no space need stand at the end of a word."""
_LETTER = r"\pL\pN\pM_"
_SETS = {"w": _LETTER, "d": r"\p{Nd}", "s": r"\s\pZ"}
_MARKS = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
_SPACED_LETTER = f"[^\\W{UNSPACED}]|(?![{UNSPACED}])[{_MARKS}]"
"""For Python's own patterns, whose ``\\w`` lacks the vowel signs of Indian scripts."""
_WORD = re.compile(f"(?:{_SPACED_LETTER})+|(?=([{UNSPACED}]{{2}}))")
_EDGE = "\x01"
"""Put at both ends of each word of a text, for a rewritten ``\\b`` to match."""
_PIECE = re.compile(
    r"""(?P<syntax> \(\?[^:)>]*[:)>] | \{\d+,?\d*\} | [()|*+?^] | \\[AB] )
    | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\Q.*?\\E | \\. | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\] | .""",
    re.VERBOSE | re.DOTALL,
)
LONGEST_PATTERN = 2_000
_SPARE_SECONDS, _SECONDS_PER_BYTE = 0.5, 3e-7
"""A search is given up once it has taken this long, which is about a hundred times the usual."""


def fold(text: str) -> str:
    """The form in which words are compared: without letter case, and with one spelling for each character.

    >>> fold("STRASSE") == fold("Straße"), fold("İstanbul Ｃａｆé")
    (True, 'istanbul café')
    """
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("\u2019", "'")


def words_in(text: str) -> list[str]:
    """A text's words, folded. In scripts without spaces, each two characters in a row stand for a word.

    >>> words_in("Win $5, हिन्दी 免费送")
    ['win', '5', 'हिन्दी', '免费', '费送']
    """
    if text.isascii():
        return re.findall(r"\w+", text.lower())
    return [found[1] or found[0] for found in _WORD.finditer(fold(text))]


class Texts:
    """Texts, made ready for many searches. Those in plain ASCII are kept apart, as they are quicker to search."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.all = pa.array(texts, pa.large_string())
        self.is_plain = pc.string_is_ascii(self.all).to_numpy(zero_copy_only=False)

    @cached_property
    def written(self) -> tuple[pa.Array, pa.Array]:
        """The plain texts, and the others."""
        return self.all.filter(self.is_plain), self.all.filter(~self.is_plain)

    @cached_property
    def folded(self) -> tuple[pa.Array, pa.Array]:
        """As ``written``, after ``fold``."""
        plain, others = self.written
        return pc.ascii_lower(plain), pa.array(map(fold, others.to_pylist()), pa.large_string())

    def joined(self, plain: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The findings in the two parts, in the order of the texts."""
        found = np.empty(len(self.is_plain), bool)
        found[self.is_plain], found[~self.is_plain] = plain, others
        return found


@dataclass(frozen=True)
class Words:
    """Whole words or phrases, in any letter case. A ``*`` at either end lets the word go on.

    >>> Words(("café", "subscri*")).found_in(Texts(["Un CAFÉ noir", "caféine", "Subscribed!"])).tolist()
    [True, False, True]
    """

    phrases: tuple[str, ...]

    def found_in(self, texts: Texts) -> np.ndarray:
        """Per text, whether it holds one of the phrases."""
        plain, others = texts.folded
        edge = f"[^{_LETTER}]|[{UNSPACED}]"
        anywhere = self._pattern(f"(?:^|{edge})", f"(?:$|{edge})", r"[\s\pZ]+")
        return texts.joined(_search(plain, self._pattern(r"\b", r"\b", r"\s+")), _search(others, anywhere))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the phrases stand in a text."""
        clusters = [(found.start(), fold(found[0])) for found in re.finditer("(?s).[\u0300-\u036f]*", text)]
        places = [start for start, folded in clusters for _ in folded] + [len(text)]
        pattern = self._pattern(f"(?<!{_SPACED_LETTER})", f"(?!{_SPACED_LETTER})", r"\s+")
        found = re.finditer(pattern, "".join(folded for _, folded in clusters))
        return [(places[one.start()], places[one.end()]) for one in found]

    def _pattern(self, start: str, end: str, space: str) -> str:
        groups: dict[tuple[bool, bool], list[str]] = {}
        for phrase in sorted(map(fold, self.phrases), key=len, reverse=True):
            words = (phrase.strip().strip("*").strip() or phrase).split()
            edges = _needs_edge(phrase.strip()[0]), _needs_edge(phrase.strip()[-1])
            groups.setdefault(edges, []).append(space.join(map(re.escape, words)))
        return "|".join(f"{start * left}(?:{'|'.join(group)}){end * right}" for (left, right), group in groups.items())


@dataclass(frozen=True)
class Regex:
    r"""A regular expression, which ignores letter case unless it starts with ``(?-i)``.

    >>> Regex(r"\bcaf\w\b").found_in(Texts(["un café noir", "caféine"])).tolist()
    [True, False]
    """

    pattern: str

    def __post_init__(self) -> None:
        if len(self.pattern) > LONGEST_PATTERN:
            raise InputError(f"A pattern may have {LONGEST_PATTERN:,} characters. Give a long list as words instead.")
        if re.search(r"(?<!\\)(\(\?<?[=!]|\\[1-9])", self.pattern):
            raise InputError("A pattern cannot look ahead, look behind or refer back. Add a condition with 'not'.")
        try:
            pc.match_substring_regex(pa.array([""]), self.pattern)
        except (pa.ArrowInvalid, UnicodeEncodeError) as error:
            problem = str(error).removeprefix("Invalid regular expression: ")
            raise InputError(f"The pattern {listed([self.pattern])} is not valid: {problem}.") from error

    def found_in(self, texts: Texts) -> np.ndarray:
        """Per text, whether the pattern matches anywhere in it."""
        plain, others = texts.written
        found = _search(others, self._for_any_script(edges=False))
        if r"\b" in self.pattern:
            found[found] = _search(_with_edges(others.filter(found)), self._for_any_script(edges=True))
        return texts.joined(_search(plain, f"(?i){self.pattern}"), found)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the pattern matches in a text."""
        texts, pattern = Texts([re.sub("[\x01\x02]", " ", text)]).all, f"(?i){self.pattern}"
        if not text.isascii():
            edges = r"\b" in self.pattern
            texts, pattern = _with_edges(texts) if edges else texts, self._for_any_script(edges)
        marked = pc.replace_substring_regex(texts, pattern, "\x02\\0\x02")[0].as_py().replace(_EDGE, "")
        ends = np.cumsum([len(piece) for piece in marked.split("\x02")]).tolist()
        return [(start, end) for start, end in zip(ends[::2], ends[1::2], strict=False) if start < end]

    def _for_any_script(self, edges: bool) -> str:
        r"""The pattern for texts from ``_with_edges``; or else for texts as they are, and then without its ``\b``."""
        pieces = ["(?i)"]
        for found in _PIECE.finditer(self.pattern):
            if found[0] == r"\b":
                pieces.append(_EDGE if edges else "(?:)")
            elif found["syntax"]:
                pieces.append(found[0])
            else:
                pieces.append(f"(?:{_EDGE}*{_in_any_script(found[0], edges)})" if edges else _in_any_script(found[0]))
        return "".join(pieces)


def _in_any_script(piece: str, edges: bool = False) -> str:
    """One character's worth of a pattern, with the letters, digits and spaces of all scripts, and never an edge."""
    if piece[0] == "\\" and piece[1:].lower() in _SETS:
        piece = f"[{'^' * piece[1].isupper()}{piece.lower()}]"
    if piece == "." and edges:
        piece = r"[^\n]"
    if len(piece) == 1 or piece[0] != "[":
        return piece
    piece = re.sub(r"\\(.)", lambda escape: _SETS.get(escape[1], escape[0]), piece)
    if edges and piece[1] == "^":
        return "[^" + _EDGE + re.sub(r"^[\]-]", r"\\\g<0>", piece[2:])
    return piece


def _with_edges(texts: pa.Array) -> pa.Array:
    r"""Each edge is marked twice, as a pattern may have two ``\b`` in a row."""
    return pc.replace_substring_regex(texts, f"[{_LETTER}]+", f"{_EDGE * 2}\\0{_EDGE * 2}")


def _needs_edge(character: str) -> bool:
    is_letter = character == "_" or unicodedata.category(character)[0] in "LNM"
    return is_letter and not re.match(f"[{UNSPACED}]", character)


def _search(texts: pa.Array, pattern: str) -> np.ndarray:
    """Searches ever longer runs of the texts, so that a pattern which is linear but very slow is stopped early."""
    found, start, deadline = np.zeros(len(texts), bool), 0, time.thread_time() + _SPARE_SECONDS
    while start < len(texts):
        if time.thread_time() > deadline:
            raise InputError("This pattern takes too long. Repeat less in it, or split it into several conditions.")
        run = texts[start : min(4 * start + 16, start + 2**17)]
        try:
            found[start : start + len(run)] = pc.match_substring_regex(run, pattern).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid as error:
            raise InputError("This pattern is too large. Repeat less in it, or split it into several rules.") from error
        start, deadline = start + len(run), deadline + run.nbytes * _SECONDS_PER_BYTE
    return found
