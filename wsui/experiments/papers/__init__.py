"""The experiments of the thesis and the slides, with their published values."""
