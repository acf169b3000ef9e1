"""The greedy search: start from every source, and add the pair that lowers the plug-in value most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wsui.methods.subsets.steps import EPSILON
from wsui.progress import Progress

Step = Callable[[tuple[int, ...], float], tuple[np.ndarray, np.ndarray]]
"""From a subset and a ceiling: rows of subsets with two more members, and their values."""

MOST_TIES = 4


@dataclass(frozen=True)
class Stage:
    """A subset that the search has reached, and the one that it grew from."""

    members: tuple[int, ...]
    value: float = np.inf
    parent: "Stage | None" = None

    @property
    def path(self) -> list["Stage"]:
        return [*(self.parent.path if self.parent else []), self]


def search(step: Step, sources: int, largest: int, progress: Progress) -> list[Stage]:
    """Every subset reached, lowest value first.

    All starts grow together, a size at a time, so that paths which meet are followed once. Where pairs tie, the first
    is followed, and others too while there is room.
    """
    stages, reached, best = [Stage((source,)) for source in range(sources)], [], Stage(())
    sizes = range(3, min(largest, sources) + 1, 2)
    for done, size in enumerate(sizes):
        choices = []
        for number, stage in enumerate(stages):
            so_far = f"; best so far {best.value:.1%}, with {len(best.members)}" if best.members else ""
            progress((done + number / len(stages)) / len(sizes), f"Trying subsets of {size} sources{so_far}")
            # At the last size a subset leads nowhere, so it matters only if it is the best of all.
            choices.append(_best_growths(step, stage, best.value if size == sizes[-1] else np.inf))
            best = min([best, *choices[-1]], key=lambda stage: stage.value)
        followed: dict[tuple[int, ...], Stage] = {}
        for rank in range(MOST_TIES):
            for tied in choices:
                if rank < len(tied) and len(followed) < 2 * sources:
                    followed.setdefault(tied[rank].members, tied[rank])
        stages = list(followed.values())
        reached += stages
        if best.value <= EPSILON:
            break
    return sorted(reached, key=lambda stage: (round(stage.value, 9), len(stage.members), stage.members))


def _best_growths(step: Step, stage: Stage, ceiling: float) -> list[Stage]:
    subsets, values = step(stage.members, min(stage.value, ceiling))
    lowest = values.min(initial=np.inf)
    if not lowest < stage.value - EPSILON:
        return []
    rows = np.flatnonzero(values <= lowest + EPSILON)[:MOST_TIES]
    return [Stage(tuple(sorted(subsets[row].tolist())), float(values[row]), stage) for row in rows]
