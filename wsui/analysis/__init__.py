"""Source statistics, intervals, bounds and metrics."""
