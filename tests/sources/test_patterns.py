import re

import numpy as np
import pytest

from wsui import InputError
from wsui.sources.patterns import Regex, Texts, Words


@pytest.mark.parametrize(
    ("phrase", "found", "missed"),
    [
        ("café", ["un CAFÉ noir", "cafe\u0301!"], ["caféine", "cafe"]),
        ("cat", ["a cat.", "Cat", "猫cat猫"], ["cats", "écat", "cat_1"]),
        ("check out", ["CHECK \n out", "check\u00a0out"], ["checkout", "check outside"]),
        ("straße", ["STRASSE 1"], ["straßen"]),
        ("привет", ["ПРИВЕТ, мир"], ["приветствие"]),
        ("istanbul", ["İSTANBUL"], ["İstanbullu"]),
        ("οδός", ["ΟΔΌΣ"], ["οδόστρωμα"]),
        ("काम", ["यह काम है"], ["कामी", "नाकाम"]),
        ("免费", ["今天免费送"], ["免 费"]),
        ("ฟรี", ["รับฟรีวันนี้"], ["ฟร"]),
        ("무료", ["무료로 드립니다"], ["유료"]),
        ("don't", ["I DON\u2019T"], ["dont"]),
        ("subscri*", ["Subscribed", "é subscribe"], ["unsubscribe"]),
        ("*.com", ["site.com", "é.com/x"], ["site.company"]),
        ("c++ (a|b)", ["C++ (a|b)"], ["c a"]),
        ("$", ["5$x"], ["5"]),
        ("*", ["a*b"], ["ab"]),
    ],
)
def test_words_match_whole_in_any_script_and_case_and_are_highlighted_there(phrase, found, missed):
    words, expected = Words((phrase,)), [True] * len(found) + [False] * len(missed)
    assert words.found_in(Texts(found + missed)).tolist() == expected
    assert [bool(words.spans(text)) for text in found + missed] == expected


def test_highlights_keep_their_place_where_folding_changes_the_length():
    text = "Große Straße \ufb01n"
    assert [text[start:end] for start, end in Words(("strasse", "fin")).spans(text)] == ["Straße", "\ufb01n"]


PATTERNS = [
    r"\bé\w*\b",
    r"\ba\b.*\bж\b",
    r"\b(\ba|é\b)\b",
    r"^\w+\s\d$",
    r"a.{2}ж\b",
    r"\b[^a\s]{2}\b",
    r"\W\b\S\D",
    r"[\w-]{3}\b$",
    r"\b(?:aé|ж)+?-",
    r"(?-i:Ж)\b",
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns_match_as_pythons_own_do(pattern):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("aéжЖ  -1٣"), size)) for size in rng.integers(0, 9, 3_000)]
    oracle, regex = re.compile(pattern, re.IGNORECASE), Regex(pattern)
    expected = [bool(oracle.search(text)) for text in texts]
    assert regex.found_in(Texts(texts)).tolist() == expected and any(expected)
    for text in np.array(texts)[expected][:10].tolist():
        assert regex.spans(text)[0] == oracle.search(text).span()


def test_no_pattern_hangs():
    assert not Regex(r"(a+)+$").found_in(Texts(["a" * 100_000 + "!"])).any()
    rng = np.random.default_rng(0)
    texts = Texts(["".join(rng.choice(list("ab"), 2_000)) for _ in range(50)] * 200)
    with pytest.raises(InputError, match="takes too long"):
        Regex(r"a[ab]{900}c").found_in(texts)


@pytest.mark.parametrize(
    ("pattern", "says"),
    [("(a", "not valid"), ("a(?=b)", "look ahead"), (r"(a)\1", "refer back"), ("a" * 3_000, "long")],
)
def test_a_pattern_that_cannot_be_used_says_why(pattern, says):
    with pytest.raises(InputError, match=says):
        Regex(pattern)
