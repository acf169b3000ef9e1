"""Training networks from weak labels. Every module but ``options`` loads torch."""
