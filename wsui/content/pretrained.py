"""Which pretrained networks are new to this machine, so that a file which names one fetches nothing unasked."""

from collections.abc import Iterable
from contextlib import suppress

from wsui.content.embeddings import BACKBONES, was_used
from wsui.content.text_embeddings import ENTAILMENT_MODELS, TEXT_MODELS, model_cache_file, text_model_name, weights_of
from wsui.errors import InputError


def never_used(networks: Iterable[str]) -> list[str]:
    """Those that wsui has never run on this machine, each by its name on the hub or its folder."""
    found = []
    for name in dict.fromkeys(networks):
        if name in BACKBONES:
            found += [] if was_used(name) else [f"timm/{BACKBONES[name].weights}"]
            continue
        with suppress(InputError):  # A name that is neither can only be matched to embeddings that the items hold.
            weights = weights_of(text_model_name(name, (*TEXT_MODELS, *ENTAILMENT_MODELS)))
            found += [] if model_cache_file(weights).exists() else [weights]
    return found
