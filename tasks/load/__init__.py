"""From a table to a data set."""
