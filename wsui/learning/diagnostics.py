"""Why the surrogate losses beat the unbiased estimator: its risk goes negative, and its gradients vary widely.

Chou, Niu, Lin and Sugiyama, "Unbiased Risk Estimators Can Mislead" (2020).
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.learning.loop import Run
from wsui.learning.objectives import COMPLEMENTARY_LOSSES, Objective
from wsui.learning.options import check
from wsui.learning.recipes import labels_for
from wsui.learning.training import open_run, settings_for
from wsui.progress import Progress, silent

PROBED_ITEMS = 256
DRAWS = 9


def risk_curves(
    data: Dataset,
    *,
    model: str | None = None,
    backbone: str | None = None,
    device: str = "auto",
    seed: int = 0,
    epochs: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Train with ``ure`` and with ``scl-nl``. A row per method and epoch: its training ``risk`` and ``accuracy``."""
    run = _open(data, model, backbone, device, seed, epochs, progress)
    _train(run, data, ("ure", "scl-nl"), epochs)
    table = pd.DataFrame(run.history).rename(columns={"stage": "method", "loss": "risk"})
    table["epoch"] = table.groupby("method").cumcount() + 1
    return table[["method", "epoch", "risk", "accuracy"]].astype({"accuracy": float})


def gradient_errors(
    data: Dataset,
    *,
    model: str | None = None,
    backbone: str | None = None,
    device: str = "auto",
    seed: int = 0,
    epochs: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """How far each loss's gradient is from that of the true labels, after each epoch of a run of ``scl-nl``.

    A row per method and epoch, with the squared ``bias``, the ``variance`` over uniform complementary labels, their
    sum ``mse``, and the mean ``cosine`` with the true gradient. True labels only measure; they train nothing.
    """
    run = _open(data, model, backbone, device, seed, epochs, progress)
    truth = data.gold if data.truth is None else data.truth
    items = np.random.default_rng(seed).permutation(np.flatnonzero(truth >= 0))[:PROBED_ITEMS]
    if not len(items):
        raise InputError(
            "The gradients are compared with those of true labels. Add gold, or use data with hidden truth."
        )
    x = run.inputs.scaled(run.inputs.fetch(torch.as_tensor(items, device=run.inputs.index_device)))
    run.gauges = {
        "errors": partial(compare_gradients, x=x, truth=torch.as_tensor(truth[items], device=x.device).long())
    }
    _train(run, data, ("scl-nl",), epochs)
    rows = [{"epoch": row["epoch"], **errors} for row in run.history for errors in row["errors"]]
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
        return COMPLEMENTARY_LOSSES[method](logits, functional.one_hot((truth + offsets) % n_classes, n_classes).bool())

    true, rows = gradient(functional.cross_entropy(logits, truth)), []
    for method in ("ure", "scl-nl", "scl-exp"):
        expected = gradient(torch.stack([loss_at(method, offset) for offset in range(1, n_classes)]))
        drawn = torch.stack([gradient(loss_at(method, offsets)) for offsets in wrong])
        bias, variance = (expected - true).square().sum().item(), (drawn - expected).square().sum(1).mean().item()
        cosine = functional.cosine_similarity(drawn, true[None], eps=1e-30).mean().item()
        rows.append({"method": method, "bias": bias, "variance": variance, "mse": bias + variance, "cosine": cosine})
    return rows


def _open(
    data: Dataset,
    model: str | None,
    backbone: str | None,
    device: str,
    seed: int,
    epochs: int | None,
    progress: Progress,
) -> Run:
    check(data, "ure", model=model, backbone=backbone, device=device, seed=seed, epochs=epochs)
    return open_run(data, model, backbone, device, seed, progress)[0]


def _train(run: Run, data: Dataset, methods: tuple[str, ...], epochs: int | None) -> None:
    """A stage per method, each from the same fresh network and on the complementary labels alone."""
    labels = replace(labels_for(run, data.for_fit(), "ure"), gold=None)
    settings = settings_for(run, labels, epochs=epochs)
    run.planned_epochs = len(methods) * settings.epochs
    for method in methods:
        run.stage(method, run.new_network(), Objective(labels, method), settings)
