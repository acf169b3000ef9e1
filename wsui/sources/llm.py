"""A language model as a source: a prompt, sent for each item to an endpoint that the user names."""

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted, listed
from wsui.progress import Progress, silent
from wsui.sources.definition import Definition
from wsui.sources.descriptions import checked_descriptions
from wsui.sources.llm_answers import AnswerReader
from wsui.sources.llm_client import URL_VARIABLE, Endpoint, checked_url

CHARACTERS_SENT = 8_000
"""Of each text, and of each other value."""
CHARACTERS_PER_TOKEN = 4
STORED = ("prompt", "model", "name", "descriptions", "max_tokens")
"""Neither the endpoint nor the key is stored, so no file can decide where items or a key go."""
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class LLM(Definition):
    """Asks a language model for each item's class. Its votes are model-labelled: a source, and never gold.

    Each answer is cached on disk, so a run that was stopped goes on where it was. An answer that names no single class
    abstains. Where the server gives probabilities, the votes are soft.

    Parameters
    ----------
    prompt
        The question. The item's text follows it, or stands in place of ``{text}``; ``{name}`` gives any other column.
        The classes are listed at the end.
    model
        The model's name at the endpoint.
    base_url
        An OpenAI-compatible endpoint, to which the items are sent. By default the variable ``WSUI_LLM_URL``.
    api_key
        By default the variable ``OPENAI_API_KEY``, if the endpoint is OpenAI's, on this machine or ``WSUI_LLM_URL``.
        Neither the key nor the endpoint is stored with the source.
    name
        The name of the source.
    descriptions
        A few words on some classes, by class. By default the dataset's own.
    items
        The positions of the only items to ask about, such as the doubtful ones.
    concurrency, timeout, max_tokens
        Requests at once, seconds to wait for each, and the length of an answer. A reasoning model needs more tokens.

    Examples
    --------
    >>> import wsui
    >>> data = Dataset.from_arrays(None, classes=["ham", "spam"], texts=["Check out my channel", "Great song"])
    >>> llm = LLM("Is this comment spam?", model="llama3.2", base_url="http://localhost:11434/v1")
    >>> print(llm.prompts(data)[1])
    Is this comment spam?
    <BLANKLINE>
    Text: Great song
    <BLANKLINE>
    Answer with exactly one of these classes, and nothing else:
    ham
    spam
    >>> llm.answers(data, range(2))  # doctest: +SKIP
    >>> data = wsui.add_sources(data, [llm])  # doctest: +SKIP
    """

    kind = "llm"
    sends_items = True
    prompt: str
    model: str
    base_url: str | None = None
    _: KW_ONLY
    api_key: str | None = field(default=None, repr=False, compare=False)
    name: str = "llm"
    descriptions: Mapping[str, str] | None = None
    items: Sequence[int] | np.ndarray | None = field(default=None, repr=False, compare=False)
    concurrency: int = 8
    timeout: float = 60
    max_tokens: int = 100

    def __post_init__(self) -> None:
        for part in ("prompt", "model", "name"):
            if not isinstance(getattr(self, part), str) or not getattr(self, part).strip():
                raise InputError(f"Give the LLM source a {part}.")
        for part, most in (("concurrency", 256), ("max_tokens", 100_000)):
            if not isinstance(getattr(self, part), int) or not 1 <= getattr(self, part) <= most:
                raise InputError(f"{part} is a whole number from 1 to {most:,}.")
        if not self.timeout > 0:
            raise InputError("timeout is a number of seconds above 0.")
        if self.base_url is not None:
            checked_url(str(self.base_url))

    @property
    def summary(self) -> str:
        return f"Model-labelled by {self.model}: {self.prompt}"

    def prepared(self, data: Dataset, progress: Progress = silent) -> Self:
        return replace(self, descriptions=checked_descriptions(self.descriptions, data))

    def to_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in STORED}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{name: values[name] for name in STORED})

    def prompts(self, data: Dataset, items: Sequence[int] | np.ndarray | None = None) -> list[str]:
        """All that would be sent about each of the items. This sends nothing."""
        table = data.content_frame().rename(columns=str).iloc[self._positions(data, items)]
        template, used = self.prompt.strip(), [name for name in _PLACEHOLDER.findall(self.prompt) if name in table]
        if missing := [name for name in _PLACEHOLDER.findall(template) if name.isidentifier() and name not in table]:
            raise InputError(f"The prompt asks for {listed(missing)}, but the items have only {listed(table, 12)}.")
        if "text" in table and "text" not in used:
            template, used = template + "\n\nText: {text}", [*used, "text"]
        if not used:
            raise InputError("These items have no text. Put the columns to send in the prompt, as {name}.")
        described = checked_descriptions(self.descriptions, data)
        classes = "\n".join(f"{name}: {described[name]}" if name in described else name for name in data.classes)
        ending = f"\n\nAnswer with exactly one of these classes, and nothing else:\n{classes}"
        rows = table[list(set(used))].astype(str).fillna("").to_dict("records")
        return [_filled(template, row) + ending for row in rows]

    def size(self, data: Dataset, items: Sequence[int] | np.ndarray | None = None) -> tuple[int, int]:
        """How many requests a run would still send, and roughly how many tokens they hold. This sends nothing."""
        prompts = list(set(self.prompts(data, items)))
        waiting = set(prompts) - set(self._endpoint().cached(prompts))
        return len(waiting), sum(map(len, waiting)) // CHARACTERS_PER_TOKEN

    def answers(
        self, data: Dataset, items: Sequence[int] | np.ndarray | None = None, progress: Progress = silent
    ) -> pd.DataFrame:
        """Ask about some items, or read what was answered before.

        Parameters
        ----------
        data
            The dataset.
        items
            Positions, such as ``range(20)`` to try the prompt. By default those of the source.
        progress
            Called with the share done and a few words.

        Returns
        -------
        DataFrame
            By position: ``id``, the ``answer`` in full, the ``label`` that it names (missing where it abstains), its
            ``confidence`` where the server gives one, and the ``error`` of a request that failed.
        """
        return self._ask(data, items, progress)[0]

    def vote(self, data: Dataset, progress: Progress = silent) -> np.ndarray:
        table, shares = self._ask(data, None, progress)
        if len(errors := table["error"].dropna()):
            message = f"{self.name} abstains on {counted(len(errors), 'item')} that got no answer. {errors.iloc[0]}"
            warnings.warn(message, stacklevel=2)
        if table["label"].isna().all():
            raise InputError(
                f"No answer names a single class; the first is {listed(table['answer'][:1])}. Reword the prompt, or "
                "allow a reasoning model more tokens."
            )
        votes = np.zeros((len(data), len(data.classes)), np.float32)
        votes[table.index] = shares
        return votes if table["confidence"].notna().any() else np.where(votes.any(axis=1), votes.argmax(axis=1), -1)

    def _ask(self, data: Dataset, items: Any, progress: Progress) -> tuple[pd.DataFrame, np.ndarray]:
        positions, reader = self._positions(data, items), AnswerReader(data.classes)
        replies = self._endpoint().ask(self.prompts(data, positions), self.concurrency, progress)
        shares, rows = np.zeros((len(positions), len(data.classes))), []
        for row, reply in enumerate(replies):
            label, soft = reader.label(reply.text, reply.finished), None
            if label >= 0:
                soft = reader.probabilities(label, reply.tokens)
                shares[row] = np.arange(len(data.classes)) == label if soft is None else soft
            named = data.classes[shares[row].argmax()] if label >= 0 else None
            rows.append((reply.text, named, np.nan if soft is None else soft.max(), reply.error or None))
        table = pd.DataFrame(rows, positions, ["answer", "label", "confidence", "error"])
        table.insert(0, "id", data.given_ids[positions])
        return table, shares

    def _positions(self, data: Dataset, items: Any) -> np.ndarray:
        chosen = self.items if items is None else items
        positions = np.arange(len(data)) if chosen is None else np.asarray(chosen)
        if positions.dtype == bool and positions.shape == (len(data),):
            positions = np.flatnonzero(positions)
        is_list = positions.ndim == 1 and len(positions) > 0 and positions.dtype.kind in "iu"
        if not is_list or positions.min() < 0 or positions.max() >= len(data):
            raise InputError(f"items is a list of one or more positions, from 0 to {len(data) - 1:,}.")
        return positions

    def _endpoint(self) -> Endpoint:
        if not (url := self.base_url or os.environ.get(URL_VARIABLE)):
            raise InputError(
                f"The source {listed([self.name])} sends the items to a language model, and no endpoint is named. "
                f"Give base_url, or set the variable {URL_VARIABLE}."
            )
        return Endpoint(url, self.model, self.api_key, self.max_tokens, self.timeout)


def _filled(template: str, row: Mapping[Any, str]) -> str:
    """One pass, so that braces within an item stay as they are."""
    filled = _PLACEHOLDER.sub(lambda found: row.get(found[1], found[0])[:CHARACTERS_SENT], template)
    return filled.encode(errors="replace").decode()
