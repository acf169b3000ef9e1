"""Measures and certifies a trained model's labels like any others, on gold that it did not train on."""

from dataclasses import replace

import numpy as np

from wsui.analysis.intervals import exact_interval
from wsui.certificates.evidence import Evidence, testing_gold
from wsui.certificates.fitting import as_result, own_labels
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit
from wsui.errors import InputError
from wsui.experiments.estimate import Estimate, estimate_of
from wsui.learning.model import TrainedNetwork
from wsui.learning.seen import SeenGold, id_hashes
from wsui.methods.model import FixedLabels, Model
from wsui.methods.table import fit_model
from wsui.progress import Progress, silent

LEAST_TO_SPLIT = 20
MOST_HELD_OUT = 1000
TRAINED = "Trained model"


def hold_out(data: Dataset, share: float | None = None) -> Dataset:
    """The dataset to train on, so that some of its random gold can test the model afterwards.

    The items that are held out lose their gold, their votes and their complementary labels. Their ids alone decide
    which they are, so all runs are tested on the same ones.

    Parameters
    ----------
    data
        Any dataset. With fewer than 20 random gold labels that are newer than its sources, nothing is held out.
    share
        Of those labels. By default half, or a quarter where there are no weak labels, and about 1,000 at most.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> hold_out(Dataset.from_arrays([[0], [1]] * 50, truth=[0, 1] * 50).reveal(40))
    Dataset(100 items, 1 sources, 2 classes, 15 gold)
    """
    if share is not None and not 0 <= share <= 1:
        raise InputError(f"The share to hold out must lie between 0 and 1, not {share}.")
    if len(testing := testing_gold(data)) < LEAST_TO_SPLIT:
        return data
    if share is None:
        has_weak_labels = data.votes.count or data.bags is not None or data.complementary is not None
        share = min(0.5 if has_weak_labels else 0.25, MOST_HELD_OUT / len(testing))
    kept = np.ones(len(data), bool)
    kept[testing] = id_hashes(data, testing) / 2.0**64 >= share
    rest = data.keep_gold(np.intersect1d(data.for_fit().gold_items, np.flatnonzero(kept)))
    return replace(
        rest,
        all_votes=data.all_votes.keep(kept[data.all_votes.to_list().item]),
        complementary=None if data.complementary is None else data.complementary & kept[:, None],
    )


def evaluate(model: Model, data: Dataset, *, confidence: float = 0.95, progress: Progress = silent) -> Result:
    """A saved or trained model's labels for a dataset, as a result that can be measured, audited and exported.

    Parameters
    ----------
    model
        From ``wsui.train`` or ``wsui.load_model``.
    data
        The dataset that it was trained on, with all its gold, or any other with the same classes.
    confidence, progress
        As for ``fit``.

    Returns
    -------
    Result
        ``wsui.estimate`` measures a network's on the random gold that it did not train on.

    Examples
    --------
    >>> import wsui
    >>> data = Dataset.from_arrays(None, features=[-1, 1] * 50, truth=[0, 1] * 50).reveal(60)
    >>> model = wsui.train(hold_out(data), "supervised", model="linear")
    >>> wsui.estimate(evaluate(model, data), "gold").description  # doctest: +SKIP
    'measured on 15 random gold labels that it did not train on'
    """
    seen = model.seen if isinstance(model, TrainedNetwork) else None
    return as_labels(data, model.predict_proba(data, progress), model.classes, seen, TRAINED, confidence)


def as_labels(
    data: Dataset, proba: np.ndarray, classes: tuple[str, ...], seen: SeenGold | None, name: str, confidence: float
) -> Result:
    """A model's probabilities of ``classes`` as a result. Unless it is known what it has ``seen``, no gold tests it."""
    if set(classes) != set(data.classes):
        raise InputError("The model has other classes than this dataset.")
    ordered = proba[:, [classes.index(name) for name in data.classes]]
    unseen = np.empty(0, np.intp) if seen is None else seen.unseen_in(data)
    model = FixedLabels(unseen_gold=unseen).fitted_to(data.for_fit(), ordered)
    return as_result(data, model, name, confidence=confidence)


def label_model_beside(data: Dataset, method: str, measured: Estimate, seed: int = 0) -> Estimate:
    """A label model's accuracy on the items of another estimate, when it is fitted without their gold."""
    rest = data.keep_gold(np.setdiff1d(data.for_fit().gold_items, measured.items))
    return estimate_of(
        rest, fit_model(rest, method, seed), measured.basis, measured.items, measured.truth, measured.confidence
    )


def audit_of(result: Result) -> Audit | None:
    """The latest audit of these very labels."""
    labels = own_labels(result.data, result.model)
    return next((one for one in result.data.annotation.audits[::-1] if np.array_equal(one.labels, labels)), None)


def new_item_limit(result: Result) -> float | None:
    """The most error that a finished audit of these labels allows on new items that are drawn like the audited ones.

    This is the exact binomial limit, at the result's confidence. It holds where the model was made without the
    audited items, as on a new batch. On the items that it learned from, even without their gold, it may flatter.

    Parameters
    ----------
    result
        From ``fit`` or ``evaluate``, on the dataset with the audit's answers.

    Returns
    -------
    float or None
        None where no audit of these labels has reached its planned size.

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> annotator = wsui.Annotator(workspace, workspace.add(Dataset.from_arrays([[1]] * 200)))
    >>> annotator.start_audit(wsui.fit(annotator.data, "mv"), planned=100)
    >>> step = annotator.answer("audit", annotator.upcoming("audit", 100), 1)
    >>> round(new_item_limit(wsui.fit(annotator.data, "mv")), 3)
    0.033
    """
    if (audit := audit_of(result)) is None:
        return None
    evidence = Evidence(result.data)
    planned = next((sample for sample in evidence.audit_samples(audit) if not sample.anytime), None)
    if planned is None:
        return None
    alpha = (1 - result.bound.confidence) * planned.share
    errors = evidence.errors(audit.labels, planned.items)
    return float(exact_interval(errors, len(planned.items), max(1 - 2 * alpha, 1e-9))[1])
