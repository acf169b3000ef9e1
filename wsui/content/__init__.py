"""The items' features, images and texts as vectors, for label models, networks and bags alike."""
