"""Checks for rows and columns that would make a verdict wrong."""
