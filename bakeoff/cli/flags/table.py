"""The flags for a table and its columns, and the command that shows how they are read."""

from bakeoff.cli.flags.command import JSON, Command, Flags

READING: Flags = {
    "--sheet NAME": "the sheet of an Excel file",
    "--header": "the first row holds the column names, if that is not detected",
    "--no-header": "the first row is data",
    "--date-format PATTERN": "such as %%d/%%m/%%Y, where dates can be read in two ways",
    "--decimal MARK": "the decimal mark, where numbers can be read in two ways",
    "--category COL,...": "read these columns as categories, such as numeric codes",
    "--number COL,...": "read these columns as numbers; other cells in them count as missing",
    "--text COL,...": "read these columns as free text",
    "--date COL,...": "read these columns as dates",
}


MEANING: Flags = {
    "--group COL": "rows that share this column's value belong together, as one patient's do",
    "--task TASK": "classification or regression (default: inferred)",
    "--positive CLASS": "the positive class (default: the rarer one)",
}
COLUMNS: Flags = {
    "--target COL...": "the column to predict; repeat the flag for several",
    "--drop COL,...": "columns to leave out of the features",
    "--keep COL,...": "columns to use although they look like ids",
    "--time COL": "train on the past and test on the future, by this column",
    "--weight COL": "how much each row counts, in the fits and in the scores",
    "--id COL": "what names a row, so that a gate can find it in an earlier run",
    "--test FILE": "train on the table, and test on this file",
    "--fold-column COL": "use the folds in this column as the splits",
    "--independent-rows": "split the rows at random, even if they look grouped or ordered in time",
} | MEANING
SPLITS: Flags = {
    "--scheme S": "adaptive (default), subsample, kfold, 5x2, disjoint, time or holdout",
    "--splits K": "the number of splits; without a scheme, it means subsample",
    "--test-size SHARE": "the share of rows to test on (default 0.4); without a scheme, it means subsample",
    "--folds K": "for kfold (default 10)",
    "--repeats R": "for kfold (default 1)",
    "--gap N": "with a time column: leave out N timestamps between the training rows and the test rows",
    "--horizon N": "with a time column: test N timestamps in each split",
}

COMMANDS = {
    "inspect": Command(
        "show what a run would use of a table",
        "TABLE",
        {"columns": COLUMNS, "output": JSON, "reading the file": READING},
        "benchmark",
    ),
}
