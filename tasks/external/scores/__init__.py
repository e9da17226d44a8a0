"""Scores for each split or data set."""
