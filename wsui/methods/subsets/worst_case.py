"""The plug-in worst case of any subset, under the program that applies to it."""

from dataclasses import dataclass, field

import numpy as np

from wsui.analysis.voting import Subset
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed, unknown
from wsui.methods.subsets import pairwise
from wsui.methods.subsets.distribution import Distribution
from wsui.methods.subsets.statistics import PatternCounts, count_patterns, coverage, disagreements, error_rates

KINDS = ("pairwise", "distribution")
MOST_SOURCES = 1_000
NEGLIGIBLE = 1e-9
INFEASIBLE = "No labeling of the items without gold fits the measured error rates: "
REMEDY = " The gold has misjudged at least one source; more gold would help."


@dataclass(frozen=True, eq=False)
class ErrorPatterns:
    """The patterns on which the adversary makes the vote wrong, worst first. ``wrong`` sums to the plug-in value."""

    patterns: np.ndarray
    """Patterns x members. Pairwise: 1 where the source is wrong. Distribution: its vote after any flip, or -1."""
    wrong: np.ndarray
    """Shares of all the items without gold."""
    shares: np.ndarray | None = None
    """Distribution only: the share of the items that show each pattern."""
    labels: np.ndarray | None = None
    """Distribution only: the vote's label on each pattern."""


@dataclass(frozen=True, eq=False)
class WorstCase:
    """The vote's highest error if the measured error rates were exact. ``remark`` says why a value is missing."""

    kind: str
    value: float | None
    remark: str = ""
    errors: ErrorPatterns | None = field(default=None, repr=False)

    @property
    def infeasible(self) -> bool:
        return self.remark.startswith(INFEASIBLE)


def pairwise_obstacle(data: Dataset, members: tuple[int, ...]) -> str | None:
    """Why no subset of these sources can use the pairwise program, if that is so."""
    if len(data.classes) != 2:
        return f"it needs two classes, and the dataset has {len(data.classes)}"
    voting = coverage(data)
    silent = [data.sources[source] for source in members if voting[source] < 1]
    return f"it allows no abstentions, and there are some from {listed(silent, most=3)}" if silent else None


def choose_kind(data: Dataset, subset: Subset, kind: str | None) -> str:
    """Check the program asked for. Left open, it is pairwise where that applies and no tie can occur."""
    size = len(subset.members)
    obstacle = pairwise_obstacle(data, subset.members)
    if size > pairwise.MOST_SOURCES:
        obstacle = obstacle or f"it takes at most {pairwise.MOST_SOURCES} sources, not {size}"
    if kind is None:
        return "pairwise" if size % 2 and not obstacle else "distribution"
    if kind not in KINDS:
        raise unknown("kind of program", kind, KINDS)
    if kind == "pairwise" and obstacle:
        raise InputError(f"The pairwise program does not apply: {obstacle}. Use the distribution program.")
    return kind


def worst_case(data: Dataset, subset: Subset, kind: str | None = None) -> WorstCase:
    """Solve a program for the subset. ``data`` is what a fit may see.

    >>> data = Dataset.from_arrays([[0], [1], [1], [1], [0]], [0, 1, 1, 0, -1])
    >>> worst_case(data, Subset((0,)))
    WorstCase(kind='pairwise', value=0.25, remark='')
    """
    kind = choose_kind(data, subset, kind)
    if remark := _undefined(data, subset):
        return WorstCase(kind, None, remark)
    return _pairwise(data, subset) if kind == "pairwise" else _distribution(data, subset)


def floor(data: Dataset, subset: Subset, kind: str | None = None) -> float | None:
    """The minimax error: the lowest worst case of any rule on these sources, under ``worst_case``'s constraints."""
    kind = choose_kind(data, subset, kind)
    if _undefined(data, subset):
        return None
    from wsui.methods.subsets import exact

    if kind == "distribution":
        return exact.distribution_floor(Distribution(count_patterns(data, subset)))
    return exact.pairwise_floor(error_rates(data, subset, unmeasured=np.nan), disagreements(data, subset))


