"""One small dataset, and ways to write files for the readers' tests."""

import json
import warnings
from functools import partial

import numpy as np
import pytest
from PIL import Image

import wsui
from tests.support import shared

WIDE = """id,text,rule,model,crowd,gold
007,"café, 5 € only",spam,spam,ham,spam
008,lunch at noon?,ham,,ham,ham
009,free entry today,spam,ham,spam,
010,running late now,,,,
011,see you soon,ham,ham,spam,ham
"""
IDS = ["007", "008", "009", "010", "011"]
VOTES = [[1, 1, 0], [0, -1, 0], [1, 0, 1], [-1, -1, -1], [0, 0, 1]]
GOLD = [1, 0, -1, -1, 0]


def load(*args, **options):
    """`wsui.load`, whose warnings the tests read from the notes."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return wsui.load(*args, **options)


def refused(*args, match, **options):
    with pytest.raises(wsui.InputError, match=match) as caught:
        load(*args, **options)
    return caught.value


def answered(error, choice, *args):
    """Load again with the answer to the refusal's question whose words hold `choice`."""
    (value,) = [value for words, value in error.question.choices.items() if choice in words]
    return load(*args, **{error.question.option: value})


def asked(*args, **options):
    """The question with which a load is refused."""
    question = refused(*args, match=None, **options).question
    assert question is not None
    return question


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def picture(path, shade=0, size=(6, 4)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.full((size[1], size[0], 3), shade, np.uint8)).save(path)
    return path


def votes(data):
    return data.votes.dense().tolist()


def warned(data):
    return " ".join(note for note in data.notes if note.startswith("Warning"))


def assert_is_wide(data):
    order = [[name.lower() for name in data.sources].index(name) for name in ("rule", "model", "crowd")]
    assert (list(data.ids), len(data.sources), [name.lower() for name in data.classes]) == (IDS, 3, ["ham", "spam"])
    assert (data.votes.dense()[:, order].tolist(), data.gold.tolist()) == (VOTES, GOLD)


def tricky_cases():
    """For each of the shared tricky cases: its files, words of the right answer if it is asked about, and a check."""
    answers = {"gaps-as-na.csv": "empty cell", "gaps-as-unknown.csv": "empty cell", "zero-abstains.npz": "empty cell"}
    answers |= {"stray-quotes.tsv": "each line", "long-answer-and-label.csv": "true classes"}
    answers |= {"descriptive-columns.csv": "'rating': votes", "text-without-header.csv": "'column 1': votes"}

    def check(case, data):
        split = sum(len(set(row) - {-1}) > 1 for row in votes(data))
        seen = [len(data), len(data.sources), len(data.classes), len(data.gold_items), split]
        assert seen == [case[key] for key in ("items", "sources", "classes", "gold", "split_items")]

    cases = json.loads((folder := shared("inputs/tricky")).joinpath("expected.json").read_text())
    return {
        name: ([folder / file for file in case["files"]], answers.get(name), partial(check, case))
        for name, case in cases.items()
    }
