"""The pretrained networks that read texts. Only their settings and safetensors weights are read: no code, no pickle."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wsui.content.devices import has_bfloat16, open_device, with_smaller_batches
from wsui.errors import InputError


class TextEmbedder:
    """A sentence-transformers model on a device."""

    def __init__(self, weights: str, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        self.device = open_device(device)
        with _loading(weights):
            self.network = _from_disk_first(
                lambda **where: SentenceTransformer(
                    _without_pickles(weights, **where),
                    device=self.device.type,
                    trust_remote_code=False,
                    model_kwargs={"use_safetensors": True, "dtype": _dtype(self.device)},
                    **where,
                )
            )

    def __call__(self, texts: list[str]) -> np.ndarray:
        """A row of length 1 per text."""

        def in_batches(size: int) -> torch.Tensor:
            return self.network.encode(texts, batch_size=size, convert_to_tensor=True, show_progress_bar=False)

        vectors = with_smaller_batches(in_batches, 32 if self.device.type == "cpu" else 256)
        return torch.nn.functional.normalize(vectors.float()).cpu().numpy()


class Entailment:
    """A model of natural language inference, on the best device."""

    def __init__(self, weights: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self.device = open_device()
        with _loading(weights):
            self.tokenizer, network = _from_disk_first(
                lambda **where: (
                    AutoTokenizer.from_pretrained(weights, trust_remote_code=False, **where),
                    AutoModelForSequenceClassification.from_pretrained(
                        weights, trust_remote_code=False, use_safetensors=True, dtype=_dtype(self.device), **where
                    ),
                )
            )
        self.network = network.to(self.device).eval()
        self.entails = torch.tensor(
            [name.lower().startswith("entail") for _, name in sorted(network.config.id2label.items())]
        )
        if self.entails.sum() != 1 or len(self.entails) < 2:
            raise InputError(f"The model {weights} is no entailment model: none of its labels is 'entailment'.")

    @torch.inference_mode()
    def __call__(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        """For each text and claim, the log-odds of entailment against the model's other labels."""
        longest = min(self.tokenizer.model_max_length, 512)

        def logits(batch: list[tuple[str, str]]) -> torch.Tensor:
            # BART takes every end mark for the end of a text, also one that a text spells out.
            tokens = self.tokenizer(
                batch, padding=True, truncation=True, max_length=longest, split_special_tokens=True, return_tensors="pt"
            )
            return self.network(**tokens.to(self.device)).logits.float().cpu()

        def in_batches(size: int) -> torch.Tensor:
            return torch.cat([logits(pairs[first : first + size]) for first in range(0, len(pairs), size)])

        found = with_smaller_batches(in_batches, 16 if self.device.type == "cpu" else 64)
        return (found[:, self.entails][:, 0] - found[:, ~self.entails].logsumexp(1)).numpy()


def _dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def _from_disk_first(load: Callable[..., Any]) -> Any:
    """Ask the hub only for a model that is not on disk, so that an offline machine does not wait for it."""
    try:
        return load(local_files_only=True)
    except InputError:
        raise
    except Exception:
        return load(local_files_only=False)


def _without_pickles(weights: str, local_files_only: bool) -> str:
    """Refuse a model with a further layer that sentence-transformers would unpickle."""
    from sentence_transformers.util import load_file_path

    def found(name: str, folder: str = "") -> str | None:
        return load_file_path(weights, name, subfolder=folder, local_files_only=local_files_only)

    listing = found("modules.json")
    if listing is None and local_files_only and not Path(weights).is_dir():
        raise FileNotFoundError(weights)
    folders = [module["path"] for module in json.loads(Path(listing).read_bytes())] if listing else []
    for folder in filter(None, folders):
        if not found("model.safetensors", folder) and found("pytorch_model.bin", folder):
            raise InputError(f"The model {weights} keeps {folder} as a pickle. wsui reads only safetensors weights.")
    return weights


@contextmanager
def _loading(weights: str) -> Iterator[None]:
    from transformers.utils import logging

    # Otherwise transformers asks a service of the hub to convert a model that has no safetensors.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    logging.disable_progress_bar()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    except InputError:
        raise
    except Exception as error:  # The hub's client raises many kinds of error, and not all are an OSError.
        if "trust_remote_code" in str(error):
            raise InputError(f"The model {weights} comes with code of its own, which wsui never runs.") from error
        if Path(weights).is_dir():
            raise InputError(f"{weights} holds no text model with safetensors weights that wsui can read.") from error
        raise InputError(
            f"The model {weights} could not be fetched from huggingface.co ({type(error).__name__}). Check its name "
            "and that it has safetensors weights, and connect to the internet once."
        ) from error
