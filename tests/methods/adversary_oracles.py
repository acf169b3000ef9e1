"""Section 4.3 of the thesis as it is written: the inner linear program, and Algorithm 1 around it."""

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linprog


def vote_array(data):
    """Items x sources x classes, all zero where a source abstains."""
    return data.votes.mass.toarray().reshape(len(data), len(data.sources), -1).astype(float)


def brier(proba):
    """Half the squared distance to each class's corner."""
    return ((proba[..., None, :] - np.eye(proba.shape[-1])) ** 2).sum(axis=-1) / 2


class Adversary:
    """Soft labels for the items without gold that keep each source's risk within `width` of that on the gold."""

    def __init__(self, data, width=0.0, loss=brier, one_sided=False):
        votes, known = vote_array(data), data.gold >= 0
        cast = votes.sum(axis=2) > 0
        losses = loss(votes) * cast[:, :, None]
        measured = losses[known, :, data.gold[known]].sum(axis=0) / cast[known].sum(axis=0)
        risks = (losses[~known] / cast[~known].sum(axis=0)[:, None]).transpose(1, 0, 2).reshape(len(measured), -1)
        self.rows, self.limits = np.r_[risks, -risks], np.r_[measured + width, width - measured]
        if one_sided:
            reversed_ = (measured > 0.5) & (len(data.classes) == 2)
            self.rows, self.limits = (part[np.r_[~reversed_, reversed_]] for part in (self.rows, self.limits))
        self.sums = sp.kron(sp.eye(np.sum(~known)), np.ones((1, len(data.classes))))

    def worst(self, loss):
        """The highest mean of an items x classes loss and the labeling that has it; None where there is no labeling."""
        solved = linprog(-loss.ravel(), self.rows, self.limits, self.sums, np.ones(len(loss)))
        return (-solved.fun / len(loss), solved.x.reshape(loss.shape)) if solved.success else None


def algorithm_1(adversary, loss, subgradient, project, start, steps, step_size):
    """The best parameters found, and their worst case."""
    theta, best = start, (np.inf, start)
    for _ in range(steps):
        value, labeling = adversary.worst(loss(theta))
        best = min(best, (value, theta), key=lambda pair: pair[0])
        theta = project(theta - step_size * subgradient(theta, labeling))
    return best[1], best[0]


def onto_simplex(point):
    ordered = np.sort(point)[::-1]
    return np.maximum(point - ((ordered.cumsum() - 1) / np.arange(1, len(point) + 1)).max(), 0)


def amcl_cc(data, adversary, steps, step_size=1.0):
    """Algorithm 1 for the weighted vote, in which a source that abstains gives every class the same."""
    votes = vote_array(data)[data.gold < 0]
    votes += (1 - votes.sum(axis=2, keepdims=True)) / votes.shape[2]
    return algorithm_1(
        adversary,
        lambda weights: brier(weights @ votes),
        lambda weights, labeling: np.einsum("ijk,ik->j", votes, weights @ votes - labeling) / len(votes),
        onto_simplex,
        np.full(votes.shape[1], 1 / votes.shape[1]),
        steps,
        step_size,
    )
