"""A trained network as an ONNX file, which runs without wsui."""

import json
import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from wsui.content.encoders import _TOKEN, Encoder, Features, ImageEmbedding, TfIdf
from wsui.content.text_embeddings import CHARACTERS_READ
from wsui.errors import InputError


class _Classifier(nn.Module):
    """From raw input to probabilities: what the encoder does with numbers, and then the network."""

    def __init__(self, network: nn.Module, encoder: Encoder) -> None:
        super().__init__()
        self.network = network
        self.centre, self.scale = (torch.tensor(part, dtype=torch.float32) for part in (encoder.centre, encoder.scale))
        self.idf = torch.tensor(encoder.idf, dtype=torch.float32) if isinstance(encoder, TfIdf) else None

    def forward(self, values: Tensor) -> Tensor:
        if self.idf is not None:
            # Format 1 has no inverse document frequency of its own.
            weights = (1 + values.clamp(min=1).log()) * (values > 0) * self.idf if len(self.idf) else values.log1p()
            values = nn.functional.normalize(weights, dim=1)
        return self.network((values - self.centre) / self.scale).softmax(1)


def write_onnx(network: nn.Module, encoder: Encoder, classes: tuple[str, ...], path: Path) -> None:
    """One file with the graph, the weights and, in its metadata, the classes and what the input is."""
    example = torch.ones(2, *encoder.shape)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The exporter warns of its own internals.
        program = torch.onnx.export(
            _Classifier(network, encoder).eval(),
            (example,),
            input_names=["input"],
            output_names=["probabilities"],
            dynamic_shapes=({0: torch.export.Dim("items")},),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # They hold stack traces, with the paths of this machine.
    about = {"classes": classes, **_input_of(encoder)}
    program.model.metadata_props.update({key: json.dumps(value) for key, value in about.items()})
    try:
        program.save(path, external_data=False)
    except OSError as error:
        raise InputError(f"The model cannot be written to {path}: {error.strerror}.") from error


def _input_of(encoder: Encoder) -> dict[str, object]:
    if isinstance(encoder, Features):
        return {"input": "the features, in this order", "features": encoder.names}
    if isinstance(encoder, TfIdf):
        how = (
            f"how often each term occurs in the first {CHARACTERS_READ} characters, in lower case and with 0 for each "
            "digit. A term is a token, or two neighbours joined by a space, where '' comes before the first"
        )
        return {"input": how, "token_pattern": _TOKEN.pattern, "terms": encoder.vocabulary}
    if encoder.backbone:
        side = f" at {encoder.side} px" if isinstance(encoder, ImageEmbedding) else ""
        return {"input": f"the embeddings of {encoder.backbone}{side}, as wsui.embed gives them"}
    return {"input": "pixels from 0 to 255, as channels x height x width"}
