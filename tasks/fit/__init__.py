"""Fit one learner on one split."""
