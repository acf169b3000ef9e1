"""Comparisons of label models: the leaderboard and the budget sweep."""
