"""Why the surrogate losses beat the unbiased estimator: its risk goes negative, and its gradients vary widely.

Chou, Niu, Lin and Sugiyama, "Unbiased Risk Estimators Can Mislead" (2020).
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.learning.defaults import stage_settings
from wsui.learning.loop import Trainer
from wsui.learning.objectives import Objective
from wsui.learning.settings import TrainingSettings, takes_settings
from wsui.learning.supervision import check
from wsui.learning.targets import TrainingLabels
from wsui.learning.training import open_trainer
from wsui.methods.table import SURROGATES, TRAINING_METHODS, UNBIASED
from wsui.progress import Progress, silent

PROBED_ITEMS = 256
DRAWS = 9


@takes_settings
def risk_curves(data: Dataset, *, progress: Progress = silent, **settings: Any) -> pd.DataFrame:
    """Train with the unbiased estimator and with a surrogate loss, and trace the training risk of each.

    Parameters
    ----------
    data : Dataset
        Items with complementary labels.
    progress : callable, optional
        Called with the share done and a few words.
    **settings

    Returns
    -------
    DataFrame
        A row per ``method`` and ``epoch``, with the training ``risk`` and the ``accuracy`` on any hidden truth.

    Examples
    --------
    >>> data = Dataset.from_arrays(None, features=[1, 2, 3], complementary=[1, 2, 0], truth=[0, 1, 2])
    >>> risk_curves(data, epochs=1)["method"].tolist()
    ['ure', 'scl-nl']
    """
    trainer = _open(data, settings, progress)
    _train(trainer, UNBIASED, SURROGATES[0])
    table = pd.DataFrame(trainer.history).rename(columns={"stage": "method", "loss": "risk"})
    table["epoch"] = table.groupby("method").cumcount() + 1
    return table[["method", "epoch", "risk", "accuracy"]].astype({"accuracy": float})


@takes_settings
def gradient_errors(data: Dataset, *, progress: Progress = silent, **settings: Any) -> pd.DataFrame:
    """How far each loss's gradient is from that of the true labels, after each epoch of a run of ``scl-nl``.

    Parameters
    ----------
    data : Dataset
        Items with complementary labels, and gold or hidden truth. True labels only measure; they train nothing.
    progress : callable, optional
        Called with the share done and a few words.
    **settings

    Returns
    -------
    DataFrame
        A row per ``method`` and ``epoch``, with the squared ``bias``, the ``variance`` over uniform complementary
        labels, their sum ``mse``, and the mean ``cosine`` with the true gradient.

    Examples
    --------
    >>> data = Dataset.from_arrays(None, features=[1, 2, 3], complementary=[1, 2, 0], truth=[0, 1, 2])
    >>> gradient_errors(data, epochs=1)["method"].tolist()
    ['ure', 'scl-nl', 'scl-exp']
    """
    trainer = _open(data, settings, progress)
    truth = data.gold if data.truth is None else data.truth
    items = np.random.default_rng(trainer.seed).permutation(np.flatnonzero(truth >= 0))[:PROBED_ITEMS]
    if not len(items):
        raise InputError(
            "The gradients are compared with those of true labels. Add gold, or use data with hidden truth."
        )
    x = trainer.inputs.scaled(trainer.inputs.fetch(torch.as_tensor(items, device=trainer.inputs.index_device)))
    trainer.metrics = {
        "errors": partial(compare_gradients, x=x, truth=torch.as_tensor(truth[items], device=x.device).long())
    }
    _train(trainer, SURROGATES[0])
    rows = [{"epoch": row["epoch"], **errors} for row in trainer.history for errors in row["errors"]]
    table = pd.DataFrame(rows, columns=["method", "epoch", "bias", "variance", "mse", "cosine"])
    return table.sort_values(["method", "epoch"], ascending=[False, True], ignore_index=True)


def compare_gradients(network: nn.Module, x: Tensor, truth: Tensor) -> list[dict]:
    """The errors of each loss's gradient on one batch. The expected gradient is exact, by enumerating the labels."""
    logits = network.eval()(x)
    n_classes, rng = logits.shape[1], np.random.default_rng(0)
    wrong = torch.as_tensor(rng.integers(1, n_classes, (DRAWS, len(x))), device=x.device)

    def gradient(loss: Tensor) -> Tensor:
        parts = torch.autograd.grad(loss.mean(), list(network.parameters()), retain_graph=True)
        return torch.cat([part.flatten() for part in parts])

    def loss_at(method: str, offsets: Tensor | int) -> Tensor:
        ruled_out = functional.one_hot((truth + offsets) % n_classes, n_classes).bool()
        return TRAINING_METHODS[method].loss_function(logits, ruled_out)

    true, rows = gradient(functional.cross_entropy(logits, truth)), []
    for method in (UNBIASED, *SURROGATES):
        expected = gradient(torch.stack([loss_at(method, offset) for offset in range(1, n_classes)]))
        drawn = torch.stack([gradient(loss_at(method, offsets)) for offsets in wrong])
        bias, variance = (expected - true).square().sum().item(), (drawn - expected).square().sum(1).mean().item()
        cosine = functional.cosine_similarity(drawn, true[None], eps=1e-30).mean().item()
        rows.append({"method": method, "bias": bias, "variance": variance, "mse": bias + variance, "cosine": cosine})
    return rows


def _open(data: Dataset, keywords: dict[str, Any], progress: Progress) -> Trainer:
    settings = TrainingSettings.of(keywords)
    check(data, UNBIASED, settings)
    return open_trainer(data, settings, progress)[0]


def _train(trainer: Trainer, *methods: str) -> None:
    """A stage per method, each from the same fresh network and on the complementary labels alone."""
    for method in methods:
        labels = TrainingLabels.read(trainer, TRAINING_METHODS[method]).without("gold")
        stage = stage_settings(method, trainer.inputs, labels, trainer.settings)
        trainer.planned_epochs = len(methods) * stage.epochs
        trainer.train(Objective(labels), stage)
