"""Where wsui keeps files that it can make again: downloads, unpacked images and computed features."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder inside ``WSUI_CACHE``, or else inside the user's cache folder. It is created if need be."""
    folder = Path(os.environ.get("WSUI_CACHE") or user_cache_path("wsui")).expanduser().resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
