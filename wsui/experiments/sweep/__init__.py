"""Accuracy and certified error against the number of labels bought."""

from wsui.experiments.sweep.running import sweep

__all__ = ["sweep"]
