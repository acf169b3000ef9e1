"""``wsui.embed`` beside sentence-transformers called directly, and what the embeddings do for ``auto``."""

import os
import tempfile
from functools import partial

import numpy as np
from sentence_transformers import SentenceTransformer

import wsui
from tests.benchmarks.bench_rules import timed
from tests.support import SHARED, real, true_error
from wsui.content.text_embeddings import weights_of


def against_sentence_transformers():
    """Both models are loaded beforehand. wsui starts with an empty cache."""
    data = wsui.demo("sentences")
    wsui.embed(wsui.Dataset.from_arrays(None, texts=["Warming up"]), "minilm")
    direct = SentenceTransformer(weights_of("minilm"))
    direct.encode(["Warming up"])
    theirs = timed(partial(direct.encode, data.texts.tolist()))[1]
    ours, again = (timed(partial(wsui.embed, data, "minilm"))[1] for _ in range(2))
    print(f"{len(data):,} texts: {ours:.1f} s of CPU, and {again:.2f} s from the cache; directly {theirs:.1f} s")


def on_wrench(name):
    plain = real(f"votes/wrench_{name}", gold=0, text=True)
    errors = []
    for data in (plain, wsui.embed(plain, "minilm")):
        draws = [data.reveal(100, seed) for seed in range(3)]
        errors.append(100 * np.mean([true_error(one, wsui.fit(one).labels) for one in draws]))
    print(f"auto on {name} with 100 gold: {errors[0]:.1f}% wrong, and {errors[1]:.1f}% with embeddings")


if __name__ == "__main__":
    for name in ("youtube", "sms", "trec") if SHARED.exists() else ():
        on_wrench(name)
    with tempfile.TemporaryDirectory() as os.environ["WSUI_CACHE"]:
        against_sentence_transformers()
