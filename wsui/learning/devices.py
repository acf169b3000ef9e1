"""Which device a run uses, at what precision, and what happens when it runs out of memory."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

import torch

from wsui.errors import InputError, unknown
from wsui.learning.options import DEVICES

T = TypeVar("T")
SMALLEST_BATCH = 4


def open_device(name: str = "auto") -> torch.device:
    """The named device; "auto" takes CUDA, then Apple's MPS, then the CPU."""
    if name not in DEVICES:
        raise unknown("device", name, DEVICES)
    if name == "auto":
        name = next(kind for kind in DEVICES[1:] if _is_present(kind))
    if not _is_present(name):
        raise InputError(f"torch finds no {name.upper()} device on this machine. Choose the device auto.")
    return torch.device(name)


def _is_present(kind: str) -> bool:
    return kind == "cpu" or (torch.cuda if kind == "cuda" else torch.backends.mps).is_available()


def describe(device: torch.device) -> str:
    """The device in a few words."""
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (CUDA)"
    if device.type == "mps":
        return "Apple GPU (MPS)"
    threads = torch.get_num_threads()
    return f"CPU, {threads} thread{'s' * (threads > 1)}"


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. It has float32's range, so losses need no scaling."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, wanted: bool = True) -> AbstractContextManager:
    """Run networks in bfloat16 where that is native. Losses stay in float32."""
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, enabled=wanted and has_bfloat16(device), cache_enabled=False)


def has_room(device: torch.device, size: int) -> bool:
    """Whether ``size`` bytes of data leave enough of the device's memory to train in."""
    if device.type == "cuda":
        return size < torch.cuda.mem_get_info(device)[0] / 2
    return size < (torch.mps.recommended_max_memory() / 4 if device.type == "mps" else 2**30)


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA's allocator has an exception of its own; the others are known by their words."""
    words = ("out of memory", "can't allocate memory")
    return isinstance(error, torch.OutOfMemoryError) or any(part in str(error) for part in words)


def with_smaller_batches(work: Callable[[int], T], size: int) -> T:
    """Call ``work(size)``, and again with half the size each time it runs out of memory."""
    while True:
        try:
            return work(size)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        if size <= SMALLEST_BATCH:
            raise InputError(
                f"The device ran out of memory, even with batches of {size}. Close other programs that use it, "
                "or choose a smaller model or the CPU."
            )
        size //= 2
        torch.cuda.empty_cache()


if __name__ == "__main__":
    try:
        print(describe(open_device(*sys.argv[1:])))
    except InputError as refusal:
        sys.exit(str(refusal))
