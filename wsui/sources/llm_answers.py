"""Which class a language model's answer names, and how sure the model was of it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from wsui.sources.patterns import UNSPACED

_THINKING = re.compile(r"^.*</think>|<think>.*", re.DOTALL)
_LEAD = re.compile(r"\W*(?:(?:the |final )?(?:answer|label|class|category)(?: is)?\W+)?")
_END_OF_VERDICT = re.compile(r"""["'`*]*[ \t]*(?:$|\n|[.!;,–—-]\s|[.!]$|\()""")
_DOUBT = re.compile(r"\b(?:not|no|non|never|neither|nor|cannot|unable|unclear|unsure|whether|if)\b|n['’]t\b")
_DENIAL = re.compile(r"\?|\W*(?:no|false)\W*$")
_BETWEEN_CHOICES = re.compile(r"(?:[\W\d]|\b(?:or|and|maybe|perhaps)\b)*")
_CLAUSE_END = re.compile(r"[.,;:!?\n]")
_LETTER = f"[^\\W{UNSPACED}]"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("_", " ")


class AnswerReader:
    """Finds the one class that an answer names, in any letter case, and alone or in a sentence.

    >>> reader = AnswerReader(["ham", "spam"])
    >>> [reader.label(answer) for answer in ["**Spam**", "This message is ham.", "It is not spam.", "Ham or spam"]]
    [1, 0, -1, -1]
    """

    def __init__(self, classes: Sequence[str]) -> None:
        self.classes, self.names = list(classes), [_plain(name).strip() for name in classes]
        longest_first = "|".join(map(_as_word, sorted(self.names, key=len, reverse=True)))
        self._mention = re.compile(longest_first)

    def label(self, answer: str, finished: bool = True) -> int:
        """A class number, or -1. An answer that was cut off counts only if it opens with its verdict."""
        answer = _THINKING.sub("", answer).strip()
        if answer in self.classes:
            return self.classes.index(answer)
        text = _plain(answer)
        mentions = list(self._mention.finditer(text))
        if not mentions:
            return -1
        first, before, after = mentions[0], text[: mentions[0].start()], text[mentions[0].end() :]
        if self.names.count(first[0]) > 1:
            return -1
        rivals = [one for one in mentions if one[0] != first[0]]
        is_list = rivals and _BETWEEN_CHOICES.fullmatch(text, first.end(), rivals[0].start())
        if _LEAD.fullmatch(before) and _END_OF_VERDICT.match(after) and not is_list:
            return self.names.index(first[0])
        doubted = _DOUBT.search(_CLAUSE_END.split(before)[-1]) or _DENIAL.match(after)
        # A name such as "a", "no" or "1" turns up in any sentence, so it must be set off from the rest.
        stands_out = len(first[0]) > 2 or not first[0].isascii() or re.match(r"\s*(?:$|[^\w\s](?!\w))", after)
        return self.names.index(first[0]) if finished and stands_out and not (rivals or doubted) else -1

    def probabilities(self, label: int, tokens: Sequence[Any]) -> np.ndarray | None:
        """From the answer's tokens, each with its (token, log probability) rivals; None if they do not show it.

        Along the tokens that spell the named class, each rival's probability goes to the classes that it would begin.
        """
        spelled, name = [_plain(token) for token, _ in tokens], self.names[label]
        thought = max((place + 1 for place, token in enumerate(spelled) if "</think>" in token), default=0)
        starts = (
            place
            for place in range(thought, len(tokens))
            if _opening(spelled[place]) and _opening("".join(spelled[place:])).startswith(name)
        )
        if (start := next(starts, None)) is None:
            return None
        shares, so_far, reached = np.zeros(len(self.names)), "", 1.0
        for token, (chosen, rivals) in zip(spelled[start:], tokens[start:], strict=True):
            chances = {rival: math.exp(min(logprob, 0)) for rival, logprob in rivals}
            if chosen not in chances or len(chances) < 2:
                return None
            for rival in chances.keys() - {chosen}:
                if len(begun := self._begun(so_far + _plain(rival))):
                    shares[begun] += reached * chances[rival] / len(begun)
            so_far, reached = so_far + token, reached * chances[chosen]
            if len(self._begun(so_far)) <= 1:
                break
        shares[label] += reached
        return shares / shares.sum() if shares.sum() > 0 else None

    def _begun(self, text: str) -> list[int]:
        """The classes whose names begin with the text; or else the longest one that it spells out."""
        if not (text := _opening(text)):
            return []
        begun = [number for number, name in enumerate(self.names) if name.startswith(text)]
        whole = self._mention.match(text)
        return begun or ([self.names.index(whole[0])] if whole else [])


def _opening(text: str) -> str:
    return text.lstrip(" \n\t*\"'`")


def _as_word(name: str) -> str:
    """A pattern for the name that matches no part of a longer word, in the scripts that set words apart."""
    before = f"(?<!{_LETTER})" if re.match(_LETTER, name) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, name[-1:]) else ""
    return before + re.escape(name) + after
