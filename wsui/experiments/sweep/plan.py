"""What a sweep is asked for, checked once, as a list of rows that each name a cell."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wsui.analysis.intervals import alpha_of
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed, unknown
from wsui.experiments.sweep.cells import SCORES, Cell, Scores
from wsui.experiments.sweep.draws import Replay, known_labels
from wsui.experiments.sweep.series import PRICES, series_named
from wsui.learning.settings import SETTINGS, TrainingSettings

HALF = "half"
"""As a budget: half of each dataset's known labels, as in the thesis's Table 1."""
TRAINING = [name for name, setting in SETTINGS.items() if name != "seed" and setting.kind != "array"]
COLUMNS = (
    *("method", "budget", "repeat", *SCORES, "failure", "buys", "labels", "cost"),
    *("dataset", "group", "potential", "basis", "known", "scored", "confidence"),
)
_ROUND_BUDGETS = (2, 5, 10, 25, 50, 100, 200, 400)


def default_budgets(data: Dataset) -> list[int]:
    """Up to six round budgets, within half of the known labels."""
    half = int(np.count_nonzero(known_labels(data)[0] >= 0)) // 2
    budgets = [budget for budget in _ROUND_BUDGETS if budget <= half / 1.3]
    return [*budgets, min(half, _ROUND_BUDGETS[-1])][-6:] if _ROUND_BUDGETS[-1] not in budgets else budgets[-6:]


def read_budgets(text: str) -> list[int | str]:
    """Budgets as a user types them. What could be one number or two stays as text, which ``Plan`` refuses.

    >>> read_budgets("10, 25 half"), read_budgets("10,25,100"), read_budgets("1,000"), read_budgets("500 2,500")
    ([10, 25, 'half'], [10, 25, 100], [1000], [500, 2500])
    >>> read_budgets("50,100"), read_budgets("1 000")
    (['50,100'], [1, '000'])
    """
    typed, words = text.replace(", ", " ").split(), []
    for word in typed:
        grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", word)
        if grouped and (",0" in word or (len(typed) > 1 and word.count(",") == 1)):
            words.append(word.replace(",", ""))
        elif (grouped and word.count(",") == 1) or re.search(r"(^|,)\d,\d{3}(,|$)", word):
            words.append(word)
        else:
            words += filter(None, word.split(","))
    return [int(word) if re.fullmatch(r"0|[1-9]\d*", word) else word for word in words]


@dataclass(frozen=True, eq=False)
class Plan:
    """The arguments of ``sweep`` that decide its result."""

    datasets: Sequence[Dataset]
    methods: Sequence[str]
    budgets: Sequence[int | str]
    repeats: int = 5
    seed: int = 0
    confidence: float = 0.95
    prices: Mapping[str, float] = field(default_factory=dict)
    training: Mapping[str, Any] = field(default_factory=dict)
    groups: int = 5
    scored: ArrayLike | None = None

    def __post_init__(self) -> None:
        if not self.datasets or not all(isinstance(data, Dataset) for data in self.datasets):
            raise InputError("sweep takes a Dataset, or a list of them. Make one with wsui.load.")
        if not self.methods or not self.budgets:
            raise InputError("A sweep needs at least one method and one budget.")
        for method in self.methods:
            series_named(method)
        for budget in self.budgets:
            if budget != HALF and not (isinstance(budget, Integral) and int(budget) >= 0):
                raise InputError(
                    f"A budget is a whole number of labels, or '{HALF}', not {listed([budget])}. "
                    "Put spaces between budgets and none within one, as in 50 100 1500."
                )
        for name, least in (("repeats", 1), ("groups", 1), ("seed", 0)):
            if not (isinstance(number := getattr(self, name), Integral) and int(number) >= least):
                raise InputError(f"{name} must be a whole number, at least {least}, not {number!r}.")
        for name in set(self.training) - set(TRAINING):
            raise unknown("training option", name, TRAINING)
        TrainingSettings(**self.training)
        full_prices(self.prices)
        alpha_of(self.confidence)

    def replays(self) -> list[Replay]:
        """Each dataset, split so that the largest budget fits."""
        most = max((budget for budget in self.budgets if not isinstance(budget, str)), default=0)
        buys_gold = any(series_named(method).buys == "gold" for method in self.methods)
        return [Replay.of(data, most * buys_gold, int(self.seed), self.scored) for data in self.datasets]

    def rows(self, replays: list[Replay]) -> list[dict[str, Any]]:
        """Each row of the result, with its ``cell`` in place of scores. All of one repeat comes before the next."""
        prices, rows = full_prices(self.prices), []
        for repeat, group, method in product(range(self.repeats), self._grouped(replays), dict.fromkeys(self.methods)):
            series = series_named(method)
            for (budget, asked), (replay, about) in product(self._budgets(group), group):
                worth = (replay.known // 2 if asked == HALF else budget) * prices["gold"] / prices[series.buys]
                count = min(math.floor(worth + 1e-9), replay.available(series, repeat))
                training = dict(sorted(self.training.items())) if series.trained else {}
                cell = Cell(replay.key, series, count, repeat, float(self.confidence), training)
                bought = {"buys": series.buys, "labels": count, "cost": count * prices[series.buys]}
                asked_for = {"method": method, "budget": budget, "repeat": repeat, "confidence": cell.confidence}
                rows.append({**asked_for, "cell": cell, **bought, **about})
        return rows

    def _budgets(self, group: list[tuple[Replay, dict[str, Any]]]) -> list[tuple[int, int | str]]:
        """In rising order, each with the number that stands for it: for ``HALF``, the mean over the group."""
        half = round(np.mean([replay.known // 2 for replay, _ in group]))
        return sorted({half if budget == HALF else int(budget): budget for budget in self.budgets}.items())

    def _grouped(self, replays: list[Replay]) -> Iterator[list[tuple[Replay, dict[str, Any]]]]:
        """Equal groups of rising committee potential."""
        from wsui.analysis.sources import committee_potential

        potentials = np.array([committee_potential(replay.data, replay.truth) for replay in replays])
        for group, members in enumerate(
            np.array_split(potentials.argsort(kind="stable"), min(self.groups, len(replays)))
        ):
            yield [(replays[at], _about(replays[at], group + 1, float(potentials[at]))) for at in members]


def full_prices(prices: Mapping[str, float] | None) -> dict[str, float]:
    """A price for every kind of label, checked."""
    for kind, price in (prices or {}).items():
        if kind not in PRICES:
            raise unknown("kind of label", kind, PRICES)
        if not (isinstance(price, Real) and 0 < price < math.inf):
            raise InputError(f"The price of {kind} must be a positive number, not {price!r}.")
    return {**PRICES, **(prices or {})}


def tidy(rows: list[dict[str, Any]], scores: Mapping[Cell, Scores]) -> pd.DataFrame:
    """The rows with their scores. One is left out until its whole group has one, so that no mean is of a part."""

    def point(row: dict[str, Any]) -> tuple:
        return row["group"], row["method"], row["budget"], row["repeat"]

    waiting = {point(row) for row in rows if row["cell"] not in scores}
    done = [{"failure": "", **row, **scores[row["cell"]]} for row in rows if point(row) not in waiting]
    return pd.DataFrame(done, columns=list(COLUMNS)).astype(dict.fromkeys(SCORES, float))


def _about(replay: Replay, group: int, potential: float) -> dict[str, Any]:
    sizes = {"basis": replay.basis, "known": replay.known, "scored": replay.scored}
    return {"dataset": replay.data.name, "group": group, "potential": potential, **sizes}
