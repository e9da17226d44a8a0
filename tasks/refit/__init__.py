"""The trained winner."""
