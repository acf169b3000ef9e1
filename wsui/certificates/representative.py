"""Whether imported gold can pass for a random sample of the items."""

import numpy as np
from scipy.special import chdtrc

from wsui.certificates.limits import log_hypergeometric
from wsui.data.dataset import CONTENT, Dataset
from wsui.data.provenance import Origin
from wsui.data.votes import Votes
from wsui.errors import listed

FALSE_ALARM = 1e-4
"""About how often a truly random sample is taken for a biased one. Each of the two tests gets half."""
_TESTED_SINGLY = 4
_TESTED_JOINTLY = 40
_COVARIANCE_ROWS = 5_000
_LEAST_VARIANCE = 2.5


def sample_bias(data: Dataset) -> str | None:
    """How the imported gold plainly differs from the other items; None if it doesn't."""
    sample = np.flatnonzero(data.origin == Origin.IMPORTED)
    return _single_class(data, sample) or _other_votes(data, sample) if 0 < len(sample) < len(data) else None


def _single_class(data: Dataset, sample: np.ndarray) -> str | None:
    """Gold of one class is believed only where the items have no content and every vote is for that class."""
    label, *others = np.unique(data.gold[sample])
    unanimous = 0 < data.votes.totals[:, label].sum() == data.votes.count
    if others or (unanimous and all(getattr(data, kind) is None for kind in CONTENT)):
        return None
    return f"all of it is of the class {listed([data.classes[label]])}"


def _other_votes(data: Dataset, sample: np.ndarray) -> str | None:
    """How the votes on the sample differ from those on the other items, at the level ``FALSE_ALARM``.

    The counts of each source's votes for each class are tested one by one (exactly, with a Bonferroni correction)
    and together (by their Mahalanobis distance from what a random sample would give).
    """
    size, total = len(sample), len(data)
    if not data.votes.count:
        return None
    overall, drawn = data.votes.totals.ravel(), data.votes.take(sample).totals.ravel()
    share = overall / total
    excess = drawn - size * share
    oddest = np.argsort(-abs(excess) / np.sqrt(size * share * (1 - share) + 1))[:_TESTED_SINGLY]
    singly = 2 * np.count_nonzero(overall) * min(_tail(drawn[cell], overall[cell], size, total) for cell in oddest)
    cells, variances, axes = data.memo("vote covariance", lambda: _principal_axes(data.votes, share))
    variances = variances * size * (1 - size / total)
    normal = variances >= _LEAST_VARIANCE
    jointly = chdtrc(max(1, normal.sum()), ((excess[cells] @ axes)[normal] ** 2 / variances[normal]).sum())
    if min(singly, jointly) >= FALSE_ALARM / 2:
        return None
    cell = oddest[0]
    source, vote = divmod(int(cell), len(data.classes))
    return (
        f"{listed([data.sources[source]])} votes {listed([data.classes[vote]])} on {drawn[cell] / size:.0%} of the "
        f"gold items but on {(overall[cell] - drawn[cell]) / (total - size):.0%} of the others"
    )


def _principal_axes(votes: Votes, share: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The most variable (source, class) cells, with the eigenvalues and eigenvectors of their covariance."""
    cells = np.argsort(-share * (1 - share), kind="stable")[:_TESTED_JOINTLY]
    rows = votes.one_hot
    if rows.shape[0] > _COVARIANCE_ROWS:
        rows = rows[np.random.default_rng(0).choice(rows.shape[0], _COVARIANCE_ROWS, replace=False)]
    centred = rows[:, cells].toarray() - share[cells]
    return cells, *np.linalg.eigh(centred.T @ centred / len(centred))


def _tail(count: int, marked: int, size: int, total: int) -> float:
    """The smaller hypergeometric tail at ``count`` marked items in a sample of ``size``."""
    chances = np.exp(log_hypergeometric(np.arange(size + 1), size, total - size)(marked))
    return float(min(chances[: count + 1].sum(), chances[count:].sum()))
