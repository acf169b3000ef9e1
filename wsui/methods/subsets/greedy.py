"""The greedy search: start from every source, and add the pair that lowers the plug-in value most."""

from dataclasses import dataclass

import numpy as np

from wsui.methods.subsets.steps import EPSILON, DistributionStep, PairwiseStep
from wsui.progress import Progress

MOST_TIES = 4


@dataclass(frozen=True)
class SearchNode:
    """A subset that the search has reached, and the one that it grew from."""

    members: tuple[int, ...]
    value: float = np.inf
    parent: "SearchNode | None" = None

    @property
    def path(self) -> list["SearchNode"]:
        return [*(self.parent.path if self.parent else []), self]

    @property
    def rank(self) -> tuple[float, int, tuple[int, ...]]:
        """Lower is better: by value, then size, then the members' places in the shortlist."""
        return round(self.value, 9), len(self.members), self.members


def search(
    step: PairwiseStep | DistributionStep, sources: int, largest: int, most_work: float, progress: Progress
) -> tuple[list[SearchNode], int]:
    """Every subset reached, best first, and how many paths were given up because a size had taken ``most_work``.

    All starts grow together, a size at a time and the best first, so that paths which meet are followed once.
    """
    nodes, reached, best = [SearchNode((source,)) for source in range(sources)], [], SearchNode(())
    sizes, given_up = range(3, min(largest, sources) + 1, 2), 0
    for done, size in enumerate(sizes):
        choices, start = [], step.work
        for number, node in enumerate(nodes):
            share = max(number / len(nodes), (step.work - start) / most_work)
            if share >= 1:
                given_up += len(nodes) - number
                break
            so_far = f"; best so far {best.value:.1%}, with {len(best.members)}" if best.members else ""
            progress((done + share) / len(sizes), f"Trying subsets of {size} sources{so_far}")
            # At the last size a subset leads nowhere, so it matters only if it is the best of all.
            choices.append(_best_extensions(step, node, best.value if size == sizes[-1] else np.inf))
            best = min([best, *choices[-1]], key=lambda node: node.value)
        nodes = _followed(choices, 2 * sources)
        reached += nodes
        if best.value <= EPSILON:
            break
    return sorted(reached, key=lambda node: node.rank), given_up


def _best_extensions(step: PairwiseStep | DistributionStep, node: SearchNode, ceiling: float) -> list[SearchNode]:
    subsets, values = step(node.members, min(node.value, ceiling))
    lowest = values.min(initial=np.inf)
    if not lowest < node.value - EPSILON:
        return []
    rows = np.flatnonzero(values <= lowest + EPSILON)[:MOST_TIES]
    return [SearchNode(tuple(sorted(subsets[row].tolist())), float(values[row]), node) for row in rows]


def _followed(choices: list[list[SearchNode]], room: int) -> list[SearchNode]:
    """Each path's first choice, and those that tie with it while there is room."""
    followed: dict[tuple[int, ...], SearchNode] = {}
    for place in range(MOST_TIES):
        for tied in choices:
            if place < len(tied) and len(followed) < room:
                followed.setdefault(tied[place].members, tied[place])
    return sorted(followed.values(), key=lambda node: node.rank)
