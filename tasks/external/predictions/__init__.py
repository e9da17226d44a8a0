"""Held-out and out-of-fold predictions."""
