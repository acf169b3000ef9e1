"""A stand-in for a pretrained text model, and texts that it can tell apart. Jobs find its vectors in the cache."""

import re
import zlib

import numpy as np

from wsui import Dataset
from wsui.content import text_embeddings

TOPICS = ["food", "sport", "music"]
ENDINGS = [first + second for first in "abcde" for second in "abcdefgh"]


def word_vector(word):
    """A topic's words, such as "foodab", lie near its name."""
    own = np.random.default_rng(zlib.crc32(word.encode())).standard_normal(24)
    topic = word[:-2]
    return own + word_vector(topic) if topic in TOPICS else own


def stand_in(monkeypatch, folder):
    """Put it in the place of every model, with a cache of its own. Returns the list of the texts that it reads."""
    read = []

    def embedder(texts):
        read.extend(texts)
        sums = np.array([sum(map(word_vector, re.findall(r"\w+", text.lower()) or [""])) for text in texts])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    monkeypatch.setenv("WSUI_CACHE", str(folder / "cache"))
    monkeypatch.setattr(text_embeddings, "_embedder", lambda *settings: embedder)
    return read


def topical(count=300, classes=TOPICS, seed=0, shares=None):
    """Each text has two words of its topic, and three that say nothing."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(TOPICS), count, p=shares)
    words = [[TOPICS[label]] * 2 + ["word"] * 3 for label in truth]
    texts = [" ".join(f"{word}{rng.choice(ENDINGS)}" for word in some) for some in words]
    return Dataset.from_arrays(None, classes=classes, texts=texts, truth=truth)
