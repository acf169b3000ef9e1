"""The items' features, images and texts as vectors, for label models, networks and bags alike."""

DEVICES = ("auto", "cuda", "mps", "cpu")
"""What ``devices.open_device`` takes. Listed here, as that module loads torch."""
