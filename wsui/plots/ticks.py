"""Fitting the ticks and titles of a figure's axes into the room that a style leaves them."""

import math

from wsui.plots import text_fit, theme
from wsui.plots.spec import axes, title_of
from wsui.plots.text_fit import LINE
from wsui.plots.theme import Spec


def row_count(spec: Spec) -> int:
    """The most names on one vertical axis."""
    return max(len(_labels(spec, axis, letter)) for letter, axis in axes(spec) if letter == "y")


def _labels(spec: Spec, axis: Spec, letter: str) -> list[str]:
    """The names along an axis as plain text; none for an axis of numbers."""
    if axis.get("showticklabels") is False or axis.get("visible") is False or axis.get("type") == "log":
        return []
    if axis.get("type") != "category":
        return [theme.plain(tick) for tick in axis.get("ticktext", ())] if letter == "x" else []
    plotted = (value for trace in spec["data"] for value in trace.get(letter, ()))
    whole = axis.get("categoryarray") or list(dict.fromkeys(plotted))
    ticks = axis.get("ticktext", whole)
    cut = len(ticks) == len(whole) and any("…" in tick or "<br>" in tick for tick in map(str, ticks))
    return [theme.plain(label) for label in (whole if cut else ticks)]


def fit_axes(spec: Spec, font: float, across: float, down: float) -> float:
    """Fit ticks and titles to a plot of this size, labels included. Return the size of the smallest ticks."""
    whole = {"x": across, "y": down}
    taken = {"x": 0.0, "y": 0.0}
    named = [(letter, axis, _labels(spec, axis, letter), title_of(axis)) for letter, axis in axes(spec)]
    for _ in range(4):  # Each axis has the room that the other's labels leave.
        lengths = {"x": across - taken["y"], "y": down - taken["x"]}
        taken = {"x": 0.0, "y": 0.0}
        for letter, axis, labels, title in named:
            start, end = axis.get("domain", (0, 1))
            length = lengths[letter] * (end - start)
            depth = 0.3 * whole["y" if letter == "x" else "x"]
            if labels:
                ticks = _fit_names(axis, letter, labels, font, length, depth)
            else:
                ticks = _fit_numbers(axis, letter, font, length)
            text = text_fit.wrap(title, length, font)
            axis["ticklabelstandoff"] = round(0.35 * font)
            axis["title"] = {"text": text, "standoff": 0.6 * font, "font": {"size": font}}
            taken[letter] = max(taken[letter], ticks + text_fit.height(text, font) + font * (0.9 if text else 0.3))
    return min(axis["tickfont"]["size"] for _, axis in axes(spec))


def _fit_numbers(axis: Spec, letter: str, font: float, length: float) -> float:
    axis.update(tickfont={"size": 0.9 * font}, nticks=max(3, min(8, int(length / font / (4 if letter == "x" else 2)))))
    if axis.get("type") == "log" and length < 40 * font:
        axis.pop("dtick", None)
    if "tickvals" in axis and "ticktext" not in axis:
        axis["tickvals"] = axis["tickvals"][:: math.ceil(len(axis["tickvals"]) * 1.2 * font / max(length, font)) or 1]
    return font * (LINE if letter == "x" else 3)


def _fit_names(axis: Spec, letter: str, labels: list[str], font: float, length: float, depth: float) -> float:
    """Give every name a label that fits its slot. Return how deep the labels are."""
    low, high = axis.get("range", (0, 0))
    slot = length / max(len(labels), abs(high - low))
    size = min(0.9 * font, slot / 1.2)
    widest = max((text_fit.width(word, size) for label in labels for word in label.split()), default=0)
    level = letter == "x" and 0.75 * widest <= 0.9 * slot
    if level:
        size *= min(1, 0.89 * slot / max(widest, 1))
        ticks = [text_fit.wrap(label, 0.9 * slot, size, lines=3) for label in labels]
    else:
        ticks = [text_fit.wrap(label, depth, size, lines=2 if slot > 2.8 * size else 1) for label in labels]
    axis.update(tickfont={"size": size}, ticktext=ticks, tickangle=0 if level or letter == "y" else -90)
    axis.setdefault("tickvals", axis.get("categoryarray") or theme.names(labels))
    return max((text_fit.height if level else text_fit.label_width)(tick, size) for tick in ticks)
