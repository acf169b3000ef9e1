"""The Dataset, its readers and the demos."""
