"""Which device a run uses, at what precision, and what happens when it runs out of memory."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

import torch

from wsui.content import DEVICES
from wsui.errors import InputError, unknown

T = TypeVar("T")
SMALLEST_BATCH = 4


def open_device(name: str = "auto") -> torch.device:
    """The named device. "auto" takes the first of CUDA, Apple's MPS and the CPU on which a trial computation works."""
    if name not in DEVICES:
        raise unknown("device", name, DEVICES)
    if name == "auto":
        return torch.device(next(kind for kind in DEVICES[1:] if _is_present(kind) and not _fault(kind)))
    if fault := _fault(name):
        raise InputError(f"{fault} Choose the device auto.")
    if not _is_present(name):
        raise InputError(f"torch finds no {name.upper()} device on this machine. Choose the device auto.")
    return torch.device(name)


def unused_gpus(asked: str, opened: torch.device) -> list[str]:
    """A sentence for each GPU of this machine that "auto" had to pass over."""
    passed_over = DEVICES[1 : DEVICES.index(opened.type)] if asked == "auto" else ()
    return [fault for kind in passed_over if (fault := _fault(kind))]


def _is_present(kind: str) -> bool:
    return kind == "cpu" or (torch.cuda if kind == "cuda" else torch.backends.mps).is_available()


def _fault(kind: str) -> str | None:
    """Why a GPU that is there cannot be used. torch also calls a card available that it has no kernels for."""
    if _is_present(kind):
        try:
            _try_out(kind)
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            return f"The {kind.upper()} device is not used, as torch {torch.__version__} fails on it: {cause}."
    elif kind == "cuda" and shutil.which("nvidia-smi"):
        cause = "cannot reach it through its driver" if torch.version.cuda else "was built without CUDA"
        return (
            f"The NVIDIA GPU is not used, as torch {torch.__version__} {cause}. "
            "pytorch.org/get-started has a build for each version of CUDA."
        )
    return None


def _try_out(kind: str) -> None:
    square = torch.ones(8, 8, device=kind)
    (square @ square).sum().item()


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
    words = ("out of memory", "can't allocate memory", "not enough memory", "Invalid buffer size", "ALLOC_FAILED")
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
