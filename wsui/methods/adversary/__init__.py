"""The adversary of AMCL, ALL and minimax: it picks soft labels for the items without gold, as the gold allows."""
