"""Prefect flows: the wiring, where fits run, and schedules."""
