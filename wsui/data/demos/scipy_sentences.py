"""Sentences from the docstrings of the installed SciPy, classed by the subpackage that they describe."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources
from wsui.sources.rule import Rule

CLASSES = {
    "interpolate": ("interpolation", "splines and curves through data points"),
    "linalg": ("linear algebra", "matrices, their decompositions and eigenvalues"),
    "optimize": ("optimization", "minimizing a function under constraints, and finding roots"),
    "signal": ("signal processing", "filters, windows and frequencies of signals"),
    "stats": ("statistics", "probability distributions, samples and hypothesis tests"),
}
RULES = (
    Rule("splines", "interpolation", contains=["spline*", "knots"]),
    Rule("decompositions", "linear algebra", contains=["eigen*", "decomposition", "factorization"]),
    Rule("minimizing", "optimization", contains=["minimiz*", "objective", "constraint*"]),
    Rule("filters", "signal processing", contains=["filter*"]),
    Rule("tests", "statistics", regex=r"p-value|null hypothesis"),
)
_PER_CLASS = 300
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_SENTENCE = re.compile(r"[A-Z][a-z]* [\w ,'()/-]{35,240}\.")


def scipy_sentences() -> Dataset:
    """Each class gives the sentences with the lowest checksums, so that few change from one SciPy to the next."""
    package = find_spec("scipy")
    assert package is not None and package.origin is not None
    found = [set(_sentences(Path(package.origin).parent / name)) for name in CLASSES]
    owners = Counter(text for sentences in found for text in sentences)
    label_of: dict[str, int] = {}
    for label, sentences in enumerate(found):
        own = sorted((text for text in sentences if owners[text] == 1), key=_checksum)
        label_of |= dict.fromkeys(own[:_PER_CLASS], label)
    texts = sorted(label_of, key=lambda text: _checksum(text[::-1]))
    truth, classes = [label_of[text] for text in texts], [name for name, _ in CLASSES.values()]
    credit = f"They are read from SciPy {version('scipy')}, by the SciPy Developers, under the BSD 3-Clause licence."
    data = Dataset.from_arrays(None, truth=truth, texts=texts, classes=classes, notes=[credit])
    return add_sources(replace(data, class_descriptions=dict(CLASSES.values())), RULES)


def _checksum(text: str) -> tuple[int, str]:
    return crc32(text.encode()), text


def _sentences(folder: Path) -> Iterator[str]:
    """The plain prose of a subpackage's docstrings: no code, formulas, lists of parameters or references."""
    for path in sorted(folder.glob("*.py")):
        for docstring in _DOCSTRING.findall(path.read_text("utf-8")):
            for paragraph in re.split(r"\n\s*\n", docstring):
                prose = " ".join(re.sub(r"^\s*Notes\n\s*-+", "", paragraph).split())
                if not re.search(r"---|>>>| : |\.\. ", prose):
                    yield from filter(_SENTENCE.fullmatch, re.split(r"(?<=\.) (?=[A-Z])", prose))
