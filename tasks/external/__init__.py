"""Scores and predictions made elsewhere."""
