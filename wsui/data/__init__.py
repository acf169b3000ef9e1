"""The Dataset, its votes and sources, and the demos."""
