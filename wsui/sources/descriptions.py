"""The descriptions of the classes that a zero-shot or LLM source reads."""

from collections.abc import Mapping

from wsui.data.dataset import Dataset
from wsui.data.spelling import match_classes
from wsui.errors import InputError, unknown


def checked_descriptions(given: Mapping[str, str] | None, data: Dataset) -> dict[str, str]:
    """The given descriptions, or else the dataset's, under the dataset's spelling of each class. Blanks are dropped."""
    given = data.class_descriptions if given is None else given
    if not isinstance(given, Mapping) or not all(isinstance(text, str) for text in given.values()):
        raise InputError("The descriptions are a few words for each class, as in {'spam': 'an advertisement'}.")
    found = {}
    for (name, text), number in zip(given.items(), match_classes(given, data.classes), strict=True):
        if number < 0:
            raise unknown("class", name, data.classes)
        found[data.classes[number]] = " ".join(text.split())
    return {name: text for name, text in found.items() if text}
