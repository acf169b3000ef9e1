"""For scikit-learn: the label models as a classifier, and any of its classifiers as the end model."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, has_fit_parameter, validate_data

from wsui.certificates.fitting import fit
from wsui.certificates.result import Result
from wsui.content.fitting import first_content
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.table import DEFAULT_METHOD

_BALANCING_STEPS = 200


class LabelModel(ClassifierMixin, BaseEstimator):
    """A label model as a scikit-learn classifier of votes, which stands in for Snorkel's ``LabelModel``.

    ``X`` is items x sources of class numbers, where -1 abstains.

    Parameters
    ----------
    method : str, default="auto"
        The name of a label model, as for ``wsui.fit``.
    cardinality : int, optional
        The number of classes, where the votes and the labels may not show all of them.
    class_balance : array-like, optional
        The share of each class. The probabilities are shifted until they average to it on the fitted items.
    random_gold : bool, default=False
        Your word that the known labels are a random sample with which no source was made. Only then do they certify.
    confidence, seed
        As for ``wsui.fit``.

    Attributes
    ----------
    classes_ : ndarray
        The class that each vote stands for.
    result_ : Result
        The fit, with its ``weights``, its certificate and ``save``. A ``class_balance`` does not enter it.

    Examples
    --------
    >>> votes = [[0, 0, 1], [1, 1, -1], [0, -1, 0], [1, 1, 1]]
    >>> LabelModel().fit(votes).predict([[1, -1, 1], [0, 0, -1]]).tolist()
    [1, 0]
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        *,
        cardinality: int | None = None,
        class_balance: ArrayLike | None = None,
        random_gold: bool = False,
        confidence: float = 0.95,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.cardinality = cardinality
        self.class_balance = class_balance
        self.random_gold = random_gold
        self.confidence = confidence
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, *, class_balance: ArrayLike | None = None) -> Self:
        """Fit on the votes, and on the labels ``y`` as far as they are known: -1, NaN or None where they are not.

        Labels that are names stand, in sorted order, for the votes 0, 1 and so on. A ``class_balance`` may also be
        given here, as in Snorkel.
        """
        votes = validate_data(self, X, ensure_all_finite="allow-nan")
        gold, names = (None, None) if y is None else _class_numbers(y)
        if gold is not None and gold.min() == gold.max() >= 0:
            raise InputError(
                "y gives every item the same label, and one class is too few. Write -1 where it is unknown."
            )
        shares = self.class_balance if class_balance is None else class_balance
        balance = None if shares is None else np.asarray(shares, float)
        count = self.cardinality or (None if balance is None else balance.size)
        classes = names if names is not None else None if count is None else np.arange(count)
        data = Dataset.from_arrays(
            votes,
            gold,
            classes=None if classes is None else classes.tolist(),
            sources=getattr(self, "feature_names_in_", None),
            random_gold=bool(self.random_gold) or None,
        )
        self.result_ = fit(data, self.method, seed=self.seed, confidence=self.confidence)
        self.classes_ = np.arange(len(data.classes)) if classes is None else classes
        self.class_factors_ = None if balance is None else _factors(self.result_.model.proba, balance)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Items x classes probabilities."""
        check_is_fitted(self)
        proba = self.result_.model.predict_proba(validate_data(self, X, reset=False, ensure_all_finite="allow-nan"))
        return _scaled(proba, 1.0 if self.class_factors_ is None else self.class_factors_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class of each item. It never abstains: ties are settled as in the fit."""
        proba = self.predict_proba(X)
        return self.classes_[self.result_.model.decide(proba)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the items whose label is known."""
        labels = column_or_1d(y)
        if not (known := _are_known(labels)).any():
            raise InputError("No label is known, so there is nothing to score.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average((self.predict(X) == labels)[known], weights=weights))


def _are_known(labels: np.ndarray) -> np.ndarray:
    return ~(pd.isna(labels) | pd.Series(labels).isin([-1]).to_numpy())


def _class_numbers(y: ArrayLike) -> tuple[np.ndarray, np.ndarray | None]:
    """A class number or -1 per item, and the classes if the labels are names."""
    labels = column_or_1d(np.asarray(y, dtype=object) if isinstance(y, list) else y, warn=True)
    known, gold = _are_known(labels), np.full(len(labels), -1)
    values = np.array(labels[known].tolist())
    check_classification_targets(values)
    if values.dtype.kind in "iuf":
        gold[known] = values
        return gold, None
    names, gold[known] = np.unique(values, return_inverse=True)
    return gold, names


def _scaled(proba: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
    weighted = np.asarray(proba, float) * factors
    return weighted / weighted.sum(axis=1, keepdims=True)


def _factors(proba: np.ndarray, balance: np.ndarray) -> np.ndarray:
    """A factor per class under which the mean probabilities come nearest to the balance, by iterative scaling."""
    if balance.shape != proba.shape[1:] or not (balance > 0).all() or not np.isclose(balance.sum(), 1, atol=0.02):
        raise InputError(f"class_balance must be {proba.shape[1]} positive shares that add up to 1.")
    factors = np.ones(len(balance))
    for _ in range(_BALANCING_STEPS):
        factors *= balance / (factors * (proba / (proba @ factors)[:, None]).mean(axis=0)).clip(1e-12)
        factors = (factors / factors.max()).clip(1e-12)
    return factors


def fit_end_model(result: Result | LabelModel, classifier: Any, inputs: Any = None) -> Any:
    """Train any scikit-learn classifier on a label model's labels.

    Items that the label model cannot decide are left out. Where the classifier takes weights, each of the others
    counts by the probability of its label.

    Parameters
    ----------
    result : Result or LabelModel
        A fitted label model.
    classifier : estimator
        Such as ``LogisticRegression()``, or a pipeline that starts with a vectorizer. It is cloned.
    inputs : array-like, optional
        What the classifier reads, with a row per item. By default the texts for a pipeline that starts with a text
        vectorizer, and otherwise the embeddings or the features.

    Returns
    -------
    estimator
        Fitted. It predicts the classes' names, and needs no wsui.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> data = Dataset.from_arrays([[0], [0], [1], [1]], classes=["ham", "spam"], features=[-2, -1, 1, 2])
    >>> fit_end_model(fit(data), LogisticRegression()).predict([[3]]).tolist()
    ['spam']
    """
    if isinstance(result, LabelModel):
        fitted = result.result_
        proba = _scaled(fitted.proba, 1.0 if result.class_factors_ is None else result.class_factors_)
        classes, labels = result.classes_, fitted.model.decide(proba)
    else:
        fitted, proba, classes, labels = result, result.proba, np.array(result.data.classes), result.labels
    steps, prefix = [classifier], ""
    while isinstance(steps[-1], Pipeline):
        prefix += f"{steps[-1].steps[-1][0]}__"
        steps[-1:] = [step for _, step in steps[-1].steps]
    inputs = _default_inputs(fitted.data, steps[0]) if inputs is None else inputs
    inputs = np.asarray(inputs, dtype=object) if isinstance(inputs, list | tuple) else inputs
    if inputs.shape[0] != len(labels):
        raise InputError(f"inputs has {inputs.shape[0]:,} rows, and the label model {len(labels):,} items.")
    if not len(kept := np.flatnonzero(~fitted.ties)):
        raise InputError("The label model decides no item, so there is nothing to train on. Add votes or gold.")
    weights = {f"{prefix}sample_weight": proba[kept, labels[kept]]}
    rows = inputs.iloc[kept] if isinstance(inputs, pd.DataFrame | pd.Series) else inputs[kept]
    weighs = has_fit_parameter(steps[-1], "sample_weight")
    return clone(classifier).fit(rows, classes[labels[kept]], **(weights if weighs else {}))


def _default_inputs(data: Dataset, first_step: Any) -> Any:
    if data.texts is not None and hasattr(first_step, "build_analyzer"):
        return data.texts
    if (content := first_content(data)) is None or content.kind not in ("embeddings", "features"):
        raise InputError(
            "The items have no features or embeddings. Start the pipeline with a vectorizer, or give inputs."
        )
    return content.values
