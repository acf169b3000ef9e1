"""A trained network as a Model, and ``load_model`` for either kind. torch loads only once a network is used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.certificates.result import Result
from wsui.content.encoders import Encoder, Features, ImageEmbedding, Pixels, TfIdf, unit_rows
from wsui.content.pretrained import never_used
from wsui.data.dataset import Dataset
from wsui.errors import InputError, Question, listed
from wsui.io.new_items import ExpectedItems
from wsui.learning.seen import SeenGold
from wsui.methods.files import Arrays, from_record, read_arrays
from wsui.methods.model import Model
from wsui.progress import Progress

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainedNetwork(Model):
    """A network's weights, with the encoder of its input."""

    state: dict[str, np.ndarray]
    encoder: Encoder
    record: dict[str, Any]
    """The run's settings, seed, device, data fingerprint and notes."""
    history: pd.DataFrame
    """A row per epoch."""
    seen: SeenGold | None = None
    """None where it is not known which gold the run saw, so that no gold measures it."""
    device: str = field(default="auto", metadata={"saved": False})

    @classmethod
    def of(
        cls, network: nn.Module, encoder: Encoder, classes: tuple[str, ...], record: dict, history: pd.DataFrame
    ) -> TrainedNetwork:
        """The model of a network, which goes on predicting on the device that it was trained on."""
        state = {name: part.numpy(force=True) for name, part in network.state_dict().items()}
        device = next(network.parameters()).device.type
        return cls(classes=classes, state=state, encoder=encoder, record=record, history=history, device=device)

    def trained_on(self, data: Dataset, label_model: Any = None) -> TrainedNetwork:
        """Note what new items must be like, and which gold the run and the ``label_model`` that it was given saw."""
        teachers = [label_model.data] if isinstance(label_model, Result) else []
        is_known = teachers or label_model is None or isinstance(label_model, str)
        seen = SeenGold.of(data, *teachers) if is_known else None
        return replace(self, expected=ExpectedItems.like(data, votes=False), seen=seen)

    def __repr__(self) -> str:
        on = f" on pretrained {self.encoder.backbone}" if self.encoder.backbone else ""
        return f"TrainedNetwork({self.record['method']!r}, {self.record['model']}{on}, {len(self.classes):,} classes)"

    @cached_property
    def network(self) -> nn.Module:
        """The torch module, on ``device``."""
        import torch

        from wsui.content.devices import open_device
        from wsui.learning.networks import build_network
        from wsui.learning.options import MODELS

        if self.record["model"] not in MODELS:
            raise KeyError(self.record["model"])
        # On the meta device nothing is allocated, so a file's own arrays bound the memory that opening it takes.
        with torch.device("meta"):
            network = build_network(self.record["model"], self.encoder.shape, len(self.classes))
        network.load_state_dict({name: torch.tensor(part) for name, part in self.state.items()}, assign=True)
        return network.to(open_device(self.device)).eval()

    def apply(self, data: Dataset, progress: Progress) -> np.ndarray:
        from wsui.learning.inputs import Inputs

        device = next(self.network.parameters()).device
        inputs = Inputs(self.encoder, self.encoder.values(data, device.type, progress), device)
        return inputs.logits(self.network).cpu().double().softmax(1).numpy()

    def export_onnx(self, path: str | Path) -> None:
        """Write the network as ONNX, from "input" to "probabilities". The file's metadata says what the input is."""
        from wsui.learning.onnx_export import write_onnx

        write_onnx(replace(self, device="cpu").network, self.encoder, self.classes, Path(path))


def load_model(path: str | Path, device: str = "auto", *, download: bool = False) -> Model:
    """Open a saved label model or trained network. No code in the file can run, and it sends no item anywhere.

    Parameters
    ----------
    path : str or Path
        A file that ``result.save`` or ``model.save`` wrote.
    device : {"auto", "cuda", "mps", "cpu"}
        Where a network predicts. A label model needs no device, and no torch.
    download : bool, default=False
        Whether it may fetch and run a pretrained network that wsui has never used on this machine.

    Returns
    -------
    Model
        With ``predict``, ``predict_proba`` and ``to_frame`` for new items.

    Examples
    --------
    >>> import tempfile, wsui
    >>> result = wsui.fit(Dataset.from_arrays([[0, 0, 1], [1, 1, 1]], classes=["ham", "spam"]), "mv")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result.save(f"{folder}/spam.model")
    ...     model = load_model(f"{folder}/spam.model")
    >>> model.to_frame([[1, -1, 1]])
       id label  p_ham  p_spam
    0   0  spam    0.0     1.0
    """
    model = read_model(path, download=download)
    if isinstance(model, TrainedNetwork):
        model = replace(model, device=device)
        with _opening(path):
            model.network  # noqa: B018 (building it checks the weights' shapes and the device)
    return model


def read_model(path: str | Path, *, download: bool) -> Model:
    """Like ``load_model``, for pages: it loads no torch, and so leaves a network's weights unchecked."""
    arrays, record, version = read_arrays(path, "model")
    with _opening(path):
        model = _from_format_1(record, arrays) if version == 1 else from_record(record, arrays, Model)
        if not isinstance(model, Model):
            raise TypeError("The file holds no model.")
        networks = model.pretrained
    # Format 1 names at most one of wsui's two image backbones, and its manual promises their download.
    if not download and version > 1 and (new := never_used(networks)):
        cause = f"This model runs the pretrained network {listed(new)}, which has not been used on this machine."
        raise InputError(
            f"{cause} To fetch it, pass download=True, or --download to wsui predict.",
            Question(cause, "download", {"Download it from huggingface.co": True}),
        )
    return model


@contextmanager
def _opening(path: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (AttributeError, ImportError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"The model in {path} is damaged, or has parts that only a newer wsui knows. Upgrade, or save it again."
        ) from error


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Format1TfIdf(TfIdf):
    """Format 1's networks read log(1 + count), scaled to length 1. Their inverse document frequency is in ``scale``."""

    def weighted(self, counts: sp.csr_array) -> sp.csr_array:
        return unit_rows(counts.log1p())


def _from_format_1(saved: dict[str, Any], arrays: Arrays) -> TrainedNetwork:
    old = saved["encoder"]
    encoder: Encoder
    common: dict[str, Any] = {"shape": tuple(old["shape"]), "centre": arrays["centre"], "scale": arrays["scale"]}
    if old["backbone"]:
        encoder = ImageEmbedding(backbone=old["backbone"], side=old["side"], **common)
    elif old["kind"] == "texts":
        encoder = Format1TfIdf(vocabulary=tuple(old["names"]), idf=np.empty(0), **common)
    else:
        encoder = Pixels(**common) if old["kind"] == "images" else Features(names=tuple(old["names"]), **common)
    state = {name.removeprefix("network."): part for name, part in arrays.items() if name.startswith("network.")}
    history = pd.DataFrame(saved["history"])
    return TrainedNetwork(
        classes=tuple(saved["classes"]), state=state, encoder=encoder, record=saved["record"], history=history
    )
