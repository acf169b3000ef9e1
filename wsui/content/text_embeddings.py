"""Embeddings of texts, computed once per text and kept on disk. torch loads only for new texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from wsui.content.vector_cache import as_blobs, as_vectors, cached_blobs, key_of
from wsui.data.cache import cache_folder
from wsui.errors import InputError, unknown
from wsui.progress import Progress, silent

if TYPE_CHECKING:
    from wsui.content.text_networks import Entailment, TextEmbedder


@dataclass(frozen=True)
class TextModel:
    """A model, by its name on the Hugging Face hub."""

    weights: str
    summary: str


TEXT_MODELS = {
    "minilm": TextModel("sentence-transformers/all-MiniLM-L6-v2", "English. Quick, and a 90 MB download."),
    "multilingual": TextModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "50 languages. Half as quick; 470 MB."
    ),
    "mpnet": TextModel("sentence-transformers/all-mpnet-base-v2", "English. More accurate, six times slower; 440 MB."),
}
ENTAILMENT_MODELS = {"bart-mnli": TextModel("facebook/bart-large-mnli", "English. A 1.6 GB download.")}
CHARACTERS_READ = 4_000
"""Of each text. The models stop sooner."""
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_ENGLISH = re.compile(r"\b(the|and|of|to|is|you|that|it|for|with|this|what|my|are|have|how|i)\b")


def text_model_name(model: str | Path, known: Sequence[str] = tuple(TEXT_MODELS)) -> str:
    """The name under which a model is recorded: a short name, a folder's full path, or "owner/name" on the hub."""
    if isinstance(model, str) and model in known:
        return model
    if str(model).strip() and (folder := Path(model).expanduser()).is_dir():
        return str(folder.resolve())
    if isinstance(model, str) and _HUB_NAME.fullmatch(model):
        return next((name for name, listed in TEXT_MODELS.items() if listed.weights == model), model)
    if isinstance(model, Path) or re.search(r"[/\\]", model):
        raise InputError(f"There is no folder {model}. Give a model's folder, or its owner/name on huggingface.co.")
    raise InputError(f"{unknown('model', model, known)} You can also give a folder, or owner/name on huggingface.co.")


def is_hub_name(model: str) -> bool:
    """Whether it has the form "owner/name", and is no folder."""
    return bool(_HUB_NAME.fullmatch(model)) and not Path(model).exists()


def weights_of(model: str) -> str:
    """The name on the hub, or the folder."""
    listed = TEXT_MODELS | ENTAILMENT_MODELS
    return listed[model].weights if model in listed else model


def default_text_model(texts: np.ndarray) -> str:
    """The English model, unless the texts have many letters or few words that suggest another language.

    >>> default_text_model(np.array(["Where is my card?"])), default_text_model(np.array(["Wo ist meine Karte?"]))
    ('minilm', 'multilingual')
    """
    sample = " ".join(text[:500] for text in texts[:: 1 + len(texts) // 1000]).lower()
    letters, words = re.findall(r"[^\W\d_]", sample), len(sample.split())
    foreign = sum(not letter.isascii() for letter in letters) > 0.05 * len(letters)
    return "multilingual" if foreign or len(_ENGLISH.findall(sample)) < 0.05 * words else "minilm"


def text_vectors(texts: Sequence[str], model: str, device: str = "auto", progress: Progress = silent) -> np.ndarray:
    """Texts x dimensions, with rows of length 1."""
    row_of, distinct = distinct_texts(texts)
    weights = weights_of(text_model_name(model))
    path = model_cache_file(weights)

    def compute(rows: np.ndarray) -> list[bytes]:
        return as_blobs(_embedder(weights, path, device)([distinct[row] for row in rows]))

    keys = [key_of(text.encode()) for text in distinct]
    return as_vectors(cached_blobs(path, keys, compute, progress, "Embedding the texts"))[row_of]


def entailment_scores(texts: Sequence[str], claims: Sequence[str], model: str, progress: Progress) -> np.ndarray:
    """Texts x claims: the log-odds that each text implies each claim. A changed claim costs only its own column."""
    row_of, distinct = distinct_texts(texts)
    weights = weights_of(text_model_name(model, tuple(ENTAILMENT_MODELS)))
    path, pairs = model_cache_file(weights), [(text, claim) for text in distinct for claim in claims]

    def compute(rows: np.ndarray) -> list[bytes]:
        return as_blobs(_entailment(weights, path)([pairs[row] for row in rows])[:, None])

    keys = [key_of(ascii(pair).encode()) for pair in pairs]
    blobs = cached_blobs(path, keys, compute, progress, "Comparing texts with classes", chunk_size=64)
    return as_vectors(blobs).reshape(len(distinct), len(claims))[row_of]


def distinct_texts(texts: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Each text's place in a list of the different ones. That has the longest first, so batches need little padding."""
    read = np.array([text[:CHARACTERS_READ].encode(errors="replace").decode() for text in texts], object)
    codes, distinct = pd.factorize(read)
    order = np.argsort([-len(text) for text in distinct], kind="stable")
    return np.argsort(order)[codes], distinct[order].tolist()


def model_cache_file(weights: str) -> Path:
    """A folder's model gets a new cache whenever one of its files changes."""
    files = sorted(path for path in Path(weights).glob("*") if path.is_file()) if Path(weights).is_absolute() else []
    mark = key_of(ascii([weights, *((one.name, one.stat().st_size, one.stat().st_mtime_ns) for one in files)]).encode())
    return cache_folder("features") / f"{Path(weights).name[:60]}-{mark.hex()[:12]}.sqlite"


@lru_cache(1)
def _embedder(weights: str, cache_file: Path, device: str) -> "TextEmbedder":
    """The cache file is part of the key, as it changes with the weights."""
    from wsui.content.text_networks import TextEmbedder

    return TextEmbedder(weights, device)


@lru_cache(1)
def _entailment(weights: str, cache_file: Path) -> "Entailment":
    from wsui.content.text_networks import Entailment

    return Entailment(weights)
