"""Read a table and make a data set of it."""
