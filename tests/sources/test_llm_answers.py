from math import log

import numpy as np
import pytest

from wsui.sources.llm_answers import AnswerReader

SPAM, NEGATED = ["ham", "spam"], ["spam", "not spam"]


@pytest.mark.parametrize(
    ("classes", "answer", "named"),
    [
        (SPAM, " SPAM.\n", "spam"),
        (SPAM, "This message is spam.", "spam"),
        (SPAM, '```json\n{"label": "ham"}\n```', "ham"),
        (SPAM, "**Answer:** ham\n\nIt would be spam if it held a link.", "ham"),
        (SPAM, "<think>Ham? Or spam?</think>spam", "spam"),
        (SPAM, "<think>It looks like spam", None),
        (SPAM, "No, this is ham.", "ham"),
        (SPAM, "This isn’t spam.", None),
        (SPAM, "Non-spam", None),
        (SPAM, "Spam: no", None),
        (SPAM, "I cannot tell whether it is spam.", None),
        (SPAM, "Spam? Hard to say.", None),
        (SPAM, "It could be ham or spam.", None),
        (SPAM, "ham\nspam", None),
        (SPAM, "A shameless spammer", None),
        (SPAM, "Yes", None),
        (SPAM, "", None),
        (NEGATED, "It is not spam.", "not spam"),
        (NEGATED, "Not_Spam", "not spam"),
        (["card_arrival", "card"], "Card arrival", "card_arrival"),
        (["yes", "no"], "No, it is harmless.", "no"),
        (["yes", "no"], "I have no idea", None),
        (["A", "B"], "As a model I decline", None),
        (["A", "B"], "The answer is B.", "B"),
        (["1", "10"], "10", "10"),
        (["1", "-1"], "-1", "-1"),
        (["1", "2"], "1.5", None),
        (["us", "US"], "US", "US"),
        (["us", "US"], "Us.", None),
        (["c++", "c"], "It is C++.", "c++"),
        (["กีฬา", "อาหาร"], "ข้อความนี้เกี่ยวกับกีฬาครับ", "กีฬา"),
    ],
)
def test_an_answer_names_one_class_or_abstains(classes, answer, named):
    assert [*classes, None][AnswerReader(classes).label(answer)] == named


def test_an_answer_that_was_cut_off_counts_only_if_it_opens_with_its_verdict():
    reader = AnswerReader(SPAM)
    assert reader.label("Messages that are spam often hold links, but this", finished=False) == -1
    assert reader.label("Spam. It holds a link, and", finished=False) == 1


def tokens(*steps):
    return [(next(iter(step)), [(token, log(chance)) for token, chance in step.items()]) for step in steps]


def test_probabilities_multiply_along_the_tokens_that_classes_share():
    reader = AnswerReader(["card lost", "card stolen", "refund"])
    answer = tokens({"It": 1}, {" is": 1}, {" card": 0.6, " Ref": 0.3, " a": 0.1}, {" lost": 0.75, " st": 0.25})
    np.testing.assert_allclose(reader.probabilities(0, answer), np.array([0.6 * 0.75, 0.6 * 0.25, 0.3]) / 0.9)


def test_spellings_of_one_class_add_up_and_tokens_without_rivals_give_no_probabilities():
    reader = AnswerReader(SPAM)
    np.testing.assert_allclose(
        reader.probabilities(1, tokens({"sp": 0.5, "Spam": 0.3, "ham": 0.2}, {"am": 1})), [0.2, 0.8]
    )
    assert reader.probabilities(1, tokens({"spam": 0.9})) is None
    assert reader.probabilities(1, []) is None
