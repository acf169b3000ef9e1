"""A rule's preview on 100,000 texts, and 20 rules on a million beside Snorkel's applier where that is installed."""

import re
import sys
import time
from importlib.util import find_spec

import numpy as np
import pandas as pd

import wsui
from wsui import Rule
from wsui.sources.preview import preview_rule

WORDS = [
    ["spline", "knots"], ["matrix", "matrices"], ["filter"], ["null hypothesis"], ["objective", "constraints"],
    ["window", "frequency", "signal"], ["eigenvalues"], ["distribution"], ["random variable"], ["sample", "samples"],
    ["gradient", "hessian", "jacobian"], ["polynomial"], ["decomposition"], ["test"], ["interpolation"],
]  # fmt: skip
PATTERNS = [r"p-?value", r"\d+-d\b", r"minimi[sz]", r"^compute", r"\bf?ft\b|fourier"]


def texts(count, accents=False):
    """The demo's sentences, each made different by a number."""
    sentences = [text.replace("e", "é") if accents else text for text in wsui.demo("sentences").texts]
    return [f"{sentences[item % len(sentences)]} {item}" for item in range(count)]


def timed(function):
    start = time.process_time()
    return function(), time.process_time() - start


def previews(accents):
    data = wsui.Dataset.from_arrays(None, texts=texts(100_000, accents))
    data = wsui.add_sources(data, [Rule("first", "0", "matrix")])
    rules = {
        "first words typed": Rule("r", "1", ["matrix", "window", "random variable"]),
        "further words": Rule("r", "1", ["a", "of", "distribution", "spl*"]),
        "a pattern": Rule("r", "1", regex=r"\b[a-z]+-\w+\b"),
        "three conditions": Rule("r", "1", "of", where=[("word count", "<", 12), ("text", "not matches", r"\(")]),
    }
    for name, rule in rules.items():
        seconds = timed(
            lambda rule=rule: [rule.spans(data.texts[item]) for item in preview_rule(data, rule).items[:10]]
        )[1]
        print(f"preview on 100,000 {'accented' if accents else 'plain'} texts, {name}: {1000 * seconds:.0f} ms of CPU")


def against_snorkel(count):
    rules = [Rule(f"words {at}", at % 2, words) for at, words in enumerate(WORDS)]
    rules += [Rule(f"pattern {at}", at % 2, regex=pattern) for at, pattern in enumerate(PATTERNS)]
    data = wsui.Dataset.from_arrays(None, texts=texts(count))
    made, ours = timed(lambda: wsui.add_sources(data, rules))
    print(f"20 rules on {count:,} texts: {ours:.2f} s of CPU")
    if not find_spec("snorkel"):
        return
    from snorkel.labeling import LabelingFunction, PandasLFApplier

    def function(rule):
        search = re.compile(rule.regex or rf"\b(?:{'|'.join(rule.contains)})\b", re.IGNORECASE).search
        return LabelingFunction(rule.name, lambda row, label=int(rule.label): label if search(row.text) else -1)

    applier, table = PandasLFApplier(list(map(function, rules))), pd.DataFrame({"text": data.texts})
    votes, theirs = timed(lambda: applier.apply(table, progress_bar=False))
    assert np.array_equal(votes, made.votes.dense())
    print(f"Snorkel gives the same votes in {theirs:.0f} s: wsui is {theirs / ours:.0f} times faster")


if __name__ == "__main__":
    previews(accents=False)
    previews(accents=True)
    against_snorkel(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
