"""Benchmarks that run later: deployments and their timetables."""
