"""The flags that say how a file is written."""

from bakeoff.cli.flags.command import Flags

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
