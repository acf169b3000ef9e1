"""The content that a network reads."""

from wsui.content.encoders import Encoder as Encoder
from wsui.content.encoders import Matrix as Values
from wsui.content.fitting import network_content
from wsui.data.dataset import Dataset
from wsui.learning.options import input_kind
from wsui.progress import Progress


def fit_encoder(
    data: Dataset, model: str, backbone: str | None, device: str, progress: Progress
) -> tuple[Encoder, Values, tuple[str, ...]]:
    """An encoder for these items, their values, and notes for the user."""
    content = network_content(data, str(input_kind(data, model, backbone)), backbone, device, progress)
    return content.encoder, content.values, content.notes
