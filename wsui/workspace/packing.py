"""Labelings and rounds as values that JSON can hold."""

import base64
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from wsui.data.rounds import Round, Target


def packed(labels: np.ndarray) -> str:
    """Small whole numbers as compressed text."""
    return base64.b64encode(zlib.compress(labels.astype("<u2").tobytes())).decode()


def unpacked(text: str, count: int) -> np.ndarray:
    """At most ``count`` of the numbers, however many the text would swell to."""
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), 2 * count), "<u2")


def round_values(one: Round) -> dict[str, Any]:
    per_item = {"labels": packed(one.labels), "tested": packed(one.tested)}
    per_draw = {name: getattr(one, name).tolist() for name in ("draws", "chances", "doubts")}
    return vars(one) | per_item | per_draw | {"target": asdict(one.target)}


def read_round(values: dict[str, Any], n_items: int, n_classes: int) -> Round:
    """The inverse of ``round_values``. A malformed round raises an ordinary exception."""
    return Round(
        Target(**values["target"]),
        unpacked(values["labels"], n_items).astype(np.int16),
        unpacked(values["tested"], n_items) > 0,
        float(values["stake"]),
        np.array(values["draws"], np.intp),
        np.array(values["chances"], float),
        np.array(values["doubts"], float),
        float(values["offset"]),
        int(values["forecast"]),
        int(values["place"]),
    ).check(n_items, n_classes)
