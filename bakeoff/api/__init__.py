"""The Python API. Options are the command line's flags, with underscores. Bad input raises InputError."""
