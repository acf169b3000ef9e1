"""Examples a second of wsui.train against a plain float32 DataLoader loop: the timings of `wsui device` alone."""

from wsui.cli.device import in_words
from wsui.content.devices import describe, open_device
from wsui.learning.device_check import BATCH, time_model
from wsui.learning.options import MODELS


def main():
    device = open_device()
    print(f"{describe(device)}, batches of {BATCH}")
    for model in MODELS:
        print(in_words({"part": "speed", "name": model, **time_model(model, device)}), flush=True)


if __name__ == "__main__":
    main()
