"""Carries out the readings: tables become a Dataset. Nothing here guesses what a column or a value means."""
