"""Where a job would train. Finding out loads torch, so a process of its own does it, as for a job."""

import sys

from wsui.errors import InputError
from wsui.jobs.process import output_of


def describe_device(device: str = "auto") -> str:
    """The device in words, and why a GPU is passed over. Takes a few seconds."""
    try:
        return output_of("wsui.jobs.device", device)
    except ChildProcessError as error:
        raise InputError(f"The device could not be opened. {error}") from error


if __name__ == "__main__":
    from wsui.content.devices import describe, open_device, unused_gpus

    try:
        opened = open_device(sys.argv[1])
    except InputError as refusal:
        sys.exit(str(refusal))
    print(describe(opened), *unused_gpus(sys.argv[1], opened), sep=". ")
