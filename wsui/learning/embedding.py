"""``wsui.embed``: give a dataset's texts or images the vectors of a frozen, pretrained model."""

from dataclasses import replace
from pathlib import Path

from wsui.content.embeddings import (
    BACKBONES,
    affordable_side,
    backbones_for,
    cached_side,
    check_backbone,
    image_features,
    unreadable_notes,
)
from wsui.content.text_embeddings import TEXT_MODELS, default_text_model, text_model_name, text_vectors, weights_of
from wsui.data.dataset import Dataset
from wsui.data.embeddings import Embeddings
from wsui.errors import InputError
from wsui.progress import Progress, silent

_NOTE = "The embeddings come from the pretrained weights "


def embed(
    data: Dataset, backbone: str | Path | None = None, *, device: str = "auto", progress: Progress = silent
) -> Dataset:
    """Embed the items' texts or images. Label models, training and the choice of items to label then use the vectors.

    The model is downloaded on first use. Each item's vector is computed once and kept on disk. A saved model embeds
    new items itself. Embed before you draw gold: older gold helps the fit, but does not test what came after it.

    Parameters
    ----------
    data : Dataset
        Items with texts or images.
    backbone : str or Path, optional
        For texts "minilm", "multilingual", "mpnet", or any sentence-transformers model by its folder or its
        "owner/name" on huggingface.co. For images "dinov2" or "resnet18". By default "minilm" for English,
        "multilingual" for other texts, and "dinov2" for images.
    device : {"auto", "cuda", "mps", "cpu"}
        On the CPU, many images are read at a lower resolution.
    progress : callable, optional
        Receives the share that is done, and a few words.

    Returns
    -------
    Dataset
        The same items with ``embeddings``, in place of any earlier ones. Their own features stay.

    Examples
    --------
    >>> import wsui
    >>> wsui.embed(wsui.Dataset.from_arrays(None, texts=["Hello"])).embeddings.vectors.shape  # doctest: +SKIP
    (1, 384)
    """
    model = text_model_name(default_model(data) if backbone is None else backbone, (*TEXT_MODELS, *BACKBONES))
    if data.embeddings is not None and data.embeddings.model == model and model in (*TEXT_MODELS, *BACKBONES):
        return data
    if model in BACKBONES:
        check_backbone(data, model)
        side = (device == "auto" and cached_side(data, model)) or affordable_side(model, len(data), device)
        vectors, unreadable = image_features(data, model, side, device, progress)
        notes = [f"{_NOTE}{BACKBONES[model].weights}, at {side} px.", *unreadable_notes(data, unreadable)]
    elif data.texts is None:
        raise InputError(f"The model {model} reads texts, and these items have none.")
    else:
        side, vectors = 0, text_vectors(data.texts.tolist(), model, device, progress)
        notes = [f"{_NOTE}{Path(model).name if Path(model).is_absolute() else weights_of(model)}."]
    kept = (note for note in data.notes if not note.startswith(_NOTE) and note not in notes)
    return replace(data.with_embeddings(Embeddings(vectors, model, side)), notes=(*kept, *notes))


def default_model(data: Dataset) -> str:
    """The model that suits the items' content. Where they have both, the images are embedded."""
    if data.has_images:
        return "dinov2"
    if data.texts is None:
        raise InputError("Only texts and images can be embedded, and these items have neither.")
    return default_text_model(data.texts)


def models_to_embed(data: Dataset) -> dict[str, str]:
    """The listed models that apply, each with a few words about it."""
    for_texts = {name: model.summary for name, model in TEXT_MODELS.items() if data.texts is not None}
    return {name: BACKBONES[name].summary for name in backbones_for(data)} | for_texts
