"""Logistic regression against the adversary, on the items' content or else on their votes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wsui.analysis.rows import CELLS_AT_ONCE
from wsui.content.encoders import Matrix
from wsui.content.fitting import first_content
from wsui.data.dataset import Dataset
from wsui.methods.adversary.constraints import Constraints
from wsui.methods.adversary.dual import Game, Response, respond, soft_maximum, solve
from wsui.methods.adversary.programs import risk_constraints, worst_case
from wsui.methods.linear import LinearModel
from wsui.methods.model import FittedLabelModel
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


class ScaledLogits:
    """Logits that are linear in inputs, which are centred and scaled as they are used so that none is copied."""

    def __init__(self, inputs: Matrix, shares: np.ndarray, n_classes: int) -> None:
        self.inputs = inputs
        self.centre = (shares.astype(inputs.dtype) @ inputs).astype(float)
        lengths = np.vecdot(inputs, inputs) if isinstance(inputs, np.ndarray) else inputs.power(2).sum(axis=1)
        self.spread = np.sqrt(max(lengths @ shares - self.centre @ self.centre, 1e-4))
        self.shape = (n_classes, inputs.shape[1] + 1)

    def coefficients(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The intercepts and the classes x columns slopes, for inputs that are neither centred nor scaled."""
        table = parameters.reshape(self.shape)
        slopes = table[:, 1:] / self.spread
        return table[:, 0] - slopes @ self.centre, slopes

    def probabilities(self, parameters: np.ndarray, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """Classes x rows, with their logarithms."""
        intercepts, slopes = self.coefficients(parameters)
        logits = np.ascontiguousarray((inputs @ slopes.T.astype(inputs.dtype)).T, float) + intercepts[:, None]
        normaliser, _, proba = soft_maximum(logits, 1)
        return proba, logits - normaliser

    def gradient(self, in_logits: np.ndarray) -> np.ndarray:
        totals = in_logits.sum(axis=1, keepdims=True)
        in_slopes = in_logits.astype(self.inputs.dtype) @ self.inputs - totals * self.centre
        return np.hstack([totals, in_slopes / self.spread]).ravel()


def fit_logistic(
    data: Dataset,
    loss: Loss,
    temperatures: Sequence[float],
    risk_confidence: float | None,
    use_content: bool,
    progress: Progress,
    one_sided: bool = False,
) -> FittedLabelModel:
    """Minimise the smoothed worst case of ``loss``, then find the exact worst case of the model that results."""
    content = first_content(data) if use_content else None
    every_item = content is not None and len(data) * len(data.classes) <= 4 * CELLS_AT_ONCE
    constraints = risk_constraints(data, risk_confidence, one_sided, every_item)
    inputs: Matrix
    if content is None:
        inputs = constraints.votes.mass.astype(float)
    else:
        constraints, inputs = constraints.per_item(), content.matrix[constraints.items]
    model = ScaledLogits(inputs, constraints.shares, len(data.classes))
    start = np.zeros(model.shape).ravel()
    if loss is not CROSS_ENTROPY:
        # From zero, a loss that is not convex tends to give up whole classes. The convex one comes near first.
        game = _game(data, constraints, model, CROSS_ENTROPY)
        start = solve(constraints, game, [1.0], start, tolerance=1e-4, progress=part(progress, 0, 0.2)).parameters
    game = _game(data, constraints, model, loss)
    solution = solve(constraints, game, temperatures, start, progress=part(progress, 0.2, 0.8))
    value = worst_case(constraints, loss.of(*model.probabilities(solution.parameters, inputs)), part(progress, 0.8, 1))
    note = (
        f"A logistic regression on the items' {content.kind if content else 'votes'}, trained against an adversary "
        f"smoothed at temperature {temperatures[-1]:g}. Against the exact one, its worst {loss.name} is {value:.4f}."
    )
    intercepts, slopes = model.coefficients(solution.parameters)
    weights = solution.multipliers if content else _own_class_slopes(slopes)
    fitted = LinearModel(
        intercepts=intercepts,
        weights=constraints.per_source(weights, len(data.sources)),
        plug_in=value if constraints.measured else None,
        loss=loss.name,
        worst_case=value,
        trace=solution.trace,
        notes=(*constraints.notes, note),
    )
    if content:
        fitted = replace(fitted, encoders=(content.encoder,), content_slopes=(slopes.T.astype(inputs.dtype),))
        return fitted.fitted_to(data, model.probabilities(solution.parameters, content.matrix)[0].T)
    vote_slopes = np.zeros((len(data.sources), len(slopes), len(slopes)))
    vote_slopes[constraints.sources] = slopes.T.reshape(-1, len(slopes), len(slopes))
    return replace(fitted, vote_slopes=vote_slopes.reshape(-1, len(slopes))).fitted_to(data)


def _game(data: Dataset, constraints: Constraints, model: ScaledLogits, loss: Loss) -> Game:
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
