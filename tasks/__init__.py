"""The steps of a run, as plain functions: config, load, split, fit, store, analyze, report."""
