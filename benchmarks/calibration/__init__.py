"""The calibration study: does a verdict hold its error rate, and how sharp is it? See docs/statistics.md."""
