"""What people call their columns, arrays, files and splits."""

import re
from collections.abc import Iterable

from wsui.data.spelling import folded

TRAIN, VALIDATION, TEST, UNLABELED = range(4)
SPLIT_NAMES = {TRAIN: "train", VALIDATION: "valid", TEST: "test", UNLABELED: "unlabeled"}

COLUMNS = {
    "id": "hitid taskid itemid questionid unitid id uid uuid docid exampleid sampleid instanceid imageid objectid "
    "subjectid task item question key",
    "worker": "workerid worker performerid performer annotatorid annotator raterid rater labeler labeller coder judge "
    "completedby contributor userid user source",
    "answer": "label answer vote response annotation judgment judgement choice prediction predicted pred",
    "category": "category rating",
    "gold": "gold goldlabel goldlabels goldstandard groundtruth truelabel truelabels trueclass ytrue truth gt actual",
    "label": "label labels y target class",
    "truth": "hiddentruth truth",
    "origin": "origin goldorigin",
    "text": "text texts sentence content body document message review tweet utterance",
    "heading": "title question comment",
    "title": "title subject headline",
    "maybe gold": "true majority consensus aggregate aggregated adjudicated mv",
    "model": "model pred preds prediction predicted llm gpt classifier",
    "confidence": "confidence conf certainty score probability proba prob",
    "sure": "confidence conf certainty",
    "total": "total sum size bagsize n items",
    "gold file": "gold truth groundtruth gt true",
    "features file": "feature embedding",
    "proportions file": "proportion share percentage",
    "image": "image imagepath imagefile img filename filepath file path",
    "split": "split subset partition",
    "bag": "bag bagid bagname",
    "status": "assignmentstatus status",
    "index": "unnamed0 index level0",
    "bookkeeping": "annotationid assignmentid createdat updatedat leadtime timestamp agreement "
    "note notes remark remarks",
}
"""For each kind of column, its plain names, the likeliest first."""

_NAMES = {kind: names.split() for kind, names in COLUMNS.items()}
_KNOWN = {name for kind, names in _NAMES.items() if kind != "total" and "file" not in kind for name in names}
_SPLITS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["valid", "val", "validation", "dev", "labeled", "labelled"], VALIDATION),
    **dict.fromkeys(["test", "testing"], TEST),
    **dict.fromkeys(["unlabeled", "unlabelled", "ul"], UNLABELED),
}


def plain(name: str) -> str:
    """A name without case, punctuation or MTurk's prefix.

    >>> plain("True Label"), plain("Input.text")
    ('truelabel', 'text')
    """
    return re.sub(r"[\W_]+", "", name.casefold().removeprefix("input."))


def tokens(name: str) -> list[str]:
    """The words of a name such as "val_pred"."""
    return re.findall(r"[^\W_]+", name.casefold())


def mentions(name: str, kind: str) -> bool:
    """Whether one of a name's words is a name for this kind.

    >>> mentions("rater_unique_ids", "worker"), mentions("gpt answers", "answer")
    (True, True)
    """
    return any(token in _NAMES[kind] or token.removesuffix("s") in _NAMES[kind] for token in tokens(name))


def is_known(name: str) -> bool:
    return plain(name) in _KNOWN


def named(columns: Iterable[str], kind: str) -> list[str]:
    """The columns whose name is one for this kind, the likeliest first."""
    rank = {name: place for place, name in enumerate(_NAMES[kind])}
    return sorted((column for column in columns if plain(column) in rank), key=lambda column: rank[plain(column)])


def split_of(name: str) -> int | None:
    """The split that a file, a folder or an array is named after."""
    return next((_SPLITS[token] for token in tokens(name) if token in _SPLITS), None)


def split_in(cell: str) -> int | None:
    """The split that a cell names or numbers."""
    return {"0": TRAIN, "1": VALIDATION, "2": TEST}.get(folded(cell), split_of(cell))
