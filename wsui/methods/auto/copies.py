"""How much of its own each source has to say, judged without gold."""

import numpy as np

from wsui.analysis.pairs import pair_counts
from wsui.analysis.rows import Rows
from wsui.data.dataset import Dataset
from wsui.methods.confusion import LogOdds

TELLING_VOTES = 30
"""Two workers who agree on fewer items than this may just both be right."""
MOST_COMPARED = 200
ALIKE = 0.7
"""The correlation from which two sources start to count as one."""
MOST_OVERTURNED = 0.1
"""Near copies of a good source beside related poor ones look just like near copies of a poor source beside good ones.
So where discounting near copies would overturn the vote on more of the items than this, only gold can decide."""
LEAST_PAIRS = 50
"""Shrinks a correlation that rests on few pairs of votes."""


def originality(data: Dataset, rows: Rows, among: np.ndarray | bool = True) -> np.ndarray:
    """Per source: 1 if it is unlike the rest, 1/4 if it is there four times, 0 if it never or always says the same.

    Sources that are not ``among`` those compared get 0.

    >>> from wsui.analysis.rows import distinct_rows
    >>> data = Dataset.from_arrays([[0, 0, 1, 1], [1, 1, 1, 1], [1, 1, 0, 1]])
    >>> originality(data, distinct_rows(data)[0]).tolist()
    [0.5, 0.5, 1.0, 0.0]
    """
    cast = rows.totals.sum(axis=1) * among
    useful = (cast > 0) & (rows.totals.max(axis=1, initial=0) < len(data))
    if not useful.any():
        useful = cast > 0
    telling = cast >= min(TELLING_VOTES, len(data) / 2)
    _, first, group, copies = np.unique(
        _signatures(rows, (telling | rows.rules) & among), return_index=True, return_inverse=True, return_counts=True
    )
    alike = np.ones(len(first))
    busy = np.flatnonzero((useful & telling)[first])
    if len(busy) > MOST_COMPARED:
        busy = busy[cast[first[busy]] > np.sort(cast[first[busy]])[-MOST_COMPARED - 1]]
    if len(busy) > 1:
        alike[busy] = _lookalikes(_correlations(data, rows, first[busy]), rows.rules[first[busy]])
    exact, near = useful / copies[group], useful / (copies * alike)[group]
    return np.where(rows.rules, near, exact) if _overturned(rows, exact, near) > MOST_OVERTURNED else near


def rival_agreement(rows: Rows, model: LogOdds, weights: np.ndarray) -> float:
    """How the errors of the sources that ``model`` trusts less than average correlate. It assumes that they don't.

    Copies are left out, and so are workers who vote on few items, as those err together wherever items are hard.
    """
    labels, influence, totals = model.logits(rows).argmax(axis=1), model.influence(rows.totals), rows.totals.sum(axis=1)
    busy = (weights > ALIKE) & (totals >= rows.sizes.sum() / 2)
    if busy.sum() < 3:
        return 0.0
    distrusted = busy & (influence < influence[busy].mean())
    cast = rows.mass.tocoo()
    kept = distrusted[cast.col // rows.n_classes]
    row, (source, vote) = cast.row[kept], np.divmod(cast.col[kept], rows.n_classes)
    group, right, sizes = source * rows.n_classes + labels[row], vote == labels[row], rows.sizes[row]
    usual = np.bincount(group, sizes * right)[group] / np.bincount(group, sizes)[group]

    def over_pairs(values: np.ndarray) -> float:
        """The sum of the products of two sources' values on the same item."""
        return rows.sizes @ np.square(np.bincount(row, values, len(rows))) - sizes @ np.square(values)

    return over_pairs(right - usual) / (over_pairs(np.sqrt(usual * (1 - usual))) + LEAST_PAIRS)


def _overturned(rows: Rows, before: np.ndarray, after: np.ndarray) -> float:
    """The share of the items on which new weights make the vote's winner lose."""
    if np.array_equal(before, after):
        return 0.0
    sample, _ = rows.sample()
    old, new = sample.weighted_votes(before), sample.weighted_votes(after)
    lost = old[np.arange(len(old)), new.argmax(axis=1)] < old.max(axis=1) - 1e-6
    return np.average(lost, weights=sample.sizes)


def _signatures(rows: Rows, comparable: np.ndarray) -> np.ndarray:
    """A number per source that is equal only for exact copies among the ``comparable``."""
    random = np.random.default_rng(0)
    by_class = (rows.by_column @ random.random(len(rows))).reshape(-1, rows.n_classes) * random.random(rows.n_classes)
    return np.where(comparable, by_class.sum(axis=1), -1.0 - np.arange(rows.n_sources))


def _correlations(data: Dataset, rows: Rows, sources: np.ndarray) -> np.ndarray:
    """Agreement beyond chance, scaled to 1 for a source with itself. For a rule, chance is left in."""
    few = rows.n_sources <= MOST_COMPARED
    counts = pair_counts(data if few else data.take_sources([data.sources[source] for source in sources]))
    among = np.ix_(*[sources if few else np.arange(len(sources))] * 2)
    habits = rows.totals[sources] / np.maximum(rows.totals[sources].sum(axis=1, keepdims=True), 1)
    habits[rows.rules[sources]] = 0
    excess = counts.both[among] * (1 - habits @ habits.T) - counts.differ[among]
    spread = np.sqrt(np.maximum(excess.diagonal(), 1e-9))
    return np.minimum(excess / spread / spread[:, None], 1)


def _lookalikes(correlations: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """Per source: how many sources say what it says, itself included, for a reason other than being right.

    Accurate sources agree too. If s errs independently of u and v, its squared correlation with the truth is
    C[s, u] C[s, v] / C[u, v]. Only where the unlike sources thus show it to be weak do its lookalikes count.
    """
    likeness = np.clip((correlations - ALIKE) / (1 - ALIKE), 0, 1)
    np.fill_diagonal(likeness, 0)
    np.fill_diagonal(correlations, 0)
    unlike = np.where(likeness > 0, 0, correlations)
    predicted = np.square(np.square(unlike).sum(axis=1)) - np.square(np.square(unlike)).sum(axis=1)
    observed = ((unlike @ correlations) * unlike).sum(axis=1)
    reliability = np.divide(predicted, observed, out=np.ones(len(rules)), where=observed > 1e-12)
    weak = np.where(rules, 1, np.clip((0.6 - reliability) / 0.3, 0, 1))
    return 1 + weak * likeness.sum(axis=1)
