"""``wsui.embed``: a dataset whose features come from a frozen backbone."""

from dataclasses import replace

from wsui.content.embeddings import (
    BACKBONES,
    affordable_side,
    cached_side,
    check_backbone,
    image_features,
    unreadable_notes,
)
from wsui.data.dataset import Dataset
from wsui.progress import Progress, silent


def embed(data: Dataset, backbone: str, *, device: str = "auto", progress: Progress = silent) -> Dataset:
    """Compute features of the items' images with a pretrained network, for ``wsui.fit`` or ``wsui.train``.

    Parameters
    ----------
    data : Dataset
        Items with images.
    backbone : {"resnet18", "dinov2"}
        Its weights are downloaded on first use. Each image's features are computed once and kept on disk.
    device : {"auto", "cuda", "mps", "cpu"}
        On the CPU, many images are read at a lower resolution.
    progress : callable, optional
        Receives the share that is done, and a few words.

    Returns
    -------
    Dataset
        The same items, with these features in place of their own.

    Examples
    --------
    >>> import wsui
    >>> wsui.embed(wsui.demo(), "resnet18").features.shape  # doctest: +SKIP
    (1397, 512)
    """
    check_backbone(data, backbone)
    side = (device == "auto" and cached_side(data, backbone)) or affordable_side(backbone, len(data), device)
    features, unreadable = image_features(data, backbone, side, device, progress)
    names = tuple(f"{backbone} {number}" for number in range(features.shape[1]))
    note = f"The features come from the pretrained weights {BACKBONES[backbone].weights}, at {side} px."
    notes = (*data.notes, note, *unreadable_notes(data, unreadable))
    return replace(data.with_features(features, names), notes=notes)
