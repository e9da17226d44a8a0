"""Baselines, and the checks against them."""
