"""The Apply page, and what the other pages offer to do with a trained model."""
