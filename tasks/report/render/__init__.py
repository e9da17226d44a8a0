"""The outline of a report, written in each format."""
