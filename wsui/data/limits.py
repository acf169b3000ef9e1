"""The largest input that wsui takes. Each limit is well above real use, and is checked before the work starts."""

from wsui.errors import InputError

LIMITS = {
    "items": 20_000_000,
    "sources": 100_000,
    "classes": 1_000,
    "bytes in a file": 4 * 2**30,
    "unpacked bytes in an archive": 16 * 2**30,
    "files in a folder": 5_000_000,
    "cells in a table": 1_000_000_000,
    "pixels in an image": 80_000_000,
    "items times classes": 500_000_000,
}


def check_limit(what: str, count: int, advice: str = "") -> None:
    """Refuse ``count`` where it is past the limit named ``what``."""
    if count > LIMITS[what]:
        raise InputError(f"Too many {what}: {count:,}, and the limit is {LIMITS[what]:,}. {advice}".strip())