def _undefined(data: Dataset, subset: Subset) -> str:
    if not len(data.gold_items):
        return "The error rates are measured on gold labels, and there are none."
    if len(data.classes) < 2:
        return "The dataset has a single class."
    if not 0 < len(subset.members) <= MOST_SOURCES:
        return f"The programs take from 1 to {MOST_SOURCES:,} sources."
    return ""


def _pairwise(data: Dataset, subset: Subset) -> WorstCase:
    size, rates, differ = len(subset.members), error_rates(data, subset, unmeasured=np.nan), disagreements(data, subset)
    remarks = [] if size % 2 else ["The pairwise program counts every tie as an error."]
    if unmeasured := [data.sources[source] for source in np.compress(np.isnan(rates), subset.members)]:
        from wsui.methods.subsets.exact import pairwise_worst

        masses = pairwise_worst(rates, differ)
        remarks.append(f"The gold does not measure {listed(unmeasured, most=3)}, so any error rate is allowed there.")
    else:
        program = pairwise.Pairwise(size)
        feasible = program.value(pairwise.moments(rates, differ, np.arange(size)[None])[0]) is not None
        masses = program.masses if feasible else None
    if masses is None:
        over, under = differ - rates[:, None] - rates, np.abs(rates[:, None] - rates) - differ
        return WorstCase("pairwise", None, _contradiction(data, subset, rates, differ, over, under))
    wrong = masses * pairwise.vote_fails(size)
    worst, value = _worst_first(wrong), float(wrong.sum().clip(0, 1))
    return WorstCase("pairwise", value, " ".join(remarks), ErrorPatterns(pairwise.outcomes(size)[worst], wrong[worst]))


def _distribution(data: Dataset, subset: Subset) -> WorstCase:
    patterns = count_patterns(data, subset)
    labeling, total = Distribution(patterns).worst_labeling(), patterns.sizes.sum()
    if labeling is None:
        conflicts, allowed = patterns.conflicts(), patterns.allowed
        over = (conflicts - allowed[:, None] - allowed) / total
        cause = _contradiction(data, subset, patterns.rates, conflicts / total, over)
        return WorstCase("distribution", None, cause + _sampling_remark(patterns))
    shares = patterns.sizes / total
    wrong = labeling.wrong * shares
    worst = _worst_first(wrong)
    errors = ErrorPatterns(patterns.votes[worst], wrong[worst], shares[worst], labeling.labels[worst])
    remark = _no_vote_remark(patterns) + _sampling_remark(patterns)
    return WorstCase("distribution", labeling.value, remark.strip(), errors)


def _worst_first(wrong: np.ndarray) -> np.ndarray:
    return np.argsort(-wrong, kind="stable")[: np.count_nonzero(wrong > NEGLIGIBLE)]


def _no_vote_remark(patterns: PatternCounts) -> str:
    silent = patterns.sizes[(patterns.votes < 0).all(axis=1)].sum() / patterns.sizes.sum()
    return f"On {silent:.1%} of the items none of these sources votes, and all those count as wrong." if silent else ""


def _sampling_remark(patterns: PatternCounts) -> str:
    counted = f" There are so many vote patterns that they were counted on {patterns.sizes.sum():,.0f} random items."
    return counted if patterns.sampled else ""


def _contradiction(
    data: Dataset,
    subset: Subset,
    rates: np.ndarray,
    differ: np.ndarray,
    over: np.ndarray,
    under: np.ndarray | float = 0,
) -> str:
    """Name the pair whose disagreement its error rates explain least, where one pair is enough."""
    excess = np.nan_to_num(np.maximum(over, under))
    first, second = sorted(np.unravel_index(excess.argmax(), excess.shape))
    if excess[first, second] <= NEGLIGIBLE:
        return f"{INFEASIBLE}each pair of these sources fits them, but not all together.{REMEDY}"
    names = " and ".join(listed([data.sources[subset.members[source]]]) for source in (first, second))
    amount = "too often" if excess[first, second] == over[first, second] else "too seldom"
    return (
        f"{INFEASIBLE}{names} differ on {differ[first, second]:.1%} of the items, {amount} for error rates of "
        f"{rates[first]:.1%} and {rates[second]:.1%}.{REMEDY}"
    )
