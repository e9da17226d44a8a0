"""Runs and reusable fits on disk."""
