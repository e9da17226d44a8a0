"""The flags that say how to read a table, and the command that shows the result."""

from bakeoff.cli.flags.command import JSON, Command, Flags

READING: Flags = {
    "--sheet NAME": "the sheet of an Excel file",
    "--header": "the first row holds the column names, where that cannot be told",
    "--no-header": "the first row is data",
    "--date-format PATTERN": "such as %%d/%%m/%%Y, where dates can be read in two ways",
    "--decimal MARK": "the decimal mark, where numbers can be read in two ways",
}
MEANING: Flags = {
    "--group COL": "rows that share this column's value belong together, as one patient's do",
    "--task TASK": "classification or regression (default: inferred)",
    "--positive CLASS": "the positive class (default: the rarer one)",
}
COLUMNS: Flags = {
    "--target COL": "the column to predict",
    "--drop COL,...": "columns that are no features",
    "--keep COL,...": "columns to use although they look like ids",
    "--time COL": "train on the past and test on the future, by this column",
    "--independent-rows": "split the rows at random, even if they look grouped or ordered in time",
} | MEANING

COMMANDS = {
    "inspect": Command(
        "show what a run would use of a table",
        "TABLE",
        {"columns": COLUMNS, "output": JSON, "reading the file": READING},
        "benchmark",
    ),
}
