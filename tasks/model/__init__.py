"""The values that pass between steps. This package imports no step."""
