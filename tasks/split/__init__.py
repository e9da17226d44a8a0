"""Draw train/test splits."""
