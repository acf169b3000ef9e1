"""Which gold may test which labels, and the error that it then certifies."""
