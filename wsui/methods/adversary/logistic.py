"""Logistic regression against the adversary, on the items' content or else on their votes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from wsui.analysis.content import content_matrix
from wsui.data.dataset import Dataset
from wsui.methods.adversary.constraints import Constraints
from wsui.methods.adversary.dual import Game, Response, respond, soft_maximum, solve
from wsui.methods.adversary.programs import worst_case
from wsui.methods.model import Fitted
from wsui.progress import Progress, part


@dataclass(frozen=True)
class Loss:
    """A loss of classes x rows probabilities."""

    name: str
    of: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From the probabilities and their logarithms: the loss if each class were the true one."""
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From the probabilities and a labeling: the gradient of the expected loss in the logits."""
    ridge: Callable[[int], float]
    """From the number of classes: the penalty on the squared coefficients, against the loss summed over the items."""


CROSS_ENTROPY = Loss("cross-entropy", lambda _, logarithms: -logarithms, np.subtract, lambda _: 1.0)


class Linear:
    """Logits that are linear in inputs, which are centred and scaled as they are used so that none is copied."""

    def __init__(self, inputs: np.ndarray | sp.csr_array, shares: np.ndarray, n_classes: int) -> None:
        self.inputs = inputs
        self.centre = (shares.astype(inputs.dtype) @ inputs).astype(float)
        lengths = np.vecdot(inputs, inputs) if isinstance(inputs, np.ndarray) else inputs.power(2).sum(axis=1)
        self.spread = np.sqrt(max(lengths @ shares - self.centre @ self.centre, 1e-4))
        self.shape = (n_classes, inputs.shape[1] + 1)

    def slopes(self, parameters: np.ndarray) -> np.ndarray:
        return parameters.reshape(self.shape)[:, 1:] / self.spread

    def probabilities(self, parameters: np.ndarray, inputs: np.ndarray | sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Classes x rows, with their logarithms."""
        slopes = self.slopes(parameters)
        intercepts = parameters.reshape(self.shape)[:, 0] - slopes @ self.centre
        logits = np.ascontiguousarray((inputs @ slopes.T.astype(inputs.dtype)).T, float) + intercepts[:, None]
        normaliser, _, proba = soft_maximum(logits, 1)
        return proba, logits - normaliser

    def gradient(self, in_logits: np.ndarray) -> np.ndarray:
        totals = in_logits.sum(axis=1, keepdims=True)
        in_slopes = in_logits.astype(self.inputs.dtype) @ self.inputs - totals * self.centre
        return np.hstack([totals, in_slopes / self.spread]).ravel()


def fit_logistic(
    data: Dataset,
    constraints: Constraints,
    loss: Loss,
    temperatures: Sequence[float],
    use_content: bool,
    progress: Progress,
) -> Fitted:
    """Minimise the smoothed worst case of ``loss``, then find the exact worst case of the model that results."""
    content = content_matrix(data) if use_content else None
    inputs: np.ndarray | sp.csr_array
    if content is None:
        inputs = constraints.votes.mass.astype(float)
    else:
        constraints, inputs = constraints.per_item(), content.matrix[constraints.items]
    model = Linear(inputs, constraints.shares, len(data.classes))
    start = np.zeros(model.shape).ravel()
    if loss is not CROSS_ENTROPY:
        # From zero, a loss that is not convex tends to give up whole classes. The convex one comes near first.
        game = _game(data, constraints, model, CROSS_ENTROPY)
        start = solve(constraints, game, [1.0], start, tolerance=1e-4, progress=part(progress, 0, 0.2)).parameters
    game = _game(data, constraints, model, loss)
    solution = solve(constraints, game, temperatures, start, progress=part(progress, 0.2, 0.8))

    def predict(items: Dataset) -> np.ndarray:
        rows = content.transform(items) if content else items.votes.take(sources=constraints.sources).mass.astype(float)
        return model.probabilities(solution.parameters, rows)[0].T

    value = worst_case(constraints, loss.of(*model.probabilities(solution.parameters, inputs)), part(progress, 0.8, 1))
    weights = solution.multipliers if content else _own_class_slopes(model.slopes(solution.parameters))
    note = (
        f"A logistic regression on the items' {content.kind if content else 'votes'}, trained against an adversary "
        f"smoothed at temperature {temperatures[-1]:g}. Against the exact one, its worst {loss.name} is {value:.4f}."
    )
    return Fitted(
        model.probabilities(solution.parameters, content.matrix)[0].T if content else predict(data),
        predict,
        weights=constraints.per_source(weights, len(data.sources)),
        plug_in=value if constraints.measured else None,
        trace=solution.trace,
        details={"loss": loss.name, "worst_case": value},
        notes=(*constraints.notes, note),
    )


def _game(data: Dataset, constraints: Constraints, model: Linear, loss: Loss) -> Game:
    n_classes, n_columns = model.shape
    ridge = np.tile(np.r_[0, np.full(n_columns - 1, loss.ridge(n_classes) / len(constraints.items))], n_classes)
    # Where no source constrains it, the smoothed adversary leans to the class shares of the gold.
    counts = np.bincount(data.gold[data.gold_items], minlength=n_classes) + 1.0
    log_prior = np.log(counts / counts.sum())[:, None]

    def game(parameters: np.ndarray, scores: np.ndarray, temperature: float) -> Response:
        proba, logarithms = model.probabilities(parameters, model.inputs)
        gains = loss.of(proba, logarithms) + scores
        response = respond(constraints, gains + temperature * log_prior, temperature)
        gradient = model.gradient(loss.gradient(proba, response.labeling) * constraints.shares) + ridge * parameters
        exact = gains.max(axis=0) @ constraints.shares
        return Response(response.smoothed + ridge @ parameters**2 / 2, exact, response.labeling, gradient)

    return game


def _own_class_slopes(slopes: np.ndarray) -> np.ndarray:
    """Per source: how far a vote raises the logit of its class above the mean logit."""
    per_vote = slopes.reshape(len(slopes), -1, len(slopes))
    return np.einsum("kjk->j", per_vote - per_vote.mean(axis=0)) / len(slopes)
