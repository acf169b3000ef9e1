"""A trained classifier: predict with it, save it, and open it again."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from wsui.errors import InputError
from wsui.learning.devices import open_device
from wsui.learning.encoders import Encoder
from wsui.learning.files import read_tensors, write_tensors
from wsui.learning.inputs import Inputs
from wsui.learning.networks import build_network
from wsui.learning.options import BACKBONES, MODELS
from wsui.learning.steps import under
from wsui.progress import Progress, silent


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A network with all that it needs to read new items."""

    network: nn.Module
    encoder: Encoder
    classes: tuple[str, ...]
    record: dict[str, Any]
    """The run's settings, seed, device, data fingerprint and notes."""
    history: pd.DataFrame
    """A row per epoch."""

    def __repr__(self) -> str:
        on = f" on pretrained {self.encoder.backbone}" if self.encoder.backbone else ""
        return f"Model({self.record['method']!r}, {self.record['model']}{on}, {len(self.classes):,} classes)"

    def predict_proba(self, items: Any, progress: Progress = silent) -> np.ndarray:
        """Items x classes probabilities for a Dataset, or for images (or their paths), features or texts."""
        device = next(self.network.parameters()).device
        values = self.encoder.encode(self.encoder.dataset(items), device.type, progress)
        return Inputs(self.encoder, values, device).logits(self.network).cpu().double().softmax(1).numpy()

    def predict(self, items: Any) -> np.ndarray:
        """A class number per item; see ``predict_proba``."""
        return self.predict_proba(items).argmax(axis=1)

    def to_frame(self, items: Any, progress: Progress = silent) -> pd.DataFrame:
        """A row per item: ``id``, the predicted ``label``, and a ``p_<class>`` column per class."""
        data = self.encoder.dataset(items)
        proba = self.predict_proba(data, progress)
        columns = {f"p_{name}": proba[:, number] for number, name in enumerate(self.classes)}
        return pd.DataFrame({"id": data.ids, "label": pd.Index(self.classes).take(proba.argmax(axis=1)), **columns})

    def save(self, path: str | Path) -> None:
        """Write one safetensors file. A backbone is saved by name only."""
        encoder = asdict(self.encoder)
        tensors = {name: torch.tensor(encoder.pop(name)) for name in ("centre", "scale")}
        tensors |= {f"network.{name}": part for name, part in self.network.state_dict().items()}
        history = self.history.astype(object).where(self.history.notna(), None).to_dict("list")
        record = {"encoder": encoder, "classes": self.classes, "record": self.record, "history": history}
        write_tensors(path, "model", tensors, record)


def load_model(path: str | Path, device: str = "auto") -> Model:
    """Open a file that ``Model.save`` wrote. No code in it can run."""
    tensors, saved = read_tensors(path, "model")
    opened = open_device(device)
    try:
        parts: dict[str, Any] = {
            name: tuple(part) if isinstance(part, list) else part for name, part in saved["encoder"].items()
        }
        encoder = Encoder(centre=tensors["centre"].numpy(), scale=tensors["scale"].numpy(), **parts)
        if saved["record"]["model"] not in MODELS or (
            encoder.backbone and encoder.side not in BACKBONES[encoder.backbone].sides
        ):
            raise KeyError("model")
        # On the meta device nothing is allocated, so the file's own tensors bound the memory that opening it takes.
        with torch.device("meta"):
            network = build_network(saved["record"]["model"], encoder.shape, len(saved["classes"]))
        network.load_state_dict(under(tensors, "network"), assign=True)
        history = pd.DataFrame(saved["history"])
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"The model in {path} is damaged: its parts do not fit together.") from error
    return Model(network.to(opened), encoder, tuple(saved["classes"]), saved["record"], history)
