"""Where a job would train. Finding out loads torch, so a process of its own does it, as for a job."""

import sys

from wsui.errors import InputError
from wsui.io.access import run_module


def describe_device(device: str = "auto") -> str:
    """The device in words, and why a GPU is passed over. Takes a few seconds."""
    try:
        return run_module("wsui.jobs.device", device).strip()
    except ChildProcessError as error:
        raise InputError(f"The device could not be opened. {error}") from error


if __name__ == "__main__":
    from wsui.content.devices import describe, open_device, unused_gpus

    opened = open_device(sys.argv[1])
    print(describe(opened), *unused_gpus(sys.argv[1], opened), sep=". ")
