"""Until the Subsets page imports from ``statistics``."""

from wsui.methods.subsets.statistics import error_rates

__all__ = ["error_rates"]
